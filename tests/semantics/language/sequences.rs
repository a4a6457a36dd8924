//! Arrays, slices, iterators and constant tables.

use crate::*;

#[test]
fn iterators_chain() -> Result<()> {
    alike!(|i, table| -> [i32; 10] {
        let (part, n) = (&table[i % 11..i % 11 + i % 30], i as i32);
        let mut weighted = 0;
        for (k, (a, b)) in part.iter().rev().zip(table.iter().step_by(i % 4 + 1)).enumerate() {
            weighted = 3 * weighted + k as i32 * a - b;
        }
        [
            weighted,
            part.iter().sum(),
            part.iter().map(|v| v * v).fold(n, |all, v| all * 7 - v),
            (-5..=n % 9).step_by(2).map(i32::abs).product(),
            (0..n).rev().step_by(7).skip(2).take(5).fold(0, |all, v| 10 * all + v),
            part.iter().filter(|v| **v > 0).count() as i32,
            part.iter().any(|&v| v == 9) as i32 + 2 * part.iter().all(|v| *v < 15) as i32,
            part.windows(2).map(|pair| pair[1] * pair[0]).sum(),
            part.chunks_exact(3).map(|three| three[2] - three[0]).sum::<i32>(),
            (250..=255_u8).map(i32::from).sum::<i32>() + (3..9).contains(&n) as i32,
        ]
    })
}

#[device]
fn sort(all: &mut [i32]) {
    for end in 1..all.len() {
        let mut at = end;
        while at > 0 && all[at - 1] > all[at] {
            all.swap(at - 1, at);
            at -= 1;
        }
    }
}

#[test]
fn private_arrays_are_values_that_can_be_sliced() -> Result<()> {
    alike!(|i, table| -> [[i32; 6]; 3] {
        let mut own: [i32; 6] = std::array::from_fn(|k| table[(i + 5 * k) % 50]);
        let before = own;
        sort(&mut own[i % 2..]);
        let mut grid = [[0; 6]; 3];
        grid[0] = own;
        grid[1].copy_from_slice(&before.map(|v| v + 1));
        let (left, right) = grid[2].split_at_mut(i % 7);
        left.fill(*before.last().unwrap());
        for (v, k) in right.iter_mut().zip(before) {
            *v -= k;
        }
        let [first, second, _] = &mut grid;
        std::mem::swap(&mut first[i % 6], &mut second[5]);
        grid
    })
}

const PRIMES: [u32; 5] = [2, 3, 5, 7, 11];
const STEPS: [(i32, f32); 2] = [(-1, 0.5), (4, 2.0)];
const DIGITS: &[u8] = &[3, 1, 4, 1, 5, 9];

#[device]
fn prime(index: usize) -> u32 {
    const OWN: [u32; 2] = [1, 100];
    PRIMES[index % PRIMES.len()] * OWN[index % 2]
}

#[test]
fn constants_and_captured_arrays_are_tables() -> Result<()> {
    let weights = [1.5_f32, -2.0, 8.0];
    alike!(|i| -> [f32; 4] {
        let mut total = 0.0;
        for (offset, scale) in STEPS {
            total += (i as i32 + offset) as f32 * scale;
        }
        for weight in weights {
            total += weight;
        }
        let digits: u8 = DIGITS.iter().take(i).sum();
        [
            total,
            (prime(i) + PRIMES[i / 60]) as f32,
            weights[i % const { PRIMES.len() - 2 }],
            (digits + DIGITS[i % DIGITS.len()]) as f32,
        ]
    })
}

#[test]
fn a_private_array_that_is_too_large_is_refused() -> Result<()> {
    let queue = Queue::new();
    let mut x = buffer![&queue; 1_usize]?;
    let refused = each!(&queue, (x in &mut x) {
        let mut all = [0; 100_000];
        all[*x] = 1;
        *x = all[*x / 2];
    });
    assert_error!(refused, Unsupported, "[u64; 100000]", "rows_mut");
    Ok(())
}

#[device]
fn smoothed(all: [i32; 1000], rounds: usize) -> [i32; 1000] {
    let mut now = all;
    for _ in 0..rounds {
        let before = now;
        now = std::array::from_fn(|k| before[k] + before[(k + 1) % 1000] - all[k]);
    }
    now
}

#[test]
fn large_values_take_turns_in_their_storage() -> Result<()> {
    alike!(|i| -> [i32; 3] {
        let first: [i32; 1000] = std::array::from_fn(|k| (k * i % 17) as i32);
        let second = smoothed(first, 1);
        let (mut pinned, part) = (&first, &second[i..]);
        let third = smoothed(smoothed(smoothed(second, i % 3), 2), 1);
        if i % 2 == 0 {
            pinned = &third;
        }
        let last = smoothed(smoothed(smoothed(smoothed(third, 1), 1), 2), 1);
        [last[i], pinned[i], part[3]]
    })
}

#[test]
fn iterators_search() -> Result<()> {
    alike!(|i, table| -> [i32; 2] {
        let wanted = i as i32 % 30 - 10;
        let place = table.iter().rev().position(|&v| v == wanted);
        [
            place.map_or(-1, |place| place as i32),
            *table.iter().find(|v| **v > wanted).unwrap_or(&99),
        ]
    })
}

#[test]
fn what_rust_would_evaluate_more_often_is_refused() -> Result<()> {
    let queue = Queue::new();
    let mut x = buffer![&queue; 0]?;
    macro_rules! refused {
        (|$count:ident| $($value:expr),*) => {$(
            let outcome = each!(&queue, (x in &mut x) { let mut n = 0; let mut $count = |_: i32| { n += 1; n }; *x = $value });
            assert_error!(outcome, Unsupported, "Rust ");
        )*};
    }
    refused!(
        |count| (0..).map(|k| count(k)).zip(0..3).fold(0, |_, (n, _)| n),
        (0..9).map(|k| count(k)).take(3).rev().sum(),
        (0..9).map(|k| count(k)).skip(1).sum(),
        (0..3).map(|_| -> i32 { panic!() }).skip(5).fold(0, |_, k| count(k)),
        match (3, 3) {
            (3, _) | (_, 3) if count(0) > 1 => 1,
            _ => 0,
        }
    );
    Ok(())
}

#[test]
fn what_is_far_too_large_is_refused_quickly() {
    let queue = Queue::new();
    let compared = each!(&queue, (index i in 0..1) { let all = [[[i as u8; 256]; 256]; 256]; assert!(all == all) });
    assert_error!(compared, Unsupported, "200000 operations");
    let empty = each!(&queue, (index i in 0..1) { let all = [(i, [(); 1 << 28]); 2]; assert!(all[i].0 > 0) });
    assert_error!(empty, Unsupported, "is the limit");
}
