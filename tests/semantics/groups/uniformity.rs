//! The validator refuses what could differ within a group, whether or not the macro can see it.

use crate::assert_error;
use oneapi_rs::Result;
use oneapi_rs::compute::{Atomic, Group};
use oneapi_rs::prelude::*;

/// The macro does not know that this gives a group.
#[device]
fn hidden(g: &Group) -> &Group {
    g
}

macro_rules! corpus {
    ($g:ident, $i:ident, $x:ident, $row:ident, $all:ident, $n:ident, $table:ident;
     $($name:ident $blamed:literal $refused:block $twin:block)*) => {$(
        #[test]
        #[allow(unused)]
        fn $name() -> Result<()> {
            let (queue, $n) = (Queue::new(), 8_usize);
            let ($table, mut cells) = (buffer![&queue; 1_u32; 8]?, buffer![&queue; 0_u32; 2]?);
            let refused = each!(&queue, (group plain of 4, index $i, &$x in &$table, $row in $table.rows(1), $all in cells.atomic()) {
                let $g = hidden(plain);
                $refused
            });
            assert_error!(refused, Unsupported, $blamed);
            each!(&queue, (group $g of 4, index $i, &$x in &$table, $row in $table.rows(1), $all in cells.atomic()) $twin)?.wait()
        }
    )*};
}
include!("corpus.rs");

#[device]
fn total(g: &Group, value: usize) -> usize {
    g.sum(value)
}

#[device]
fn total_unless_zero(g: &Group, value: usize) -> usize {
    if value == 0 {
        return 0;
    }
    g.sum(value)
}

#[device]
fn first(a: usize, _: usize) -> usize {
    a
}

#[device]
fn set(place: &mut usize, value: usize) {
    *place = value
}

#[device]
fn larger<'a>(a: &'a mut usize, b: &'a mut usize, by: usize) -> &'a mut usize {
    if by > 0 { a } else { b }
}

#[device]
fn halved(g: &Group, value: usize) -> Option<usize> {
    Some(g.sum(value.checked_sub(1)?))
}

#[device]
fn keep<'a>(g: &'a Group, slot: &mut Option<&'a [u32]>) {
    *slot = Some(g.share(1))
}

#[device]
fn count(all: &Atomic<u32>) -> u32 {
    all[0].fetch_add(1)
}

// These need types, or go through functions.
corpus! { g, i, x, row, all, n, table;
    called_by_some "`i`" { if i > 0 { total(g, n); } } { if total(g, i) > 0 { total(g, i); } }
    callee_returns "`i`" { total_unless_zero(g, i); } { total_unless_zero(g, n); }
    callee_gives "`i`" { if first(i, n) > 0 { g.barrier() } } { if first(n, i) > 0 { g.barrier() } }
    callee_writes "`i`" { let mut v = 0; set(&mut v, i); if v > 0 { g.barrier() } } { let mut v = i; set(&mut v, n); if v > 0 { g.barrier() } }
    callee_writes_for_some "`v`" { let mut v = 0; if i > 0 { set(&mut v, 1) } if v > 0 { g.barrier() } }
        { let mut v = 0; if n > 0 { set(&mut v, 1) } if v > 0 { g.barrier() } }
    chosen_place "`b`" { let (mut a, mut b) = (0, 0); *larger(&mut a, &mut b, i) = 1; if b > 0 { g.barrier() } }
        { let (mut a, mut b) = (0, 0); *larger(&mut a, &mut b, n) = 1; if b > 0 { g.barrier() } }
    stored_reference "`i`" { let (mut v, mut w) = (0, 0); let mut r = &mut w; r = &mut v; *r = i; if v > 0 { g.barrier() } }
        { let (v, mut w) = (0, 0); let mut r = &mut w; *r = i; if v > 0 { g.barrier() } }
    swapped "`i`" { let (mut v, mut w) = (0, i); std::mem::swap(&mut v, &mut w); if v > 0 { g.barrier() } }
        { let (mut v, mut w) = (i, 0); std::mem::swap(&mut v, &mut w); if v > 0 { g.barrier() } }
    question "`i`" { halved(g, i); } { halved(g, n); }
    filtered "`i`" { for _ in (0..n).filter(|k| *k > i) { g.barrier() } } { for _ in (0..n).filter(|k| *k > 2) { g.barrier() } }
    searched "`i`" { (0..n).any(|k| g.sum(k) > i); } { (0..n).any(|k| g.sum(k + i) > n); }
    mapped "`i`" { table.get(i).map(|v| g.sum(*v)); } { table.get(n - 1).map(|v| g.sum(*v + x)); }
    updated "the result of" { all[0].fetch_update(|v| Some(g.sum(v))); } { all[0].fetch_update(|v| Some(v + 1)); g.barrier() }
    callee_counts "`fetch_add`" { if count(all) > 0 { g.barrier() } } { assert!(count(all) < 99); g.barrier() }
    tile_counts "atomic" { g.tile(4, |_| count(all)); } { g.tile(2, |k| all[k].load()); }
    reduce_loads "atomic" { g.reduce(x, |a, b| a + b + all[0].load()); } { g.reduce(x, |a, b| a + b + table[0]); }
    callee_keeps "next round" { let mut slot = None; for _ in 0..n { keep(g, &mut slot) } } { for _ in 0..n { keep(g, &mut None) } }
    kept_in_option "next round" { let mut last: Option<&[u32]> = None; for _ in 0..n { let new = g.share(x); all[0].store(last.replace(new).map_or(0, |old| old[0])) } }
        { let mut last: Option<u32> = None; for _ in 0..n { let new = g.share(x); all[0].store(last.replace(new[0]).unwrap_or(0)) } }
    broken_out "next round" { let last = loop { let new = g.share(x); if new[0] > 0 { break new } }; all[0].store(last[0]) }
        { let last = loop { let new = g.share(x); if new[0] > 0 { break new[1] } }; all[0].store(last) }
}
