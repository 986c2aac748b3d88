//! The state of one encoding: its terms, its caches, and the trouble raised so far.
//!
//! Nothing here fails. An evaluation error, or a construct that cannot be expressed, raises
//! *trouble* under the guards that lead to it, and the engines put such states to the evaluator.
//! Raising too much trouble is therefore slow or undecided, and never wrong. Trouble is gathered from
//! the bottom up, so a cached result does not depend on where it is used.

use super::symbolic::{Guarded, Sym, Syms, Table};
use super::translate::{Key, Scope};
use super::{Bit, Declined, Target, Terms};
use crate::eval::{EvalResult, Evaluator};
use crate::model::{Builtin, DefId, ExprId, Program};
use crate::outcome::our_bug;
use crate::source::Span;
use crate::value::Value;
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;

/// Polled now and then. The encoding is declined once it holds.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// Results, each with the trouble that computing it raised.
type Memo<K, V> = FxHashMap<K, (V, Bit)>;

#[derive(Default)]
pub(super) struct Memos {
    pub values: Memo<Key, Sym>,
    pub same: Memo<(Sym, Sym), Bit>,
    pub contains: Memo<(Sym, Sym), Bit>,
    pub applied: Memo<(Sym, Sym), Sym>,
    pub binary: Memo<(Builtin, Sym, Sym), Sym>,
    pub members: Memo<Sym, Guarded>,
    pub in_order: Memo<Sym, Guarded>,
    pub tables: Memo<Sym, Table>,
    pub primes: FxHashMap<DefId, bool>,
}

/// What an abandoned attempt learned for the next one.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Lessons {
    /// Bodies whose recursion does not end by itself.
    pub endless: FxHashSet<ExprId>,
    /// Whether wide integers are solver integers rather than words.
    pub unbounded: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Limits<'a> {
    pub target: Target,
    pub skips_printing: bool,
    /// How far to follow what has no bound of its own: a recursion, a range, the elements of a sparse set.
    pub reach: usize,
    /// A solver gets a number with more binary digits as an integer of its own.
    pub widest_word: usize,
    pub gate_budget: usize,
    pub stop: Stop<'a>,
}

pub(super) struct Encoder<'a> {
    pub program: &'a Program,
    pub evaluator: Evaluator<'a>,
    pub limits: Limits<'a>,
    pub terms: Terms,
    pub syms: Syms,
    pub memos: Memos,
    pub scope: Scope,
    pub lessons: Lessons,
    pub gaps: Vec<Declined>,
    /// The innermost expression of the user's that is being translated.
    pub span: Option<Span>,
    /// How often a variable has been read before it had a value.
    pub early_reads: usize,
    trouble: Bit,
    halted: Option<Declined>,
    steps: usize,
}

/// Work that makes no gates is cheaper than work that does, but must end too.
const STEPS_PER_GATE: usize = 8;

impl<'a> Encoder<'a> {
    /// Runs `build`, and runs it again whenever it learns a lesson.
    pub fn run<T>(
        program: &'a Program,
        limits: Limits<'a>,
        mut lessons: Lessons,
        build: impl Fn(&mut Encoder<'a>) -> T,
    ) -> Result<(T, Encoder<'a>), Declined> {
        loop {
            let mut encoder = Encoder {
                program,
                evaluator: Evaluator::new(program).stop_when(limits.stop),
                limits,
                terms: Terms::default(),
                syms: Syms::default(),
                memos: Memos::default(),
                scope: Scope::default(),
                lessons: lessons.clone(),
                gaps: Vec::new(),
                span: None,
                early_reads: 0,
                trouble: Bit::FALSE,
                halted: None,
                steps: 0,
            };
            let built = build(&mut encoder);
            if encoder.trouble != Bit::FALSE {
                encoder.halt(our_bug("the encoding has a doubt that no check would see"));
            }
            if encoder.lessons == lessons {
                return encoder.halted.take().map_or(Ok((built, encoder)), Err);
            }
            lessons = encoder.lessons;
        }
    }

    pub fn halt(&mut self, reason: impl Into<String>) {
        self.halted.get_or_insert_with(|| Declined { reason: reason.into(), span: self.span, is_bound: false });
    }

    /// Counts a step of work. Once this holds, every result is thrown away, so any will do.
    pub fn is_halted(&mut self) -> bool {
        self.steps += 1;
        if self.steps.is_multiple_of(256) {
            let budget = self.limits.gate_budget;
            if self.terms.nodes().len().max(self.steps / STEPS_PER_GATE) > budget {
                self.halt(format!("the encoding needs more than {budget} gates"));
            } else if (self.limits.stop)() {
                self.halt("stopped while encoding");
            }
        }
        self.halted.is_some()
    }

    pub fn raise(&mut self, condition: Bit) {
        self.trouble = self.terms.or(self.trouble, condition);
    }

    pub fn raise_if_both(&mut self, a: Bit, b: Bit) {
        let both = self.terms.and(a, b);
        self.raise(both);
    }

    /// An expression that has no value.
    pub fn fault(&mut self) -> Sym {
        self.raise(Bit::TRUE);
        Sym::UNDEFINED
    }

    /// An expression whose value cannot be expressed.
    pub fn gap(&mut self, reason: impl Into<String>) -> Sym {
        self.gap_if(Bit::TRUE, reason);
        Sym::UNDEFINED
    }

    pub fn gap_if(&mut self, condition: Bit, reason: impl Into<String>) {
        self.note_gap(condition, reason.into(), false);
    }

    /// A gap that comes of [`Limits::reach`].
    pub fn out_of_reach_if(&mut self, condition: Bit, reason: String) {
        self.note_gap(condition, reason, true);
    }

    fn note_gap(&mut self, condition: Bit, reason: String, is_bound: bool) {
        if condition != Bit::FALSE && self.gaps.iter().all(|gap| gap.span != self.span) {
            self.gaps.push(Declined { reason, span: self.span, is_bound });
        }
        self.raise(condition);
    }

    /// The evaluator's answer as a symbolic value.
    pub fn evaluated(&mut self, result: EvalResult<Value>) -> Sym {
        match result {
            Ok(value) => self.syms.known(&value),
            Err(error) if error.is_undecided() => self.gap(error.message.clone()),
            Err(_) => self.fault(),
        }
    }

    /// Returns the trouble that `compute` raises, instead of raising it.
    pub fn isolated<T>(&mut self, compute: impl FnOnce(&mut Self) -> T) -> (T, Bit) {
        let outer = std::mem::replace(&mut self.trouble, Bit::FALSE);
        let result = compute(self);
        (result, std::mem::replace(&mut self.trouble, outer))
    }

    /// For something that is only evaluated when `guard` holds.
    pub fn guarded<T>(&mut self, guard: Bit, compute: impl FnOnce(&mut Self) -> T) -> T {
        let (result, trouble) = self.isolated(compute);
        self.raise_if_both(guard, trouble);
        result
    }

    pub fn remember<K: Hash + Eq, V: Clone>(
        &mut self,
        memo: impl Fn(&mut Memos) -> &mut Memo<K, V>,
        key: K,
        compute: impl FnOnce(&mut Self) -> V,
    ) -> V {
        let (result, trouble) = memo(&mut self.memos).get(&key).cloned().unwrap_or_else(|| {
            let early_reads = self.early_reads;
            let computed = self.isolated(compute);
            if self.early_reads == early_reads {
                memo(&mut self.memos).insert(key, computed.clone());
            }
            computed
        });
        self.raise(trouble);
        result
    }
}
