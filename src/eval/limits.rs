//! The limits of evaluation. Past one, the error is `Unsupported`, and the verdict `unknown`.

use super::Evaluator;
use super::error::{ErrorKind, EvalError, EvalResult, unsupported};
use crate::value::{Set, Value};
use smallvec::SmallVec;

/// The most elements in a listed set, function, sequence or string.
pub const MAX_ELEMENTS: usize = 1 << 21;
/// The most elements that a quantifier goes through.
pub const MAX_VISITED: f64 = (1u64 << 34) as f64;
/// The most binary digits in a product or a power.
pub const MAX_INTEGER_BITS: u64 = 1 << 20;
/// The most memory in the elements of one set or function, and in the arguments of one recursion.
const MAX_COLLECTION_BYTES: usize = 512 << 20;
const MAX_ARGUMENT_BYTES: usize = 128 << 20;
/// A collection is refused early if its first part, this fraction of the limit, forecasts this multiple of it.
const FORECAST_MARGIN: usize = 8;
/// The size of a collection counts from this many elements on, which spares the many small ones the work.
const WEIGHED_FROM: usize = 16;

const STACK_RESERVE: usize = 256 << 10;
const STACK_SEGMENT: usize = 16 << 20;
const MAX_STACK_SEGMENTS: usize = 12;

pub(super) const TICKS_BETWEEN_POLLS: u64 = 1 << 10;

impl Evaluator<'_> {
    /// As [`Self::deeper`], when the caller may be on another stack than the last one.
    #[inline]
    pub(super) fn entry<T>(&self, work: impl FnMut() -> EvalResult<T>) -> EvalResult<T> {
        let outer = self.stack_floor.get();
        let (floor, here) = usable_stack();
        // A nested evaluation gets no more room than the one around it.
        self.stack_floor.set(if (floor..here).contains(&outer) {
            outer
        } else {
            floor.max(here.saturating_sub(STACK_SEGMENT))
        });
        let result = self.deeper(work);
        self.stack_floor.set(outer);
        result
    }

    /// Runs `work` with room on the stack.
    #[inline(always)]
    pub(super) fn deeper<T>(&self, mut work: impl FnMut() -> EvalResult<T>) -> EvalResult<T> {
        let marker = 0u8;
        if (&raw const marker).addr() > self.stack_floor.get() { work() } else { self.on_new_segment(&mut work) }
    }

    #[cold]
    #[inline(never)]
    fn on_new_segment<T>(&self, work: &mut dyn FnMut() -> EvalResult<T>) -> EvalResult<T> {
        let (segments, floor) = (self.stack_segments.get(), self.stack_floor.get());
        if segments == MAX_STACK_SEGMENTS {
            return Err(unsupported("the recursion is too deep, and may never end"));
        }
        self.stack_segments.set(segments + 1);
        let result = stacker::grow(STACK_SEGMENT, || {
            self.stack_floor.set(usable_stack().0);
            work()
        });
        self.stack_segments.set(segments);
        self.stack_floor.set(floor);
        result
    }

    /// Counts a step of a loop or a recursion, and now and then asks whether to stop.
    #[inline(always)]
    pub(super) fn tick(&self) -> EvalResult<()> {
        self.spend(1);
        if self.ticks.get() < self.next_poll.get() { Ok(()) } else { self.poll() }
    }

    #[inline(always)]
    pub(super) fn spend(&self, ticks: u64) {
        self.ticks.update(|spent| spent + ticks);
    }

    #[cold]
    fn poll(&self) -> EvalResult<()> {
        self.next_poll.set(self.ticks.get() + TICKS_BETWEEN_POLLS);
        match &self.stop {
            Some(stop) if stop() => Err(EvalError::new(ErrorKind::Stopped, "the evaluation was stopped")),
            _ => Ok(()),
        }
    }

    /// Runs one level of a recursion. What its arguments hold counts until it returns.
    #[inline]
    pub(super) fn recursing<T>(&self, work: impl FnOnce() -> EvalResult<T>) -> EvalResult<T> {
        self.tick()?;
        let before = self.held_bytes.get();
        if before.is_some_and(|held| held > MAX_ARGUMENT_BYTES) {
            return Err(unsupported("the arguments of the recursion take too much memory, and it may never end"));
        }
        self.held_bytes.set(before.or(Some(0)));
        let result = work();
        self.held_bytes.set(before);
        result
    }
}

pub(super) fn check_length(len: usize, what: &str) -> EvalResult<()> {
    if len > MAX_ELEMENTS {
        return Err(unsupported(format!("{what} has more than {MAX_ELEMENTS} elements")));
    }
    Ok(())
}

/// The lowest address to which this stack, which grows downwards, may be used, and the one that it has reached.
fn usable_stack() -> (usize, usize) {
    let marker = 0u8;
    let here = (&raw const marker).addr();
    (here.saturating_sub(stacker::remaining_stack().unwrap_or(0)) + STACK_RESERVE, here)
}

/// Values on their way into a set or a function.
#[derive(Default)]
pub(super) struct Collected {
    pub values: SmallVec<[Value; 8]>,
    bytes: usize,
    /// The length after the last sorting.
    sorted: usize,
    /// The final length, where it is known.
    expected: usize,
}

impl Collected {
    pub fn expecting(expected: usize) -> Self {
        Collected { expected, ..Collected::default() }
    }

    #[inline]
    pub fn push(&mut self, value: Value) -> EvalResult<()> {
        self.values.push(value);
        if self.values.len() < WEIGHED_FROM { Ok(()) } else { self.weigh_last() }
    }

    fn weigh_last(&mut self) -> EvalResult<()> {
        self.bytes += self.values.last().map_or(0, Value::own_bytes);
        let is_hopeless = self.bytes > MAX_COLLECTION_BYTES / FORECAST_MARGIN
            && self.bytes / self.values.len() * self.expected > MAX_COLLECTION_BYTES * FORECAST_MARGIN;
        if self.bytes > MAX_COLLECTION_BYTES || is_hopeless {
            return Err(unsupported(format!("the value would take more than {} MB", MAX_COLLECTION_BYTES >> 20)));
        }
        Ok(())
    }

    /// Whether so many values have come that repeats may be piling up.
    pub fn is_due_for_sorting(&self) -> bool {
        self.values.len() > self.sorted + MAX_ELEMENTS / 2
    }

    /// Sorts the values and drops the repeats, which then no longer count.
    pub fn make_canonical(&mut self) -> EvalResult<()> {
        let before = self.values.len();
        if !self.values.is_sorted_by(|a, b| a < b) {
            self.values.sort();
            self.values.dedup();
            self.bytes = self.bytes / before * self.values.len();
        }
        self.sorted = self.values.len();
        check_length(self.sorted, "the set")
    }

    /// The values must ascend strictly.
    pub fn take_set(&mut self) -> Set {
        if self.values.is_empty() {
            Set::empty()
        } else {
            Set::from_sorted_iter(self.values.len(), self.values.drain(..))
        }
    }
}
