//! The features for other crates: `ndarray`, `half`, `num-complex` and `tracing`.

#[cfg(feature = "num-complex")]
mod complex;

#[cfg(feature = "ndarray")]
mod arrays {
    use crate::support::*;
    use ndarray::{Array, ArrayD, arr0, arr1, array, s};
    use oneapi_rs::Result;
    use oneapi_rs::prelude::*;

    #[test]
    fn any_view_arrives_in_logical_order() -> Result<()> {
        let (queue, table) = (Queue::new(), array![[1, 2, 3], [4, 5, 6]]);
        let row = arr1(&[7, 8]);
        for (view, expected) in [
            (table.view(), &[1, 2, 3, 4, 5, 6][..]),
            (table.t(), &[1, 4, 2, 5, 3, 6]),
            (table.slice(s![..;-1, ..;2]), &[4, 6, 1, 3]),
            (table.slice(s![1..1, ..]), &[]),
            (row.broadcast((2, 2)).unwrap(), &[7, 8, 7, 8]),
        ] {
            let buffer = queue.upload_array(view)?;
            assert_eq!(contents(&queue, &buffer), expected);
            assert_eq!(queue.download_array(&buffer, view.raw_dim())?.wait()?, view);
        }
        let cube = Array::from_shape_fn((2, 3, 4), |(i, j, k)| (100 * i + 10 * j + k) as f32);
        let back: ArrayD<f32> =
            queue.download_array(&queue.upload_array(&cube)?, vec![2, 3, 4])?.wait()?;
        assert_eq!(back[[1, 2, 3]], 123.0);
        assert_eq!(queue.download_array(&queue.upload_array(&arr0(5))?, ())?.wait()?, arr0(5));
        Ok(())
    }

    #[test]
    fn impossible_shapes_are_refused() -> Result<()> {
        let queue = Queue::new();
        let buffer = queue.upload(&[0_u8; 6])?;
        assert_error!(queue.download_array(&buffer, (2, 2)), InvalidArgument, "[2, 2]", "6");
        assert_error!(queue.download_array(&buffer, (usize::MAX, 2)), InvalidArgument);
        assert_error!(queue.download_array(&buffer.view(..0), (0, usize::MAX)), InvalidArgument);
        assert_error!(queue.upload_array(arr0(1_u64).broadcast(1 << 59).unwrap()), OutOfMemory);
        Ok(())
    }
}

#[cfg(feature = "half")]
mod halves {
    use crate::support::*;
    use half::{bf16, f16};
    use oneapi_rs::Result;
    use oneapi_rs::prelude::*;

    /// Every bit pattern, each with a random partner.
    macro_rules! agree {
        ($name:ident: $t:ident |$a:ident, $b:ident, $scale:ident| $($value:expr),*) => {
            #[test]
            fn $name() -> Result<()> {
                let (queue, mut rng) = (Queue::new(), fastrand::Rng::with_seed(16));
                let left: Vec<_> = (0..=u16::MAX).map($t::from_bits).collect();
                let right: Vec<_> = left.iter().map(|_| $t::from_bits(rng.u16(..))).collect();
                let (x, y) = (queue.upload(&left)?, queue.upload(&right)?);
                let (mut out, $scale) = (queue.alloc_like(&x)?.wait()?, $t::from_f32(-1.5));
                for (wanted, text) in [$(stringify!($value)),*].into_iter().enumerate() {
                    each!(&queue, (out in &mut out, &$a in &x, &$b in &y) {
                        let mut position = 0;
                        $(if position == wanted { *out = $value; } position += 1;)*
                        let _ = position;
                    })?.wait()?;
                    for ((&$a, &$b), device) in left.iter().zip(&right).zip(contents(&queue, &out)) {
                        let host = [$(&(|| $value) as &dyn Fn() -> $t),*][wanted]();
                        let same = host.to_bits() == device.to_bits() || host.is_nan() && device.is_nan();
                        assert!(same, "{text} of {}, {}: host {host}, device {device}", $a, $b);
                    }
                }
                let few = queue.upload(&[3.0, -2.0, 0.5].map($t::from_f32))?;
                let sum = reduce!(&queue, Sum, (&v in &few) { v })?.wait()?;
                let least = reduce!(&queue, Min, (&v in &few) { v })?.wait()?;
                let none = reduce!(&queue, Max, (&v in &few.view(..0)) { v })?.wait()?;
                assert_eq!([sum, least, none].map($t::to_f32), [1.5, -2.0, f32::NEG_INFINITY]);
                Ok(())
            }
        };
    }

    macro_rules! both {
        ($($name:ident: $t:ident),*) => {$(
            agree!($name: $t |a, b, scale|
                a + b, a - b, a * scale, a / b, a % b, -a, a.signum(), a.copysign(b),
                a.max(b) + $t::ZERO, a.clamp(scale, $t::ONE), if a < b { a } else { $t::MAX },
                if a.is_finite() && !b.is_nan() && !a.is_sign_negative() { a } else { b },
                $t::from_f32(a.to_f32() * 1.001 + b.to_f32()), $t::from_f32((a.to_f64() * 0.5) as f32));
        )*};
    }
    both!(f16_agrees_with_the_host: f16, bf16_agrees_with_the_host: bf16);

    /// In `f16`, 2048 + 1 is 2048.
    #[test]
    fn a_product_is_summed_in_f32() -> Result<()> {
        let queue = Queue::new();
        let (a, mut c) = (buffer![&queue; f16::ONE; 5 * 100]?, buffer![&queue; f16::NAN; 5]?);
        let b = queue.upload(&Vec::from_iter(
            (0..100).map(|j| f16::from_f32(if j == 0 { 2048.0 } else { 1.0 })),
        ))?;
        oneapi_rs::algorithm::matmul(&queue, &a, &b, &mut c, [5, 100, 1])?;
        assert_eq!(contents(&queue, &c), [f16::from_f32(2147.0); 5]);
        Ok(())
    }

    #[test]
    fn a_kernel_takes_f16_for_half_and_nothing_else_does() -> Result<()> {
        let queue = Queue::new();
        let text = "#include <sycl/half_type.hpp>
            KERNEL(1) void scale(sycl::half *x, sycl::half by) { x[0] *= by; }
            KERNEL(1) void clear(short *x) { x[0] = 0; }";
        let bundle = build(&queue, text)?;
        let (scale, clear) = (bundle.get_kernel("scale")?, bundle.get_kernel("clear")?);
        let mut x = queue.upload(&[f16::from_f32(1.5)])?;
        launch(&queue, 1, &scale, (&mut x, f16::from_f32(-3.0)))?;
        assert_eq!(contents(&queue, &x)[0].to_f32(), -4.5);
        assert_error!(launch(&queue, 1, &scale, (&mut x, bf16::ONE)), InvalidArgument, "`by`");
        assert_error!(launch(&queue, 1, &clear, (&mut x,)), InvalidArgument, "f16");
        Ok(())
    }
}

/// Each test has a process of its own: `tracing` remembers for all threads whether a span is wanted,
/// and another test's thread, which has no subscriber, could be the one that it asks.
#[cfg(feature = "tracing")]
mod spans {
    use crate::support::*;
    use oneapi_rs::Result;
    use oneapi_rs::prelude::*;
    use tracing_subscriber::fmt::format::FmtSpan;
    use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

    fn alone(body: impl FnOnce() -> Result<()>) {
        isolated(|child| child, || body().unwrap());
    }

    #[test]
    fn builds_and_commands_have_spans() {
        alone(|| {
            let file = tempfile::NamedTempFile::new().unwrap();
            let subscriber = tracing_subscriber::fmt()
                .with_ansi(false)
                .with_max_level(tracing::Level::DEBUG)
                .with_span_events(FmtSpan::CLOSE)
                .with_writer(std::sync::Mutex::new(file.reopen().unwrap()));
            let queue = Queue::new();
            let _guard = tracing::subscriber::set_default(subscriber.finish());
            let closed = || std::fs::read_to_string(file.path()).unwrap();

            let mut numbers = tracing::info_span!("outer").in_scope(|| queue.upload(&[1, 0]))?;
            assert_eq!(closed(), "", "the command has not been waited for");
            queue.wait()?;
            assert!(closed().contains("outer:command{name=\"write\" device="), "{}", closed());
            let fault = each!(&queue.named("invert"), (x in &mut numbers) { *x = 1 / *x })?.wait();
            assert_error!(fault, KernelFault);
            assert!(closed().contains("build{language=\"SYCL\" from_cache="), "{}", closed());
            assert!(closed().contains("command{name=\"invert\""), "{}", closed());
            Ok(())
        });
    }

    #[test]
    fn a_panicking_subscriber_does_not_cut_a_read_short() {
        struct Panics;
        impl<S: tracing::Subscriber> Layer<S> for Panics {
            fn on_exit(&self, _: &tracing::Id, _: Context<'_, S>) {
                panic!("a subscriber that panics on purpose");
            }
        }
        alone(|| {
            let queue = Queue::new();
            let (buffer, mut numbers) = (queue.upload(&[1, 2])?, [0, 0]);
            let subscriber = tracing_subscriber::registry().with(Panics);
            tracing::subscriber::with_default(subscriber, || queue.read(&buffer, &mut numbers))?;
            assert_eq!(numbers, [1, 2]);
            Ok(())
        });
    }
}
