//! The limits of evaluation. Past one, the error is `Unsupported`, and the verdict `unknown`.

use super::Evaluator;
use super::error::{ErrorKind, EvalError, EvalResult, unsupported};

/// The most elements in a listed set, function, sequence or string.
pub const MAX_ELEMENTS: usize = 1 << 21;
/// The most elements that a quantifier goes through.
pub const MAX_VISITED: f64 = (1u64 << 34) as f64;
/// The most binary digits in a product or a power.
pub const MAX_INTEGER_BITS: u64 = 1 << 20;
/// The most values, at 16 bytes each, in the elements of one listed set.
pub const MAX_HELD_VALUES: usize = 1 << 25;
/// The same for the arguments of one recursion, which several engines may run into at once.
const MAX_HELD_ARGUMENTS: usize = 1 << 23;

const STACK_RESERVE: usize = 256 << 10;
const STACK_SEGMENT: usize = 16 << 20;
const MAX_STACK_SEGMENTS: usize = 12;

pub(super) const TICKS_BETWEEN_POLLS: u64 = 1 << 10;

impl Evaluator<'_> {
    /// As [`Self::deeper`], when the caller may be on another stack than the last one.
    #[inline]
    pub(super) fn entry<T>(&self, work: impl FnMut() -> EvalResult<T>) -> EvalResult<T> {
        let outer = self.stack_floor.get();
        self.find_stack_floor();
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
            return Err(unsupported("the recursion is too deep: does it end?"));
        }
        self.stack_segments.set(segments + 1);
        let result = stacker::grow(STACK_SEGMENT, || {
            self.find_stack_floor();
            work()
        });
        self.stack_segments.set(segments);
        self.stack_floor.set(floor);
        result
    }

    /// Notes the lowest address to which this stack, which grows downwards, may be used.
    fn find_stack_floor(&self) {
        let marker = 0u8;
        // A large stack would let an endless recursion fill it, and make the limit depend on the thread.
        let room = stacker::remaining_stack().unwrap_or(0).min(STACK_SEGMENT);
        self.stack_floor.set((&raw const marker).addr().saturating_sub(room) + STACK_RESERVE);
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
        let before = self.held_values.get();
        if before.is_some_and(|held| held > MAX_HELD_ARGUMENTS) {
            return Err(unsupported("the arguments of the recursion take too much memory: does it end?"));
        }
        self.held_values.set(before.or(Some(0)));
        let result = work();
        self.held_values.set(before);
        result
    }
}

pub(super) fn check_length(len: usize, what: &str) -> EvalResult<()> {
    if len > MAX_ELEMENTS {
        return Err(unsupported(format!("{what} has more than {MAX_ELEMENTS} elements")));
    }
    Ok(())
}
