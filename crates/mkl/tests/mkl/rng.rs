//! Random numbers against Philox on the host, and against their distributions.

use crate::support::*;
use oneapi_rs::prelude::*;
use oneapi_rs_mkl::Float;
use oneapi_rs_mkl::rng::Rng;

fn philox(seed: u64, block: u32) -> [u32; 4] {
    let (mut words, mut key) = ([block, 0, 0, 0], [seed as u32, (seed >> 32) as u32]);
    for _ in 0..10 {
        let (p, q) = (u64::from(words[0]) * 0xD251_1F53, u64::from(words[2]) * 0xCD9E_8D57);
        let (first, third) = ((q >> 32) as u32 ^ words[1], (p >> 32) as u32 ^ words[3]);
        words = [first ^ key[0], q as u32, third ^ key[1], p as u32];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    words
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn each_fill_is_the_next_philox_stream() -> Result {
    let seed = 0x1234_5678_9ABC_DEF0;
    let mut rng = Rng::new(seed);
    for (fill, queue) in (0..4_u64).zip(queues().iter().cycle()) {
        let mut values = queue.alloc_device::<f64>(1001)?.wait()?;
        rng.fill_uniform(queue, &mut values, -1.0, 3.0)?;
        let key = fill.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(seed);
        let words = (0..).flat_map(|block| philox(key, block));
        for (value, word) in read(queue, &values).into_iter().zip(words) {
            // oneMKL reads the word as a signed distance from the middle.
            let expected = 1.0 + 4.0 * f64::from(word as i32) / 2_f64.powi(32);
            assert!((value - expected).abs() < 1e-9, "{value} is not {expected}");
        }
    }
    Ok(())
}

fn distributions<T: Float + From<i16>>(queue: &Queue) -> Result {
    let len = 200_001;
    let mut buffer = queue.alloc_device::<T>(len + 1)?.wait()?;
    let share = |values: &[f64], limit: f64| {
        values[..len].iter().filter(|value| **value < limit).count() as f64 / len as f64
    };
    let mut rng = Rng::new(7);
    rng.fill_uniform(queue, &mut buffer.view_mut(..0), T::from(2), T::from(6))?;
    rng.fill_uniform(queue, &mut buffer.view_mut(..len), T::from(2), T::from(6))?;
    let values = widened(&read(queue, &buffer));
    assert!(values[..len].iter().all(|value| (2.0..=6.0).contains(value)));
    assert!((share(&values, 3.0) - 0.25).abs() < 0.005);

    let mut twin = rng.clone();
    rng.fill_normal(queue, &mut buffer.view_mut(..len), T::from(10), T::from(2))?;
    let values = widened(&read(queue, &buffer));
    for (limit, expected) in [(6.0, 0.02275), (10.0, 0.5), (12.0, 0.84134)] {
        assert!((share(&values, limit) - expected).abs() < 0.005);
    }
    assert_eq!(values[len], 0.0);
    twin.fill_normal(queue, &mut buffer.view_mut(..len), T::from(10), T::from(2))?;
    assert!(widened(&read(queue, &buffer)) == values);
    Ok(())
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn numbers_follow_their_distribution_and_repeat() -> Result {
    queues().iter().try_for_each(|q| distributions::<f32>(q).and(distributions::<f64>(q)))
}

#[test]
#[cfg_attr(not(mkl), ignore = "needs oneMKL")]
fn a_long_fill_is_one_stream() -> Result {
    let ([queue, _], start) = (queues(), (1 << 24) - 4);
    let mut values = queue.alloc_device::<f64>(start + 9)?.wait()?;
    Rng::new(5).fill_uniform(&queue, &mut values, -0.5, 0.5)?;
    let words = (start as u32 / 4..).flat_map(|block| philox(5, block));
    for (value, word) in read(&queue, &values.view(start..)).into_iter().zip(words) {
        assert!((value - f64::from(word as i32) / 2_f64.powi(32)).abs() < 1e-9);
    }
    Ok(())
}
