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
    template <class T, int D, sycl::access::mode Mode> using image = sycl::accessor<T, D, Mode, sycl::access::target::image>;
    using mode = sycl::access::mode;
    KERNEL(1) void sample(image<sycl::float4, 2, mode::read> image, sycl::sampler sampler, const sycl::float2 *at, float *out) {
        out[ITEM(1).get_global_id(0)] = image.read(at[ITEM(1).get_global_id(0)], sampler).x();
    }
    KERNEL(3) void spread(image<sycl::uint4, 1, mode::read> from, image<sycl::uint4, 3, mode::write> to) {
        sycl::int4 at(ITEM(3).get_global_id(2), ITEM(3).get_global_id(1), ITEM(3).get_global_id(0), 0);
        to.write(at, from.read(int(at.x())) + unsigned(10 * at.y() + 100 * at.z()));
    }";

/// The kernel called `name` in both languages, as compiled and as loaded again.
fn kernels(queue: &Queue, name: &str) -> Result<Vec<Kernel>> {
    let (context, folder) = (queue.get_context(), tempfile::tempdir().unwrap());
    let sources = [
        context.create_kernel_bundle_from_opencl(OPENCL)?,
        context.create_kernel_bundle_from_source(&format!("{PRELUDE}{SYCL}"))?,
    ];
    let sources = sources.map(|source| source.cache(KernelCache::at(folder.path())));
    sources.iter().chain(&sources).map(|source| source.build()?.get_kernel(name)).collect()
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
fn every_sampler_follows_the_rules_in_both_languages() -> Result<()> {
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
            launch(&queue, 500, kernel, (&image, &sampler, &queue.upload(&points)?, &out))?;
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
        assert_error!(launch(&queue, [2; 3], spread, (0_u64, &mut to)), InvalidArgument, "got u64");
        // SAFETY: there is one work-item for each pixel.
        let graph = Graph::record(&queue, |recorder| unsafe {
            recorder.launch([2; 3], spread, (&from, &mut to))
        })?;
        assert_error!(queue.replay(&graph, &from), InvalidArgument, "missing");
        queue.replay(&graph, (&from, &mut to))?;
        assert_eq!(queue.download_image(&to, ..)?.wait()?, [1, 2, 11, 12, 101, 102, 111, 112]);
    }
    Ok(())
}
