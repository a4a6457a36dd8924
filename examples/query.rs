//! Runs this query on the device:
//!
//! ```sql
//! SELECT shop, SUM(cents * count) AS revenue FROM sales WHERE day >= 180
//! GROUP BY shop ORDER BY revenue DESC, shop LIMIT 3
//! ```

#![forbid(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use oneapi_rs::algorithm::{self, Operator};
use oneapi_rs::prelude::*;
use oneapi_rs::{filter_map, map};
use std::collections::BTreeMap;

#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sale {
    shop: u32,
    cents: u32,
    day: u16,
    count: u16,
}

#[device]
impl Sale {
    fn revenue(self) -> u64 {
        u64::from(self.cents) * u64::from(self.count)
    }
}

fn main() -> oneapi_rs::Result<()> {
    let (queue, mut random, first_day) = (Queue::try_new()?, fastrand::Rng::with_seed(1), 180);
    let table = Vec::from_iter((0..1_000_000).map(|_| Sale {
        shop: 7919 * random.u32(..1000),
        cents: random.u32(..10_000),
        day: random.u16(..365),
        count: random.u16(1..10),
    }));
    let sales = queue.upload(&table)?;

    // The host waits twice, for a length each time.
    let late = filter_map!(&queue, (&sale in &sales) { (sale.day >= first_day).then_some(sale) })?
        .wait()?;
    let mut shops = map!(&queue, (sale in &late) { sale.shop })?;
    let mut revenues = map!(&queue, (sale in &late) { sale.revenue() })?;
    algorithm::sort_pairs(&queue, &mut shops, &mut revenues)?;
    let (shops, totals) =
        algorithm::reduce_by_key(&queue, Operator::Sum, &shops, &revenues)?.wait()?;
    let mut rows = map!(&queue, (&shop in &shops, &total in &totals) { [u64::from(shop), total] })?;
    algorithm::sort_by!(&queue, &mut rows, |a, b| a[1] > b[1])?;
    let best = queue.download(&rows.view(..3))?.wait()?;

    let mut totals = BTreeMap::new();
    for sale in table.iter().filter(|sale| sale.day >= first_day) {
        *totals.entry(u64::from(sale.shop)).or_default() += sale.revenue();
    }
    let mut expected = Vec::from_iter(totals.into_iter().map(<[u64; 2]>::from));
    expected.sort_by_key(|[_, total]| std::cmp::Reverse(*total));
    assert_eq!(best, expected[..3]);
    println!("correct: the best shops and their cents are {best:?}");
    Ok(())
}
