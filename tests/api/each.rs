//! What `each!` binds and captures.
#![forbid(unsafe_code)]

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

fn axpy<T: Scalar>(
    queue: &Queue,
    a: T,
    x: &impl Source<T>,
    y: &mut impl Destination<T>,
) -> Result<Event> {
    each!(queue, (y in y, &x in x) { *y += a * x })
}

#[test]
fn one_generic_body_serves_each_type_length_and_context() -> Result<()> {
    let [in_order, out_of_order] = both_orders();
    for queue in [in_order, out_of_order, private_queue()] {
        for len in [0, 1, 2, 97, 4099, 1_000_003] {
            let (x, mut y) = (queue.upload(&counting(len))?, buffer![&queue; 5_u32; len + 2]?);
            axpy(&queue, len as u32, &x, &mut y.view_mut(1..=len))?;
            let inside = (1..=len as u32).map(|x| 5 + x.wrapping_mul(len as u32));
            assert!(
                contents(&queue, &y).into_iter().eq([5].into_iter().chain(inside).chain([5])),
                "{len}"
            );
        }
        let mut y = queue.alloc_shared::<f32>(1)?.wait()?;
        axpy(&queue, 0.5, &buffer![&queue; 3.0]?, &mut y)?;
        assert_eq!(y[0], 1.5);
    }
    Ok(())
}

#[test]
fn fields_constants_references_and_lengths_are_captured() -> Result<()> {
    const STEP: i64 = 1000;
    struct Model {
        weights: DeviceBuffer<i64>,
        on: bool,
        offset: (i8, i8),
    }
    let queue = Queue::new();
    let model = &Model { weights: buffer![&queue; 10, 20, 30]?, on: true, offset: (0, -1) };
    let (mut both, by_reference) = (buffer![&queue; 0_i64; 4]?, &4_i64);
    let (mut low, mut high) = both.view_mut(..).split_at(2);
    each!(&queue, (index i, low in &mut low, high in &mut high, first in &model.weights.view(..2)) {
        *low = model.weights[model.weights.len() - 1 - i] + model.offset.1 as i64;
        if model.on { *high = STEP * *by_reference + first + *first + *low }
    })?;
    assert_eq!(contents(&queue, &both), [29, 19, 4049, 4059]);
    Ok(())
}

#[test]
fn unequal_lengths_and_foreign_buffers_are_refused() -> Result<()> {
    let queue = Queue::new();
    let mut y = buffer![&queue; 1_u32, 2]?;
    assert_error!(
        axpy(&queue, 1, &buffer![&queue; 1; 3]?, &mut y),
        InvalidArgument,
        "each.rs:",
        "lengths [2, 3]"
    );
    assert_error!(axpy(&queue, 1, &buffer![&private_queue(); 1; 2]?, &mut y), WrongContext);
    assert_eq!(contents(&queue, &y), [1, 2]);
    Ok(())
}

#[test]
fn the_source_is_printed_and_built_once_and_has_flags_only_if_it_can_fault() -> Result<()> {
    if is_child() {
        let queue = Queue::new();
        let (mut floats, mut integers) = (buffer![&queue; 8.0_f32]?, buffer![&queue; 9]?);
        for divisor in [2.0, 4.0] {
            each!(&queue, (x in &mut floats, n in &mut integers) { *x = (*x / divisor).clamp(0.0, 3.0); *n /= 2 })?;
        }
        each!(&queue, (n in &mut integers) { *n = 10 / *n })?;
        assert_eq!((contents(&queue, &floats), contents(&queue, &integers)), (vec![0.75], vec![5]));
        return Ok(());
    }
    let output = rerun().env("ONEAPI_RS_PRINT_KERNELS", "1").output().unwrap();
    assert_clean(&output);
    let printed = String::from_utf8_lossy(&output.stderr);
    let headings = printed.lines().filter(|line| line.starts_with("KERNEL(1) void"));
    assert_eq!(
        headings.map(|line| line.contains("flags")).collect::<Vec<_>>(),
        [false, true],
        "{printed}"
    );
    Ok(())
}

#[tokio::test]
async fn the_macros_can_be_awaited_in_a_spawned_task() {
    let task = tokio::spawn(async {
        let queue = Queue::new();
        let mut x = buffer![&queue; 1_u32, 2]?;
        each!(&queue, (x in &mut x.view_mut(1..)) { *x = 7 })?.await?;
        reduce!(&queue, Sum, (&x in &x) { x })?.await
    });
    assert_eq!(task.await.unwrap().unwrap(), 8);
}

#[test]
fn a_macro_around_the_body_keeps_its_names_and_precedence() -> Result<()> {
    let queue = Queue::new();
    let (mut y, k, a) = (buffer![&queue; 0.0_f32]?, 1_u32, 20_u32);
    macro_rules! put {
        ($e:expr) => {{
            let k = 300.0;
            each!(&queue, (y in &mut y) { *y = k + $e as f32 })
        }};
    }
    put!(k + a)?;
    assert_eq!(contents(&queue, &y), [321.0]);
    Ok(())
}

#[test]
fn a_test_of_the_index_never_reaches_outside_the_view() -> Result<()> {
    let queue = Queue::new();
    for from in [usize::MAX, usize::MAX - 100_000_000, 1 << 63, 4, 3] {
        let mut data = buffer![&queue; 0_i32; 12]?;
        each!(&queue, (index i, y in &mut data.view_mut(4..8)) { if i >= from { *y = 1 } })?;
        let last = i32::from(from == 3);
        assert_eq!(contents(&queue, &data), [0, 0, 0, 0, 0, 0, 0, last, 0, 0, 0, 0], "{from}");
    }
    Ok(())
}

#[test]
fn a_test_of_the_index_may_cast_and_subtract() -> Result<()> {
    let (queue, end, count) = (Queue::new(), 7_i64, -1);
    let mut data = [(); 3].map(|()| buffer![&queue; 0_u32; 1000].unwrap());
    each!(&queue, (index i, y in &mut data[0]) { if end - (i as i64) > 3 { *y = 1 } })?;
    each!(&queue, (index i, y in &mut data[1]) { if (i as i32) < count { *y = 1 } })?;
    each!(&queue, (index i, y in &mut data[2]) { if (i as u8) < 1 { *y = 1 } })?;
    let set =
        |data| (0..).zip(contents(&queue, data)).filter(|pair| pair.1 == 1).map(|pair| pair.0);
    let set = data.each_ref().map(|data| set(data).collect::<Vec<_>>());
    assert_eq!(set, [&[0, 1, 2, 3][..], &[], &[0, 256, 512, 768]]);
    Ok(())
}

#[test]
fn a_test_that_all_elements_share_still_guards_what_follows() -> Result<()> {
    let (queue, far, zero) = (Queue::new(), 1_usize << 44, 0_u64);
    let (table, mut data) = (buffer![&queue; 1_u64]?, buffer![&queue; 0_u8; 64]?);
    each!(&queue, (y in &mut data) { if far < table.len() && table[far] > 0 { *y = 1 } })?
        .wait()?;
    each!(&queue, (y in &mut data) { if zero != 0 && far as u64 / zero > 3 { *y = 1 } })?.wait()?;
    assert_eq!(contents(&queue, &data), [0; 64]);
    Ok(())
}

#[test]
fn a_thousand_mentions_of_a_capture_run_or_are_refused_with_the_cure() -> Result<()> {
    let (queue, step) = (Queue::new(), 3_u64);
    let mut total = buffer![&queue; 0_u64]?;
    macro_rules! doubled {
        ($y:ident [] $($all:tt)*) => { each!(&queue, ($y in &mut total) { $($all)* }) };
        ($y:ident [$_once:tt $($more:tt)*] $($all:tt)*) => { doubled!($y [$($more)*] $($all)* $($all)*) };
    }
    match doubled!(y [1 2 3 4 5 6 7 8 9 10] *y += step;) {
        Ok(_) => assert_eq!(contents(&queue, &total), [3 * 1024]),
        refusal => assert_error!(refusal, Unsupported, "too many", "`let`"),
    }
    Ok(())
}

#[test]
#[forbid(deprecated, unused_variables, unconditional_panic, arithmetic_overflow)]
fn constants_of_any_type_lend_their_parts_and_a_renamed_binding_only_reads() -> Result<()> {
    struct Plain {
        dt: f32,
    }
    impl Plain {
        const USUAL: Self = Self { dt: 0.5 };
        const NAME: &str = "four";
        const GAIN: f32 = 1.0;
    }
    let queue = Queue::new();
    let all = &mut buffer![&queue; 1.0_f32]?;
    let mut graph = Graph::record(
        &queue,
        |recorder| each!(recorder, (x in all) { *x = Plain::GAIN * Plain::USUAL.dt + Plain::NAME.len() as f32 }),
    )?;
    graph.set_captured(0, "Plain::GAIN", -10.0_f32)?;
    queue.replay(&graph, &mut *all)?;
    let sum =
        reduce!(&queue, Sum, (x in all) { let same = x; let mut s = same.abs(); s += all[0]; s })?;
    assert_eq!((sum.wait()?, contents(&queue, all)), (0.0, vec![-1.0]));
    Ok(())
}
