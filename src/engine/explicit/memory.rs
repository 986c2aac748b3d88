//! Keeping the process within a memory limit.

use std::io;
use std::time::{Duration, Instant};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Asking the system takes tens of microseconds. A search cannot grow by much in this time.
const INTERVAL: Duration = Duration::from_millis(20);
/// Smaller allocations are left to the periodic check.
const LARGE: usize = 4 << 20;

pub struct MemoryLimit {
    /// The default is found at the first check, which small models never reach.
    bytes: Option<u64>,
    due: Instant,
    system: Option<System>,
}

impl MemoryLimit {
    pub fn new(bytes: Option<u64>) -> MemoryLimit {
        MemoryLimit { bytes, due: Instant::now() + INTERVAL, system: None }
    }

    /// Fails if the process is over the limit, or would be with `more` bytes.
    pub fn reserve(&mut self, more: usize) -> io::Result<()> {
        let now = Instant::now();
        if now < self.due && more < LARGE {
            return Ok(());
        }
        self.due = now + INTERVAL;
        self.system = self.system.take().or_else(|| System::new().ok());
        let Some(system) = &mut self.system else { return Ok(()) };
        let used = resident_bytes(system);
        let limit = *self.bytes.get_or_insert_with(|| default_limit(system, used));
        if used + more as u64 > limit {
            return Err(io::Error::other(format!("the memory limit of {} MB was reached", limit >> 20)));
        }
        Ok(())
    }
}

/// The memory that this process uses.
pub fn resident_bytes(system: &mut System) -> u64 {
    let Ok(pid) = sysinfo::get_current_pid() else { return 0 };
    let what = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, what);
    system.process(pid).map_or(0, |process| process.memory())
}

/// Three quarters of what is available, which leaves room for finding cycles and for the report.
fn default_limit(system: &mut System, used: u64) -> u64 {
    system.refresh_memory();
    let allowed = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    match system.available_memory() {
        0 => u64::MAX,
        available => (used + available).min(allowed) / 4 * 3,
    }
}
