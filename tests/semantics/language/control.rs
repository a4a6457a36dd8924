//! Branches, loops, jumps and patterns.

use crate::*;

#[test]
fn loops_with_labels_and_values() -> Result<()> {
    alike!(|i| -> [usize; 3] {
        let (mut n, mut steps) = (i + 1, 0);
        while n != 1 {
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        }
        let mut k = 0;
        let root = 'search: loop {
            k += 1;
            for j in 0.. {
                if j == k {
                    continue 'search;
                }
                if j * k > i {
                    break 'search 100 * j + k;
                }
            }
        };
        let class = 'block: {
            if i % 3 == 0 {
                break 'block 7;
            }
            8
        };
        [steps, root, class]
    })
}

const LUCKY: usize = 13;

#[test]
fn matches_take_literals_ranges_constants_and_guards() -> Result<()> {
    alike!(|i| -> [i32; 4] {
        let first = match i {
            0 | 2 => -1,
            LUCKY => -2,
            n @ (5..=9 | 20..30) if n % 2 == 1 => n as i32,
            200.. => -3,
            _ => 0,
        };
        let second = match (i % 2 == 0, i as i32 % 5 - 2, i as f32) {
            (true, -2, _) => 1,
            (_, ..0, _) => 2,
            (.., 7.0) => 3,
            (false, n, _) => 10 + n,
            (true, ..) => 4,
        };
        let third = match [i % 2, i % 3, i % 5] {
            [0, .., last] => last,
            [_, a, b] => a * b,
        };
        [first, second, third as i32, matches!(i, 3..=5 | 8) as i32]
    })
}

#[test]
fn lets_take_values_apart_and_may_fail() -> Result<()> {
    alike!(|i, table| -> [i32; 5] {
        let (mut a, [mut b, _], later);
        (a, [b, _]) = (1, [2, 3]);
        for _ in 0..i % 7 {
            (a, b) = (b, a + b);
        }
        if let Some(&n) = table.get(i)
            && n > 0
        {
            later = n;
        } else {
            later = -99;
        }
        let mut left = Some(i);
        let mut halvings = 0;
        while let Some(n @ 1..) = left {
            left = (n % 5 != 0).then(|| n / 2);
            halvings += 1;
        }
        let found = 'look: {
            let Some(n) = i.checked_sub(100) else { break 'look -1 };
            n as i32
        };
        [a, b, later, halvings, found]
    })
}

#[device]
fn difference(all: &[i32], at: usize) -> Option<i32> {
    if at == 7 {
        return Some(77);
    }
    all.get(at)?.checked_sub(*all.get(at.checked_sub(3)?)?)
}

#[test]
fn options_have_their_methods_and_the_question_mark() -> Result<()> {
    alike!(|i, table| -> [i32; 8] {
        let mut found = difference(&table[..], i);
        let twice = |n: Option<i32>| Some(n? * 2);
        [
            found.unwrap_or(-100),
            twice(found).map_or(5, |n| n + 1),
            found.filter(|n| *n > 0).or(Some(3)).unwrap(),
            found.and_then(|n| 100_i32.checked_div(n)).map(|n| n - 1).unwrap_or_else(|| i as i32),
            (found.is_some_and(|n| n < 0) || found == Some(77)) as i32,
            table.get(i).copied().unwrap_or_default(),
            found.take().is_none() as i32,
            found.replace(4).is_some() as i32 + found.expect("it was just set"),
        ]
    })
}

#[test]
fn return_ends_an_item() -> Result<()> {
    let queue = Queue::new();
    let mut x = buffer![&queue; 0_usize; 4]?;
    let sum = reduce!(&queue, Sum, (index i, x in &mut x) {
        if i == 2 {
            return 100;
        }
        *x = i;
        1
    })?;
    assert_eq!((sum.wait()?, read(&queue, &x)), (103, vec![0, 1, 0, 3]));
    Ok(())
}

#[test]
fn tests_of_products_build_and_are_right() -> Result<()> {
    alike!(|i| -> [u8; 3] {
        let (a, b) = ((i * i * i * 91) as i32, i as i32 - 150);
        let (c, d, e) = (i as u8, (i / 9) as u8, (i / 100) as u8);
        let wraps = b != 0 && b != -1 && a * b / b != a;
        [wraps as u8, (c as u32 * d as u32 > 255) as u8, (c as u32 * e as u32 > 255) as u8]
    })
}

#[device]
fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter % 3
}

#[device]
fn add_next<T: Scalar>(all: &mut [T; 3], terms: [T; 3], k: &mut usize) {
    all[next(k)] += terms[next(k)];
}

#[test]
fn assignments_evaluate_their_sides_in_the_order_of_rust() -> Result<()> {
    alike!(|i| -> [u32; 3] {
        let (mut all, terms, mut k) = ([0_u32; 3], [1, 10, 100], i);
        all[next(&mut k)] += terms[next(&mut k)];
        all[next(&mut k)] += &terms[next(&mut k)];
        add_next(&mut all, terms, &mut k);
        all
    })
}

#[test]
fn a_declared_type_reaches_literals_and_keeps_references() -> Result<()> {
    alike!(|i| -> [u64; 2] {
        let all = [(i as u64, &1), (77, &2)];
        let mut first = &0;
        for j in 0..2 {
            let (ref own, _): (u64, &u64) = all[j];
            if j == 0 {
                first = own;
            }
        }
        [*first, {
            let _n = i;
            16777217.000000001
        } as f32 as u64]
    })
}

#[test]
fn long_chains_and_long_derivations_compile() -> Result<()> {
    let (queue, n) = (Queue::new(), 3);
    let (mut x, mut rows) = (buffer![&queue; 1_usize]?, buffer![&queue; 0.0_f32; 2]?);
    macro_rules! doubled {
        ($run:ident [] $($all:tt)*) => { $run!($($all)*) };
        ($run:ident [$_once:tt $($more:tt)*] $($all:tt)*) => { doubled!($run [$($more)*] $($all)* $($all)*) };
    }
    macro_rules! sum {
        ($($terms:tt)*) => { each!(&queue, (x in &mut x) { *x = *x $($terms)* }) };
    }
    doubled!(sum [1 2 3 4 5 6 7 8 9] + 3 - 1)?;
    assert_eq!(read(&queue, &x), [1025]);
    macro_rules! derived {
        ($($k:ident)*) => {
            each!(&queue, (index k, row in rows.rows_mut(2)) { $(let k = k + k; let $k = 0;)* for _ in 0..n { row[k] += 1.0 } })
        };
    }
    doubled!(derived [1 2 3 4 5 6] _unused)?;
    assert_eq!(read(&queue, &rows), [3.0, 0.0]);
    Ok(())
}
