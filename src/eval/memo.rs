//! Remembering the results of costly state-level expressions.
//!
//! Such an expression is a function of the variables and locals that it reads, and most read only a
//! few, which a step seldom changes. Each has a small direct-mapped table, keyed by those values. It
//! keeps account of the work that its hits save, and rests, for ever longer, while that is too little.

use super::Evaluator;
use super::code::{Code, Op};
use super::env::{Env, States};
use super::error::EvalResult;
use super::paths::at_hand;
use crate::model::Expr;
use crate::threshold::threshold;
use crate::value::{Value, mix};
use itertools::Itertools;
use smallvec::SmallVec;
use std::cell::{Cell, OnceCell, RefCell};

const ENTRIES: usize = 2048;
/// The look-ups after which the account is drawn.
const TRIAL: u32 = threshold(512, 8);
/// The evaluations before the first trial, so that small models pay nothing.
const FIRST_REST: u32 = threshold(256, 1);
/// About what a look-up costs, in ticks.
const LOOKUP_TICKS: u64 = 4;
/// Larger results would take too much memory.
const MAX_WIDTH: usize = 512;

pub(super) struct Memo {
    /// The free locals.
    locals: Box<[Code]>,
    /// The evaluations until the table is used again, and the length of the last rest.
    resting: Cell<u32>,
    last_rest: Cell<u32>,
    /// `None` if the result depends on more than values.
    variables: OnceCell<Option<Box<[usize]>>>,
    table: RefCell<Vec<Option<Entry>>>,
    lookups: Cell<u32>,
    saved_ticks: Cell<u64>,
}

#[derive(Clone)]
struct Entry {
    hash: u64,
    key: Box<[Value]>,
    result: Value,
    ticks: u64,
}

type Key<'a> = SmallVec<[&'a Value; 8]>;

impl Memo {
    pub fn new(locals: Box<[Code]>) -> Memo {
        let (variables, table, lookups, saved_ticks) = Default::default();
        Memo {
            locals,
            resting: FIRST_REST.into(),
            last_rest: FIRST_REST.into(),
            variables,
            table,
            lookups,
            saved_ticks,
        }
    }

    /// Counts an evaluation, and tells whether it should use the table.
    #[inline(always)]
    pub fn is_awake(&self) -> bool {
        self.resting.replace(self.resting.get().saturating_sub(1)) == 0
    }

    fn count_lookup(&self, saved_ticks: u64) {
        self.saved_ticks.update(|saved| saved.saturating_add(saved_ticks));
        self.lookups.update(|lookups| lookups + 1);
        if self.lookups.get() < TRIAL {
            return;
        }
        if u64::from(self.lookups.take()) * LOOKUP_TICKS > self.saved_ticks.take() {
            self.last_rest.update(|rest| rest.saturating_mul(8));
            self.resting.set(self.last_rest.get());
            self.table.take();
        }
    }
}

impl Evaluator<'_> {
    #[inline(never)]
    pub(super) fn recall(
        &self,
        code: &Code,
        memo: &Memo,
        env: &Env,
        states: &States,
        compute: &dyn Fn() -> EvalResult<Value>,
    ) -> EvalResult<Value> {
        let Some(key) = self.key(code, memo, env, states) else {
            memo.count_lookup(0);
            return compute();
        };
        let hash = key.iter().fold(0, |hash, value| mix(hash ^ value.hash64()));
        let index = hash as usize % ENTRIES;
        let is_hit = |entry: &&Entry| entry.hash == hash && entry.key.iter().eq(key.iter().copied());
        let hit = memo
            .table
            .borrow()
            .get(index)
            .and_then(|entry| entry.as_ref().filter(is_hit).map(|entry| (entry.result.clone(), entry.ticks)));
        if let Some((result, ticks)) = hit {
            self.spend(LOOKUP_TICKS);
            memo.count_lookup(ticks);
            return Ok(result);
        }
        let before = self.ticks.get();
        let result = compute()?;
        if super::sets::width(&result) <= MAX_WIDTH {
            let mut table = memo.table.borrow_mut();
            table.resize(ENTRIES, None);
            let key = key.iter().copied().cloned().collect();
            table[index] = Some(Entry { hash, key, result: result.clone(), ticks: self.ticks.get() - before });
        }
        memo.count_lookup(0);
        Ok(result)
    }

    /// `None` where a value is not at hand. A name is not evaluated for this, since it may have no value.
    fn key<'a>(&self, code: &Code, memo: &'a Memo, env: &'a Env<'a>, states: &'a States<'a>) -> Option<Key<'a>> {
        let variables = memo.variables.get_or_init(|| self.variables_read(code, memo)).as_ref()?;
        let mut key = Key::new();
        for &variable in variables {
            key.push(states.current.values.get(variable)?);
        }
        for local in &memo.locals {
            key.push(at_hand(local, env, states)?);
        }
        // Under its own ENABLED, an instance's variable is not what it is mapped to.
        states.current.draft.is_none().then_some(key)
    }

    fn variables_read(&self, code: &Code, memo: &Memo) -> Option<Box<[usize]>> {
        let nodes = self.program.reachable(code.id).into_iter().map(|id| &self.program[id].expr).collect_vec();
        let has_names = memo.locals.iter().any(|local| matches!(local.op, Op::Named(_)));
        let variable = |expr: &&Expr| if let Expr::Var(variable) = expr { Some(variable.index()) } else { None };
        // ENABLED may take a name as an action.
        (!has_names || !nodes.iter().any(|expr| matches!(expr, Expr::Enabled { .. })))
            .then(|| nodes.iter().filter_map(variable).unique().collect())
    }
}
