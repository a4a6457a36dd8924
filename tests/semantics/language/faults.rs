//! Where Rust would panic, and what a body prints.

use crate::*;

const THIRD_LINE: u32 = line!() + 4;

#[device]
fn third(all: &[u32], from: usize) -> u32 {
    all[from + 2]
}

#[test]
fn a_fault_names_its_expression_line_and_item() -> Result<()> {
    let queue = Queue::new();
    let (table, mut out) = (buffer![&queue; 1_u32; 7]?, buffer![&queue; 0_u32; 6]?);
    let event = each!(&queue, (index [y, x] in [2, 3], out in &mut out) { *out = third(&table[..], 3 * y + x) })?;
    let line = format!("faults.rs:{THIRD_LINE})");
    assert_error!(
        event.wait(),
        KernelFault,
        "`all[from + 2]`",
        "out of range",
        "item [1, 2]",
        line
    );
    assert_eq!(read(&queue, &out), [1, 1, 1, 1, 1, 0]);
    Ok(())
}

#[test]
fn each_kind_of_panic_is_a_fault() -> Result<()> {
    let queue = Queue::new();
    let table = buffer![&queue; 1_usize; 4]?;
    let texts = [
        "the assertion failed: too \"big\" */",
        "assert_eq!",
        "it panicked: stop",
        "unreachable!",
        "there is no value",
        "`table[case..2]`",
        "the step is zero",
        "differ in length",
        "`[1, 2][case]`",
    ];
    let run = |case: usize| {
        reduce!(&queue, Sum, (index i in 0..1) {
            assert!(case != 0, "too \"big\" */");
            assert_eq!(case == 1, i > 0);
            match case {
                2 => panic!("stop"),
                3 => unreachable!(),
                4 => *table.get(case).unwrap(),
                5 => table[case..2].len(),
                6 => (0..9).step_by(case - 6).sum(),
                7 => {
                    let mut own = [0; 3];
                    own.copy_from_slice(&table[..]);
                    own[0]
                }
                8 => [1, 2][case],
                _ => case,
            }
        })?
        .wait()
    };
    for (case, text) in texts.into_iter().enumerate() {
        assert_error!(run(case), KernelFault, text);
    }
    assert_eq!(run(9)?, 9);
    Ok(())
}

#[test]
fn a_check_that_one_launch_cannot_fail_is_back_for_the_next() -> Result<()> {
    let queue = Queue::new();
    let (table, mut out) = (buffer![&queue; 1_u32; 1010]?, buffer![&queue; 0_u32; 1000]?);
    for (shift, len, faults) in [
        (5, 1010, false),
        (11, 1010, true),
        (usize::MAX, 1010, true),
        (10, 1010, false),
        (10, 1009, true),
    ] {
        let table = table.view(..len);
        let outcome = each!(&queue, (index i, out in &mut out) { *out = table[i + shift] })?.wait();
        assert_eq!(outcome.is_err(), faults, "{shift} in {len}");
    }

    let shift = 0_usize;
    let mut graph = Graph::record(
        &queue,
        |recorder| each!(recorder, (index i, out in &mut out) { *out = table[i + shift] }),
    )?;
    for (shift, faults) in [(10_usize, false), (1 << 40, true), (3, false)] {
        graph.set_captured(0, "shift", shift)?;
        assert_eq!(queue.replay(&graph, (&mut out, &table))?.wait().is_err(), faults);
    }
    Ok(())
}

#[test]
fn println_formats_numbers_as_the_host_does() -> Result<()> {
    const CHILD: &str = "LANGUAGE_TEST_PRINTS";
    if std::env::var_os(CHILD).is_some() {
        let scale = 0.5_f32;
        return each!(&Queue::new(), (index i in 7..10) {
            if i == 8 {
                println!("%s \"{i:03}\" {{}} {:.2} {on} {scale:?}", i as f32 * scale, on = i > 0);
                println!("{:#x}", -1_i8);
            }
        })?
        .wait();
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    let output = child.args(["println_formats", "--nocapture"]).env(CHILD, "1").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(printed.matches("%s \"008\" {} 4.00 true 0.5\n0xff\n").count(), 1, "{printed}");
    Ok(())
}
