//! The evaluator: the definition of what a spec means.

mod assign;
mod builtins;
mod calls;
mod code;
mod compile;
mod comprehensions;
mod dispatch;
mod draft;
mod enumerate;
mod env;
mod error;
mod functions;
mod integers;
mod interpret;
mod limits;
mod memo;
mod paths;
mod reasons;
mod sample;
mod sets;
mod sizes;
mod steps;
mod tool;

pub use error::{CallSite, ErrorKind, EvalError, EvalResult, Failure};
pub use reasons::{Action, Reason};
pub use sizes::Size;
pub use steps::{Step, actions};

use crate::model::{Builtin, ExprId, LocalId, Program};
use crate::value::{Value, mix};
use code::Code;
use env::{Env, States};
use smallvec::SmallVec;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::ControlFlow;

/// One for each thread. It is cheap to make, compiles expressions as it meets them, and may be
/// called again from inside its callbacks. A state that an expression does not read may be `&[]`.
pub struct Evaluator<'p> {
    program: &'p Program,
    stop: Option<Box<dyn Fn() -> bool + Send + 'p>>,
    print: Option<Printer<'p>>,
    /// By `ExprId`, and by `DefId`.
    roots: Box<[OnceCell<Box<Code>>]>,
    definitions: Box<[OnceCell<Box<Code>>]>,
    spare_cells: RefCell<Vec<draft::Cells>>,
    /// Counts the reads of states that are being built: what was computed without one stays true.
    draft_reads: Cell<u64>,
    level: Cell<usize>,
    /// The seed of the next random operator. It starts from the current state.
    chance: Cell<u64>,
    /// A rough measure of the work done, and its value when `stop` is next polled.
    ticks: Cell<u64>,
    next_poll: Cell<u64>,
    stack_floor: Cell<usize>,
    stack_segments: Cell<usize>,
    /// The size of the arguments of the recursion under way, if there is one.
    held_bytes: Cell<Option<usize>>,
}

type Printer<'p> = Box<dyn Fn(&str) + Send + 'p>;

/// Receives each state that an enumeration finds, repeats included. `Break` ends the enumeration.
pub type Visit<'v> = &'v mut dyn FnMut(&[Value]) -> ControlFlow<()>;

/// How an enumeration treats `\E x \in S` and `x' \in S`.
#[derive(Clone, Copy, Debug)]
pub enum Choices<'a> {
    /// Tries every element. A set that cannot be listed is an error.
    All,
    /// Tries every element of a set with at most `width` of them, and `width` random ones of any other.
    Sample { width: usize, seed: u64 },
    /// As `All`, but where a set cannot be listed, tries those of these values that are in it.
    Witnesses(&'a [Value]),
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program) -> Self {
        let cells = |count| std::iter::repeat_with(OnceCell::new).take(count).collect();
        Evaluator {
            program,
            stop: None,
            print: None,
            roots: cells(program.nodes.len()),
            definitions: cells(program.defs.len()),
            spare_cells: RefCell::default(),
            draft_reads: Cell::default(),
            level: Cell::default(),
            chance: Cell::default(),
            ticks: Cell::default(),
            next_poll: Cell::new(limits::TICKS_BETWEEN_POLLS),
            stack_floor: Cell::default(),
            stack_segments: Cell::default(),
            held_bytes: Cell::default(),
        }
    }

    /// Long evaluations poll `stop`, and end with [`ErrorKind::Stopped`] once it holds.
    pub fn stop_when(self, stop: impl Fn() -> bool + Send + 'p) -> Self {
        Evaluator { stop: Some(Box::new(stop)), ..self }
    }

    /// Sends the lines of `Print` and `PrintT` to `print`. Without it they are dropped.
    pub fn print_to(self, print: impl Fn(&str) + Send + 'p) -> Self {
        Evaluator { print: Some(Box::new(print)), ..self }
    }

    pub fn program(&self) -> &'p Program {
        self.program
    }

    /// Sets what `TLCGet("level")` gives: the level of the current state, from 1.
    pub fn set_level(&self, level: usize) {
        self.level.set(level);
    }

    /// The value of `expr`, whose free locals are all in `bindings`. It may be `Lazy`: see [`Self::settle`].
    pub fn value(
        &self,
        expr: ExprId,
        bindings: &[(LocalId, Value)],
        current: &[Value],
        next: &[Value],
    ) -> EvalResult<Value> {
        let bound = |local: &LocalId| match bindings.iter().rfind(|(other, _)| other == local) {
            Some((_, value)) => Ok(value.clone()),
            None => Err(error::unsupported(format!("`{}` has no value here", self.program[*local].text))),
        };
        let locals = self.program[expr].free.iter().map(bound).collect::<EvalResult<SmallVec<[Value; 4]>>>()?;
        self.run(expr, current, |code| self.owned(code, &Env::of_values(&locals), &States::new(current, next)))
    }

    /// The settled value of a closed constant expression.
    pub fn constant(&self, expr: ExprId) -> EvalResult<Value> {
        self.run(expr, &[], |code| self.settled(code, &Env::of_values(&[]), &States::default()))
    }

    /// Whether a closed predicate holds.
    pub fn holds(&self, expr: ExprId, current: &[Value], next: &[Value]) -> EvalResult<bool> {
        self.run(expr, current, |code| self.test(code, &Env::of_values(&[]), &States::new(current, next)))
    }

    /// Applies a builtin that takes no operator.
    pub fn apply_builtin(&self, builtin: Builtin, arguments: &[Value]) -> EvalResult<Value> {
        self.builtin(builtin, &arguments.iter().collect::<SmallVec<[_; 3]>>())
    }

    fn root(&self, expr: ExprId) -> &Code {
        self.roots[expr.index()].get_or_init(|| Box::new(compile::expression(self.program, expr)))
    }

    #[inline]
    fn seeded<T>(&self, seed: u64, work: impl FnOnce() -> T) -> T {
        let outer = self.chance.replace(mix(seed));
        let result = work();
        self.chance.set(outer);
        result
    }

    /// Every evaluation of an expression starts here.
    #[inline]
    fn run<T>(&self, expr: ExprId, current: &[Value], mut work: impl FnMut(&Code) -> EvalResult<T>) -> EvalResult<T> {
        let read = if self.program[expr].impure { current } else { &[] };
        let seed = read.iter().fold(0, |seed, value| mix(seed ^ value.hash64()));
        let code = self.root(expr);
        let result = self.seeded(seed, || self.entry(|| work(code)));
        result.map_err(|error| self.blame(error, code))
    }
}
