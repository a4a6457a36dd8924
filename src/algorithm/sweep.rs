//! The radix sort of NVIDIA GPUs, which reads the keys once for each byte; see `sweep.cpp`.

use super::scratch;
use super::sort::Side;
use super::words::{Order, Word};
use crate::Result;
use crate::compute::kernels::build_with_headers;
use crate::graph::Recorder;
use crate::kernel::Kernel;
use crate::queue::{BuildCell, Sink};
use crate::range::NdRange;
use crate::sync::lock;
use oneapi_rs_ir::types::Kind;
use std::collections::HashMap;
use std::sync::Mutex;

const DIGITS: usize = 256;
/// How many keys a work-group of `count` takes.
const COUNTED: usize = 1 << 16;

/// The kernels `count` and `sweep` of a context, by their settings.
#[derive(Default)]
struct Built(Mutex<HashMap<String, BuildCell<[Kernel; 2]>>>);

const SOURCE: &str = include_str!("sweep.cpp");

/// The macros that [`SOURCE`] needs, the work-items of a group and the keys of each. An `entry` has so many bytes.
fn settings<W: Word, V: Word>(
    kind: Kind,
    moves_values: bool,
    entry: usize,
) -> (String, usize, usize) {
    let Order { always, negative } = Order::<W>::of(kind);
    let widest = size_of::<W>().max(if moves_values { size_of::<V>() } else { 0 });
    // The last is how many groups share a multiprocessor's registers.
    let (group, each, resident) = match (widest, moves_values) {
        (8, _) => (384, 12, 2),
        (_, true) => (512, 20, 2),
        (_, false) => (384, 16, 3),
    };
    let macros = format!(
        "#define GROUP {group}\n#define EACH {each}\n#define COUNTED {COUNTED}\n#define KEY u{}\n#define VALUE u{}\n\
         #define MOVES_VALUES {moves_values}\n#define ENTRY u{}\n#define ALWAYS {always:?}ul\n#define NEGATIVE {negative:?}ul\n#define RESIDENT {resident}\n",
        W::BITS,
        V::BITS,
        8 * entry,
    );
    (macros, group, each)
}

/// Moves the keys from side to side, once for each byte.
pub(super) fn sort<'a, W: Word, V: Word>(
    recorder: &Recorder,
    kind: Kind,
    [mut from, mut to]: [&mut Side<'a, W, V>; 2],
) -> Result<()> {
    let len = from.keys.len();
    // Two bits of an entry tell its status.
    let entry = if len < 1 << 30 { 4 } else { 8 };
    let (settings, group, each) = settings::<W, V>(kind, !from.values.is_empty(), entry);
    let context = recorder.queue().context().clone();
    let built =
        lock(&context.attachment(Built::default).0).entry(settings.clone()).or_default().clone();
    let [count, sweep] = built.get_or_build(move || {
        let bundle = build_with_headers(&context, &[&settings, SOURCE].concat())?;
        Ok([bundle.get_kernel("count")?, bundle.get_kernel("sweep")?])
    })?;

    let (passes, tiles) = (size_of::<W>(), len.div_ceil(group * each));
    // SAFETY: the counts and entries are zeroed before each use. There is a work-group for each tile and an
    // entry for each of its digits, and both sides have `len` keys, and values if they are moved.
    unsafe {
        let mut counts = scratch::<u64>(recorder, passes * DIGITS)?;
        let mut entries = scratch::<u64>(recorder, 1 + tiles * DIGITS * entry / 8)?;
        recorder.fill(&mut counts, 0)?;
        let range = NdRange::from_groups([len.div_ceil(COUNTED)], [group]);
        recorder.launch(range, count, (&from.keys, len, &mut counts))?;
        for pass in 0..passes {
            recorder.fill(&mut entries, 0)?;
            let (range, counts) =
                (NdRange::from_groups([tiles], [group]), counts.view(pass * DIGITS..));
            let arguments = (
                &from.keys,
                &from.values,
                &mut to.keys,
                &mut to.values,
                len,
                8 * pass as u32,
                &counts,
                &mut entries,
            );
            recorder.launch(range, sweep, arguments)?;
            std::mem::swap(&mut from, &mut to);
        }
    }
    Ok(())
}

/// Without such a GPU nothing else compiles the source, which shares its headers with the bodies. The run-time
/// compiler cannot be told to, so this needs a toolchain with `icpx`.
#[cfg(test)]
#[test]
fn the_source_compiles_for_nvidia() -> Result<(), Box<dyn std::error::Error>> {
    let (icpx, folder) = (crate::sys::runtime_prefix()?.join("bin/icpx"), tempfile::tempdir()?);
    if !icpx.exists() {
        return Ok(());
    }
    for (name, text) in oneapi_rs_ir::print::HEADERS {
        std::fs::write(folder.path().join(name), text)?;
    }
    for (macros, ..) in
        [settings::<u8, u8>(Kind::I8, false, 4), settings::<u64, u32>(Kind::F64, true, 8)]
    {
        std::fs::write(folder.path().join("sweep.cpp"), macros + SOURCE)?;
        let output = std::process::Command::new(&icpx)
            .args(["-fsycl", "-fsycl-device-only", "-fsycl-targets=nvptx64-nvidia-cuda"])
            .args(["-nocudalib", "-fsyntax-only", "sweep.cpp"])
            .current_dir(&folder)
            .output()?;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(())
}
