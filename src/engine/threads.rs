//! Running the same work on several cores.

use std::thread;

/// Deeply recursive operators need the room. Untouched stack costs nothing.
pub const STACK_BYTES: usize = 64 << 20;

/// Zero asks for all cores.
pub fn worker_count(asked: usize) -> usize {
    if asked == 0 { thread::available_parallelism().map_or(1, usize::from) } else { asked }
}

/// Calls `work(0)` on this thread, and `work(1)`, `work(2)`... on as many more as the system will start.
pub fn on_threads(count: usize, work: &(dyn Fn(usize) + Sync)) {
    thread::scope(|scope| {
        for index in 1..count {
            if thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || work(index)).is_err() {
                break;
            }
        }
        work(0);
    });
}
