//! Images and samplers in kernels, against the rules of the OpenCL specification.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::image::*;
use oneapi_rs::prelude::*;

const OPENCL: &str = "
    kernel void sample(read_only image2d_t image, sampler_t sampler, global const float2 *at, global float *out) {
        out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]).x;
    }
    kernel void spread(read_only image1d_t from, write_only image3d_t to) {
        int4 at = (int4)(get_global_id(2), get_global_id(1), get_global_id(0), 0);
        write_imageui(to, at, read_imageui(from, at.x) + 10 * at.y + 100 * at.z);
    }";

const SYCL: &str = "
    #include <sycl/sycl.hpp>
    namespace syclx = sycl::ext::oneapi::experimental;
    template <class T, int D, sycl::access::mode Mode> using image = sycl::accessor<T, D, Mode, sycl::access::target::image>;
    using mode = sycl::access::mode;
    #if BINDLESS
    KERNEL(1) void sample(syclx::sampled_image_handle image, const sycl::float2 *at, float *out) {
        out[ITEM(1).get_global_id(0)] = syclx::sample_image<float>(image, at[ITEM(1).get_global_id(0)]);
    }
    KERNEL(1) void probe(syclx::sampled_image_handle line, syclx::sampled_image_handle cube, sycl::float4 *blend, unsigned *nearest) {
        *blend = syclx::sample_image<sycl::float4>(line, 0.75f);
        *nearest = syclx::sample_image<unsigned>(cube, sycl::float3(1.5f, 0.5f, 7.0f));
    }
    KERNEL(3) void spread(syclx::unsampled_image_handle from, syclx::unsampled_image_handle to) {
        sycl::int3 at(ITEM(3).get_global_id(2), ITEM(3).get_global_id(1), ITEM(3).get_global_id(0));
        syclx::write_image(to, at, syclx::fetch_image<unsigned>(from, int(at.x())) + unsigned(10 * at.y() + 100 * at.z()));
    }
    KERNEL(1) void foreign(image<sycl::float4, 2, mode::read> first, image<sycl::float4, 2, mode::write> second) {}
    KERNEL(1) void texture(syclx::sampled_image_handle image) {}
    KERNEL(1) void lone(sycl::sampler sampler) {}
    #else
    KERNEL(1) void sample(image<sycl::float4, 2, mode::read> image, sycl::sampler sampler, const sycl::float2 *at, float *out) {
        out[ITEM(1).get_global_id(0)] = image.read(at[ITEM(1).get_global_id(0)], sampler).x();
    }
    KERNEL(1) void probe(image<sycl::float4, 1, mode::read> line, sycl::sampler linear, image<sycl::uint4, 3, mode::read> cube, sycl::sampler sampler, sycl::float4 *blend, unsigned *nearest) {
        *blend = line.read(0.75f, linear);
        *nearest = cube.read(sycl::float4(1.5f, 0.5f, 7.0f, 0.0f), sampler).x();
    }
    KERNEL(3) void spread(image<sycl::uint4, 1, mode::read> from, image<sycl::uint4, 3, mode::write> to) {
        sycl::int4 at(ITEM(3).get_global_id(2), ITEM(3).get_global_id(1), ITEM(3).get_global_id(0), 0);
        to.write(at, from.read(int(at.x())) + unsigned(10 * at.y() + 100 * at.z()));
    }
    KERNEL(1) void foreign(syclx::unsampled_image_handle first, syclx::sampled_image_handle second) {}
    #endif";

fn sycl_source(queue: &Queue) -> Result<SourceBundle> {
    let source =
        queue.get_context().create_kernel_bundle_from_source(&format!("{PRELUDE}{SYCL}"))?;
    Ok(source.define("BINDLESS", u8::from(is_bindless(queue))))
}

/// The kernel called `name` in each language of the device, as compiled and as loaded again.
fn kernels(queue: &Queue, name: &str) -> Result<Vec<Kernel>> {
    let (mut sources, folder) = (vec![sycl_source(queue)?], tempfile::tempdir().unwrap());
    if !is_bindless(queue) {
        sources.push(queue.get_context().create_kernel_bundle_from_opencl(OPENCL)?);
    }
    let sources: Vec<_> =
        sources.into_iter().map(|source| source.cache(KernelCache::at(folder.path()))).collect();
    sources.iter().chain(&sources).map(|source| source.build()?.get_kernel(name)).collect()
}

fn pixel_sampler(queue: &Queue, filter: Filter) -> Result<Sampler> {
    Sampler::new(&queue.get_context(), Coordinates::Pixels, Addressing::ClampToEdge, filter)
}

/// The pixels that a coordinate reads along one side, with their weights. `None` is the border.
fn taps(
    at: f32,
    side: i32,
    (coordinates, addressing, filter): (Coordinates, Addressing, Filter),
) -> Vec<(Option<i32>, f32)> {
    let at = if coordinates == Coordinates::Normalized { at * side as f32 } else { at };
    let (left, weight) = ((at - 0.5).floor() as i32, (at - 0.5).rem_euclid(1.0));
    let taps = if filter == Filter::Nearest {
        vec![(at.floor() as i32, 1.0)]
    } else {
        vec![(left, 1.0 - weight), (left + 1, weight)]
    };
    let address = |i: i32| match addressing {
        Addressing::Clamp => (0..side).contains(&i).then_some(i),
        Addressing::Repeat => Some(i.rem_euclid(side)),
        Addressing::MirroredRepeat => {
            Some(i.rem_euclid(2 * side).min((-1 - i).rem_euclid(2 * side)))
        }
        _ => Some(i.clamp(0, side - 1)),
    };
    taps.into_iter().map(|(i, weight)| (address(i), weight)).collect()
}

#[test]
fn every_sampler_follows_the_rules_in_each_language() -> Result<()> {
    use Addressing::*;
    let Some(queue) = image_queue() else { return Ok(()) };
    let (size, mut rng) = ([5, 3], fastrand::Rng::with_seed(1));
    let pixels: Vec<u8> = (0..15).map(|_| rng.u8(..)).collect();
    let (image, kernels) =
        (queue.upload_image::<R8Unorm, 2>(size, &pixels)?, kernels(&queue, "sample")?);
    let modes = [None, ClampToEdge, Clamp, Repeat, MirroredRepeat];
    let pairs = modes
        .map(|mode| (Coordinates::Normalized, mode))
        .into_iter()
        .chain(modes[..3].iter().map(|mode| (Coordinates::Pixels, *mode)));
    for settings in pairs.flat_map(|(coordinates, mode)| {
        [Filter::Nearest, Filter::Linear].map(|filter| (coordinates, mode, filter))
    }) {
        let mut coordinate = |side: usize| {
            // Away from the edges of pixels, where rounding decides which is nearest.
            let side = side as i32;
            let pixel = if settings.1 == None {
                rng.i32(0..side - 1) as f32 + 0.55 + 0.4 * rng.f32()
            } else {
                rng.i32(-2 * side..3 * side) as f32 + 0.05 + 0.9 * rng.f32()
            };
            if settings.0 == Coordinates::Normalized { pixel / side as f32 } else { pixel }
        };
        let points: Vec<_> = (0..500).map(|_| size.map(&mut coordinate)).collect();
        for kernel in &kernels {
            let (sampler, out) = (
                Sampler::new(&queue.get_context(), settings.0, settings.1, settings.2)?,
                buffer![&queue; 0.0_f32; 500]?,
            );
            let at = queue.upload(&points)?;
            match is_bindless(&queue) {
                true => launch(&queue, 500, kernel, (image.sampled(&sampler)?, &at, &out))?,
                false => launch(&queue, 500, kernel, (&image, &sampler, &at, &out))?,
            };
            drop(sampler);
            for (&[x, y], device) in points.iter().zip(contents(&queue, &out)) {
                let mut host = 0.0;
                for ((i, across), (j, down)) in taps(x, 5, settings)
                    .into_iter()
                    .flat_map(|i| taps(y, 3, settings).into_iter().map(move |j| (i, j)))
                {
                    host += across
                        * down
                        * i.zip(j)
                            .map_or(0.0, |(i, j)| f32::from(pixels[(5 * j + i) as usize]) / 255.0);
                }
                assert!(
                    (host - device).abs() < 5e-3,
                    "{settings:?} at ({x}, {y}): host {host}, device {device}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn kernels_write_images_that_are_checked_and_can_be_recorded() -> Result<()> {
    let Some(queue) = image_queue() else { return Ok(()) };
    let (from, flat) = (
        queue.upload_image::<R32Uint, 1>([2], &[1, 2])?,
        queue.upload_image::<R32Uint, 2>([1, 1], &[0])?,
    );
    for spread in &kernels(&queue, "spread")? {
        let mut to = queue.alloc_image::<R32Uint, 3>([2; 3])?.wait()?;
        // A bindless handle tells neither its access nor its dimensions.
        if !is_bindless(&queue) {
            assert_error!(
                launch(&queue, [2; 3], spread, (&from, &to)),
                InvalidArgument,
                "(`to`)",
                "by `&mut`"
            );
            assert_error!(
                launch(&queue, [2; 3], spread, (&flat, &mut to)),
                InvalidArgument,
                "(`from`)",
                "image1d_t, got a 2-D image"
            );
        }
        assert_error!(
            launch(&queue, [2; 3], spread, (0_u64, &mut to)),
            InvalidArgument,
            "(`from`)",
            "got u64"
        );
        // SAFETY: there is one work-item for each pixel.
        let graph = Graph::record(&queue, |recorder| unsafe {
            recorder.launch([2; 3], spread, (&from, &mut to))
        })?;
        assert_error!(queue.replay(&graph, &from), InvalidArgument, "missing");
        assert_error!(queue.replay(&graph, (&from, &to)), InvalidArgument, "by `&mut`");
        queue.replay(&graph, (&from, &mut to))?;
        assert_eq!(queue.download_image(&to, ..)?.wait()?, [1, 2, 11, 12, 101, 102, 111, 112]);
    }
    Ok(())
}

#[test]
fn a_launch_is_ordered_between_the_image_commands_of_other_queues() -> Result<()> {
    let Some(first) = image_queue() else { return Ok(()) };
    let spread = sycl_source(&first)?.build()?.get_kernel("spread")?;
    for second in both_orders() {
        let mut from = first.upload_image::<R32Uint, 1>([2], &[1, 2])?;
        let mut to = first.alloc_image::<R32Uint, 3>([2; 3])?.wait()?;
        let busy = keep_busy(&first);
        launch(&first.after(&[&busy]), [2; 3], &spread, (&from, &mut to))?;
        let pixels = Queue::new().download_image(&to, ..)?;
        second.fill_image(&mut from, .., 0)?;
        drop((from, to));
        assert_eq!(pixels.wait()?, [1, 2, 11, 12, 101, 102, 111, 112]);
    }
    Ok(())
}

#[test]
fn a_graph_keeps_the_images_and_samplers_that_it_reads() -> Result<()> {
    let Some(queue) = image_queue() else { return Ok(()) };
    let probe = sycl_source(&queue)?.build()?.get_kernel("probe")?;
    let line = queue.upload_image::<Rgba32Float, 1>([2], &[[0.0, 4.0, 8.0, 1.0], [4.0; 4]])?;
    let cube = queue.upload_image::<R32Uint, 3>([2; 3], &counting(8))?;
    let (linear, nearest) =
        (pixel_sampler(&queue, Filter::Linear)?, pixel_sampler(&queue, Filter::Nearest)?);
    let (mut blend, mut pixel) = (buffer![&queue; 0.0_f32; 4]?, buffer![&queue; 0_u32; 1]?);
    let graph = Graph::record(&queue, |recorder| {
        recorder.fill(&mut pixel, 0)?;
        // SAFETY: one work-item writes one `float4` and one `unsigned`, and the samplers clamp.
        unsafe {
            if is_bindless(&queue) {
                let (line, cube) = (line.sampled(&linear)?, cube.sampled(&nearest)?);
                recorder.launch(1, &probe, (line, cube, &mut blend, &mut pixel))
            } else {
                recorder.launch(
                    1,
                    &probe,
                    (&line, &linear, &cube, &nearest, &mut blend, &mut pixel),
                )
            }
        }
    })?;
    drop((line, cube, linear, nearest));
    let mut replay = || -> Result<_> {
        // These would take the place of images that had been freed.
        let _others = (
            queue.alloc_image::<Rgba32Float, 1>([2])?.wait()?,
            queue.alloc_image::<R32Uint, 3>([2; 3])?.wait()?,
        );
        queue.replay(&graph, (&mut blend, &mut pixel))?;
        Ok((contents(&queue, &blend), contents(&queue, &pixel)))
    };
    for _ in 0..3 {
        assert_eq!(replay()?, (vec![1.0, 4.0, 7.0, 1.75], vec![6]));
    }
    Ok(())
}

#[test]
fn the_wrong_kind_of_image_parameter_is_refused_by_name() -> Result<()> {
    let Some(queue) = image_queue() else { return Ok(()) };
    let bundle = sycl_source(&queue)?.build()?;
    let [spread, foreign] = ["spread", "foreign"].map(|name| bundle.get_kernel(name).unwrap());
    let image = queue.alloc_image::<R32Float, 2>([1, 1])?.wait()?;
    let mut other = queue.alloc_image_like(&image)?.wait()?;
    let sampler = pixel_sampler(&queue, Filter::Linear)?;
    let sampled = image.sampled(&sampler)?;

    let refused = launch(&queue, 1, &foreign, (&image, &mut other));
    if is_bindless(&queue) {
        assert_error!(refused, InvalidArgument, "(`first`)", "needs OpenCL's images");
        let lone = launch(&queue, 1, &bundle.get_kernel("lone")?, (&sampler,));
        assert_error!(lone, InvalidArgument, "(`sampler`)", "needs OpenCL's images");
        let texture = bundle.get_kernel("texture")?;
        for refused in [
            launch(&queue, 1, &texture, (&image,)),
            launch(&queue, 1, &texture, (&sampler,)),
            launch(&queue, 1, &texture, (1_u64,)),
        ] {
            assert_error!(refused, InvalidArgument, "(`image`)", "image.sampled(&sampler)");
        }
        assert_error!(oneapi_rs::interop::native::opencl_image(&image), Unsupported, "bindless");
    } else {
        assert_error!(refused, InvalidArgument, "(`first`)", "needs bindless images");
        let number = launch(&queue, 1, &foreign, (1_u64, sampled));
        assert_error!(number, InvalidArgument, "(`first`)", "unsampled_image_handle, got u64");
    }
    let refused = launch(&queue, [1; 3], &spread, (sampled, &mut other));
    assert_error!(refused, InvalidArgument, "(`from`)", "got a sampled image");

    let integers = queue.alloc_image::<R32Uint, 1>([1])?.wait()?;
    assert_error!(integers.sampled(&sampler), InvalidArgument, "Filter::Nearest");
    assert_error!(image.sampled(&pixel_sampler(&private_queue(), Filter::Nearest)?), WrongContext);
    Ok(())
}
