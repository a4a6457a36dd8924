//! Kernels with more parameters than a tuple of arguments can hold.

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

#[test]
fn a_kernel_of_34_parameters_takes_a_struct_or_the_macro() -> Result<()> {
    let parameters: String = (1..=33).map(|n| format!(", int p{n}")).collect();
    let stores: String = (1..=33).map(|n| format!("out[{n} - 1] = p{n};")).collect();
    let queue = Queue::new();
    let source = format!("KERNEL(1) void wide(int *out{parameters}) {{ {stores} }}");
    let wide = build(&queue, &source)?.get_kernel("wide")?;
    let expected = Vec::from_iter(1..=33);

    macro_rules! check {
        ($($name:ident $value:literal)*) => {
            #[derive(KernelArgumentList)]
            struct Wide<'a> { $($name: i32,)* out: &'a DeviceBuffer<i32> }

            let out = buffer![&queue; 0; 33]?;
            launch(&queue, 1, &wide, Wide { $($name: $value,)* out: &out })?;
            assert_eq!(contents(&queue, &out), expected);

            let out = buffer![&queue; 0; 33]?;
            let bound = kernel!(&queue, 1, &wide, $($value,)* out = &out)?;
            // SAFETY: the kernel writes 33 elements.
            unsafe { bound.enqueue() }?;
            assert_eq!(contents(&queue, &out), expected);

            let mistake = kernel!(&queue, 1, &wide, &out, $($name = $value,)* 0);
            assert_error!(mistake, InvalidArgument, "takes 34 arguments", "got 35");
        };
    }
    check!(
        p1 1 p2 2 p3 3 p4 4 p5 5 p6 6 p7 7 p8 8 p9 9 p10 10 p11 11
        p12 12 p13 13 p14 14 p15 15 p16 16 p17 17 p18 18 p19 19 p20 20 p21 21 p22 22
        p23 23 p24 24 p25 25 p26 26 p27 27 p28 28 p29 29 p30 30 p31 31 p32 32 p33 33
    );
    Ok(())
}

#[test]
fn a_kernel_with_too_many_parameters_to_describe_is_refused() {
    let queue = Queue::new();
    let kernel = |count| {
        let parameters: String = (0..count).map(|index| format!(", unsigned p{index}")).collect();
        build(&queue, &format!("KERNEL(1) void wide(int *out{parameters}) {{ *out = p0; }}"))
    };
    assert_eq!(kernel(599).unwrap().kernels()[0].signature().parameters().len(), 600);
    if queue.get_device().get_backend() != Backend::Cuda {
        assert_error!(kernel(900), Build, "over the limit of 88 KiB");
    }
}
