//! The process's limits on memory. The CPU driver and the compilers abort when an allocation fails,
//! so work that may not fit is refused before it starts.

use crate::Result;
use crate::error::error;
use crate::sync::lock;
use std::sync::{Mutex, MutexGuard};

/// The most that a piece of work adds to the process, in MiB.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    /// The code of the libraries that it loads, which counts only as address space.
    pub(crate) code: u64,
    /// Heap and stacks.
    pub(crate) data: u64,
}

/// Under a limit, keeps other work from being promised the same memory.
pub(crate) struct Room {
    _turn: Option<MutexGuard<'static, ()>>,
}

impl Room {
    /// Checks that the limits leave room for `need`. `action` completes "cannot …".
    pub(crate) fn reserve(action: &str, need: Need) -> Result<Self> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let mut turn = None;
        for (resource, option, field, needed) in [
            (libc::RLIMIT_AS, "-v", "VmSize:", need.code + need.data),
            (libc::RLIMIT_DATA, "-d", "VmData:", need.data),
        ] {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
            // SAFETY: the call only writes to `limit`.
            unsafe { libc::getrlimit(resource, &mut limit) };
            if limit.rlim_cur == libc::RLIM_INFINITY {
                continue;
            }
            turn.get_or_insert_with(|| lock(&ONE_AT_A_TIME));
            let (limit, used) = (limit.rlim_cur >> 20, mebibytes_in_use(field).unwrap_or(0));
            if used + needed > limit {
                return Err(error!(
                    OutOfMemory,
                    "cannot {action}: that may take {needed} MiB, and the process has used {used} of \
                     the {limit} MiB that `ulimit {option}` allows; raise that limit, or free memory"
                ));
            }
        }
        Ok(Self { _turn: turn })
    }
}

fn mebibytes_in_use(field: &str) -> Option<u64> {
    let status = std::fs::read("/proc/self/status").ok()?;
    let status = String::from_utf8_lossy(&status);
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()?.div_ceil(1024))
}
