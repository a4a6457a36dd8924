//! The process's limits on memory. The CPU driver and the compilers abort when an allocation fails,
//! so work that may not fit is refused before it starts.

use crate::error::error;
use crate::sync::lock;
use crate::{Result, fork};
use std::sync::{Mutex, MutexGuard, OnceLock};

/// Frees the memory that is kept only for reuse.
static RELIEF: OnceLock<fn()> = OnceLock::new();

/// Has `relieve` called before work is refused for lack of room.
pub(crate) fn relieve_with(relieve: fn()) {
    RELIEF.get_or_init(|| relieve);
}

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
        fork::refuse_child()?;
        // Relief waits for commands, so it does not hold the turn.
        Self::take(action, need).or_else(|_| {
            RELIEF.get().into_iter().for_each(|relieve| relieve());
            Self::take(action, need)
        })
    }

    fn take(action: &str, need: Need) -> Result<Self> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let mut turn = None;
        for (limit, needed) in [(ADDRESS_SPACE, need.code + need.data), (DATA, need.data)] {
            let Some(allowed) = limit.allowed() else { continue };
            turn.get_or_insert_with(|| lock(&ONE_AT_A_TIME));
            let (used, option) = (limit.used().unwrap_or(0), limit.option);
            if used + needed > allowed {
                return Err(error!(
                    OutOfMemory,
                    "cannot {action}: that may take {needed} MiB, and the process has used {used} of \
                     the {allowed} MiB that `ulimit {option}` allows; raise that limit, or free memory"
                ));
            }
        }
        Ok(Self { _turn: turn })
    }
}

/// What to do about a lack of memory: `cure`, or raising a limit that is set.
pub(crate) fn memory_advice(cure: &str) -> String {
    let describe = |limit: &Limit| {
        Some(format!(
            ", or raise the {} MiB that `ulimit {}` allows",
            limit.allowed()?,
            limit.option
        ))
    };
    format!("{cure}{}", [ADDRESS_SPACE, DATA].iter().filter_map(describe).collect::<String>())
}

/// The bytes of stack that the C library gives a thread.
pub(crate) fn thread_stack() -> usize {
    let limit = Limit { resource: libc::RLIMIT_STACK, option: "-s", field: "VmStk:" };
    (limit.allowed().unwrap_or(2) as usize) << 20
}

struct Limit {
    resource: libc::__rlimit_resource_t,
    /// The shell's name for it.
    option: &'static str,
    /// The line of `/proc/self/status` that counts towards it.
    field: &'static str,
}

const ADDRESS_SPACE: Limit = Limit { resource: libc::RLIMIT_AS, option: "-v", field: "VmSize:" };
const DATA: Limit = Limit { resource: libc::RLIMIT_DATA, option: "-d", field: "VmData:" };

impl Limit {
    /// In MiB, if the limit is set.
    fn allowed(&self) -> Option<u64> {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: the call only writes to `limit`.
        unsafe { libc::getrlimit(self.resource, &mut limit) };
        (limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur >> 20)
    }

    /// In MiB.
    fn used(&self) -> Option<u64> {
        let status = std::fs::read("/proc/self/status").ok()?;
        let status = String::from_utf8_lossy(&status);
        let line = status.lines().find_map(|line| line.strip_prefix(self.field))?;
        Some(line.split_whitespace().next()?.parse::<u64>().ok()?.div_ceil(1024))
    }
}
