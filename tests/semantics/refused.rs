//! Code that must not compile. `.ci/refusals` compares its errors with `refused.txt`.
#![cfg(refused)]
#![allow(unused)]

use oneapi_rs::prelude::*;

fn plain(x: u32) -> u32 {
    x
}

#[device]
#[derive(Clone, Copy)]
struct Point(u32);

impl Point {
    fn plain(self) -> u32 {
        self.0
    }
}

#[derive(Clone, Copy)]
struct Unmarked(u32);

macro_rules! bodies {
    ($queue:ident, $x:ident, $table:ident; $($name:ident $body:block)*) => {$(
        fn $name($queue: &Queue, mut $x: DeviceBuffer<u32>, mut $table: DeviceBuffer<u32>) $body
    )*};
}

bodies! { q, x, table;
    function { each!(q, (x in &mut x) { *x = 1 + plain(2) }); }
    method { each!(q, (x in &mut x) { *x = Point(1).plain() }); }
    associated { each!(q, (x in &mut x) { *x = Point::plain(Point(1)) }); }
    standard_method { each!(q, (x in &mut x) { *x = x.isqrt() }); }
    vector { let host = vec![1]; each!(q, (x in &mut x) { *x = host[0] }); }
    iterated_vector { let host = vec![1]; each!(q, (x in &mut x) { for v in host { *x += v } }); }
    bound_vector { let host = vec![1]; each!(q, (x in &mut x, &v in &host) { *x = v }); }
    unmarked { let own = Unmarked(1); each!(q, (x in &mut x) { let copy = own; }); }
    wide { each!(q, (x in &mut x) { *x = (*x as u128 / 2) as u32 }); }
    written_capture { each!(q, (x in &mut x) { table[0] = 1 }); }
    changed_capture { let mut total = 0; each!(q, (&x in &x) { total += x }); }
    missing_star { each!(q, (x in &mut x) { x = 1 }); }
    race { each!(q, (index i, y in &mut x) { *y = x[i + 1] }); }
    atomic_race { each!(q, (index i in 0..9, all in x.atomic()) { all[i].store(x[0]) }); }
    heap { each!(q, (x in &mut x) { let all = vec![1]; }); }
    text { each!(q, (x in &mut x) { let name = "text"; }); }
    not_safe { each!(q, (x in &mut x) { unsafe {} }); }
    statics { each!(q, (x in &mut x) { static OWN: u32 = 1; }); }
    condition { each!(q, (x in &mut x) { #[cfg(any())] { *x = 1 } }); }
    jump { loop { each!(q, (x in &mut x) { break }); } }
    other_macro { each!(q, (x in &mut x) { dbg!(*x); }); }
    range { each!(q, (i in 0..4) {}); }
    no_items { each!(q, (index i) {}); }
    operator { reduce!(q, Summ, (&x in &x) { x }); }
    dimensions { each!(q, (index i in 0..2, index j in 0..2) {}); }
    no_destination { oneapi_rs::inclusive_scan!(q, Sum, (&x in &x) { x }); }
    scan_in_place { oneapi_rs::inclusive_scan!(q, Sum => &mut x, (&x in &x) { x }); }
    no_parts { reduce!(q, Sum, (&x in &x) { Point(x) }); }
    two_groups { each!(q, (&x in &x, group g of 2, group h of 2) {}); }
    changing_group { let n = 2; each!(q, (&x in &x, group g of n) {}); }
    tile_writes { each!(q, (x in &mut x, group g of 2) { let mut n = 0; g.tile(2, |_| n += 1); }); }
    signed_index { let n = 4_i32; each!(q, (index i in 0..n) {}); }
}

#[device]
enum Payload {
    Number(u32),
}

#[device]
struct Owning {
    all: Vec<u32>,
}

#[device]
fn dynamic(f: &dyn Fn()) {}

#[device]
fn reads_a_plain_function() -> u32 {
    plain(1)
}

#[device]
impl PartialEq for Point {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[device]
impl Point {
    fn describe(self) -> String {
        format!("{}", self.0)
    }
}

#[device]
const LIMIT: u32 = 1;

macro_rules! corpus {
    ($g:ident, $i:ident, $x:ident, $row:ident, $all:ident, $n:ident, $table:ident;
     $($name:ident $blamed:literal $refused:block $twin:block)*) => {$(
        fn $name(queue: &Queue, $n: usize, $table: DeviceBuffer<u32>, mut cells: DeviceBuffer<u32>) {
            each!(queue, (group $g of 4, index $i, &$x in &$table, $row in $table.rows(1), $all in cells.atomic()) $refused);
        }
    )*};
}

mod groups {
    use super::*;
    include!("groups/corpus.rs");
}

#[device]
fn leader(g: &oneapi_rs::compute::Group) {
    if g.local_index() == 0 {
        g.barrier()
    }
}
