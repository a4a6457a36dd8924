//! Causal self-attention and a layer norm in one kernel. A work-group takes a token, and never stores its scores.

#![forbid(unsafe_code)]

use oneapi_rs::compute::Group;
use oneapi_rs::map;
use oneapi_rs::prelude::*;

/// The numbers of a token, and the items of a group.
const WIDTH: usize = 64;
const EPSILON: f32 = 1e-5;

#[device]
fn score(query: &[f32], key: &[f32]) -> f32 {
    query.iter().zip(key).map(|(q, k)| q * k).sum::<f32>() / (WIDTH as f32).sqrt()
}

/// Each item has one number of the token.
#[device]
fn layer_norm(g: &Group, x: f32) -> f32 {
    let centred = x - g.sum(x) / WIDTH as f32;
    centred / (g.sum(centred * centred) / WIDTH as f32 + EPSILON).sqrt()
}

/// Mixes the tokens up to `token`, a group's worth at a time, by a softmax that is rescaled as its maximum grows.
#[device]
fn attend(g: &Group, tokens: &[f32], token: usize, query: &[f32]) -> f32 {
    let (mut most, mut total, mut mixed) = (f32::NEG_INFINITY, 0.0, 0.0);
    for start in (0..=token).step_by(WIDTH) {
        let other = start + g.local_index();
        let own = match other <= token {
            true => score(query, &tokens[other * WIDTH..][..WIDTH]),
            false => f32::NEG_INFINITY,
        };
        let higher = most.max(g.max(own));
        let (shrink, weight) = ((most - higher).exp(), (own - higher).exp());
        (most, total, mixed) = (higher, total * shrink + g.sum(weight), mixed * shrink);
        for (other, weight) in (start..=token).zip(g.share(weight)) {
            mixed += weight * tokens[other * WIDTH + g.local_index()];
        }
    }
    mixed / total
}

fn main() -> oneapi_rs::Result<()> {
    let (queue, count) = (Queue::try_new()?, 300);
    let host = Vec::from_iter((0..count * WIDTH).map(|i| (i as f32 * 0.37).sin()));
    let tokens = queue.upload(&host)?;
    let out = map!(&queue, (group g of WIDTH, &x in &tokens) {
        let query = g.share(x);
        layer_norm(g, x + attend(g, &tokens[..], g.index(), query))
    })?;

    let rows = Vec::from_iter(host.chunks(WIDTH));
    for (token, found) in queue.download(&out)?.wait()?.chunks(WIDTH).enumerate() {
        let weights =
            Vec::from_iter(rows[..=token].iter().map(|key| score(rows[token], key).exp()));
        let mix = |k: usize| weights.iter().zip(&rows).map(|(w, row)| w * row[k]).sum::<f32>();
        let x: [f32; WIDTH] =
            std::array::from_fn(|k| rows[token][k] + mix(k) / weights.iter().sum::<f32>());
        let centred = x.map(|own| own - x.iter().sum::<f32>() / WIDTH as f32);
        let spread = (centred.iter().map(|c| c * c).sum::<f32>() / WIDTH as f32 + EPSILON).sqrt();
        assert!(found.iter().zip(centred).all(|(found, c)| (found - c / spread).abs() < 1e-4));
    }
    println!("correct to 1e-4 for {count} tokens");
    Ok(())
}
