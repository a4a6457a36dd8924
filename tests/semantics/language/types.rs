//! Structs, enums and tuples: as locals, captures and elements.

use crate::*;
use bytemuck::{Pod, Zeroable};
use geometry::Vec3;

#[device]
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Wrap = -3,
    Clamp,
    Zero = 70_000,
}

#[device]
#[derive(Clone, Copy, PartialEq)]
struct Settings<T> {
    small: u8,
    gain: T,
    edge: Edge,
    limit: Option<(i16, bool)>,
    axes: [Vec3; 2],
}

#[test]
fn operators_of_another_crate_run() -> Result<()> {
    let wind = Vec3::new(1.0, -2.0, 0.5);
    alike!(|i| -> Vec3 {
        let mut v = Vec3 { x: i as f32, ..wind } - 2.0 * wind + Vec3::ZERO;
        v += -v * 0.25;
        v.turn();
        v[i % 3] += v.max(&wind)[(i + 1) % 3];
        if v == wind || i == 9 { Vec3::ZERO } else { v }
    })
}

#[device]
fn apply(settings: &Settings<i64>, at: i64) -> i64 {
    let at = match settings.edge {
        Edge::Wrap => at.rem_euclid(10),
        Edge::Clamp => at.clamp(0, 9),
        Edge::Zero => 0,
    };
    let Settings { small, gain, limit, .. } = *settings;
    let extra = if let Some((most, true)) = limit { most } else { 0 };
    at * gain + i64::from(small) + extra as i64 + settings.axes[1].z as i64
}

#[test]
fn captured_structs_and_enums_are_passed_whole() -> Result<()> {
    let axes = [Vec3::ZERO, Vec3::new(0.0, 0.0, 40.0)];
    let cases =
        [(Edge::Wrap, None), (Edge::Clamp, Some((-300, true))), (Edge::Zero, Some((5, false)))];
    cases.into_iter().try_for_each(|(edge, limit)| {
        let settings = Settings { small: 200, gain: -1_i64 << 40, edge, limit, axes };
        alike!(|i| -> [i64; 3] {
            let own = Settings { edge: if i % 2 == 0 { Edge::Clamp } else { edge }, ..settings };
            [apply(&own, i as i64 - 20), own.edge as i64, (own == settings) as i64]
        })
    })
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    id: u64,
    place: Vec3,
    tags: [u8; 2],
    age: i16,
}

#[test]
fn buffers_hold_structs() -> Result<()> {
    let queue = Queue::new();
    let particle = |id: u64| Particle {
        id,
        place: Vec3::new(id as f32, 1.0, 2.0),
        tags: [1, id as u8],
        age: -5,
    };
    let (mut all, others) =
        (queue.upload(&[0, 1, 2].map(particle))?, queue.upload(&[7, 8, 9].map(particle))?);
    each!(&queue, (index i, p in &mut all.view_mut(1..)) {
        p.place += others[i].place;
        p.tags.swap(0, 1);
        p.age -= others[i + 1].tags[1] as i16;
    })?;
    let moved =
        |id, x, age| Particle { id, place: Vec3::new(x, 2.0, 4.0), tags: [id as u8, 1], age };
    assert_eq!(read(&queue, &all), [particle(0), moved(1, 8.0, -13), moved(2, 10.0, -14)]);
    assert_eq!(
        reduce!(&queue, Sum, (&Particle { id, age, .. } in &all) { id as i16 * age })?.wait()?,
        -41
    );

    let mut places = buffer![&queue; Vec3::new(1.0, 2.0, 3.0)]?;
    geometry::scale(&queue, &mut places, 2.0)?;
    assert_eq!(read(&queue, &places), [Vec3::new(2.0, 4.0, 6.0)]);
    Ok(())
}

#[test]
fn references_to_locals_can_be_chosen_and_stored() -> Result<()> {
    alike!(|i| -> [usize; 3] {
        let (mut a, mut pair) = (i, (1, 2));
        let chosen = if i % 2 == 0 { &mut a } else { &mut pair.1 };
        *chosen += 1000;
        let both = (&mut a, &mut pair);
        *both.0 *= 2;
        both.1.0 += *both.0;
        let (first, ref mut second) = pair;
        *second += ((first, a) < (101, 100)) as usize;
        [a, pair.0, pair.1]
    })
}

#[device]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Complex<T>(T, T);

#[device]
impl<T: Copy + Default> From<T> for Complex<T> {
    fn from(real: T) -> Self {
        Self(real, T::default())
    }
}

#[device]
impl Complex<i32> {
    fn max(&self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }
}

#[test]
fn defaults_and_conversions() -> Result<()> {
    alike!(|i| -> [usize; 4] {
        let (a, b): (Complex<usize>, Complex<u8>) = (i.into(), Default::default());
        let c: Complex<usize> = From::from(i + 1);
        [a.0 + a.1, b.1.into(), c.0, Complex::from(7).0 + usize::default()]
    })
}

#[test]
fn a_method_that_ord_would_beat_is_refused() {
    let outcome =
        reduce!(&Queue::new(), Sum, (index _ in 0..1) { Complex(2, 0).max(Complex(1, 9)).1 });
    assert_error!(outcome.map(drop), Unsupported, "the standard `max`");
}
