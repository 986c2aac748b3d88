//! Z3, for every problem. It gets the same clauses as CaDiCaL, and a variable for each comparison of integers.

use super::{Backend, Halt, IntegerTerm, Integers, Kind, Lit, Stop};
use crate::encode::{Arithmetic, Int};
use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use z3::ast::{self, Bool};
use z3::{Context, Model, Params, SatResult};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const STACK_BYTES: usize = 256 << 20;

/// Z3's context belongs to a thread and stays interrupted, so the job gets a new thread, which this one watches.
pub(super) fn run_interruptibly<T: Send>(stop: Stop, job: impl FnOnce() -> T + Send) -> T {
    let watched = || {
        let context = Context::thread_local();
        let handle = context.handle();
        let (running, finished) = channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                while finished.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    if stop() {
                        handle.interrupt();
                    }
                }
            });
            let _running = running;
            job()
        })
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, watched);
        thread.expect("a thread can be started").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub(super) struct Z3 {
    solver: z3::Solver,
    /// Each variable and its negation.
    variables: Vec<[Bool; 2]>,
    integers: FxHashMap<usize, ast::Int>,
    effort: Option<u32>,
    /// Both are costly, so they are fetched when first read.
    model: OnceCell<Option<Model>>,
    core: OnceCell<FxHashSet<Bool>>,
}

impl Z3 {
    pub fn new(kind: Kind) -> Self {
        static CONFIGURE: std::sync::Once = std::sync::Once::new();
        CONFIGURE.call_once(|| z3::set_global_param("model.compact", "false"));
        // Without a logic Z3 sets up every tactic that it has, which takes longer than most of our queries.
        let logic = match kind {
            Kind::Cadical | Kind::Z3Finite => "QF_FD",
            Kind::Z3Linear => "QF_LIA",
            Kind::Z3Nonlinear => "QF_NIA",
        };
        let solver = z3::Solver::new_for_logic(logic).unwrap_or_default();
        let mut params = Params::new();
        // Ctrl-C belongs to the program.
        params.set_bool("ctrl_c", false);
        if kind == Kind::Z3Linear {
            // The older simplex is faster here, and copes with remainders by large constants.
            params.set_u32("arith.solver", 2);
        }
        solver.set_params(&params);
        Z3 {
            solver,
            variables: Vec::new(),
            integers: FxHashMap::default(),
            effort: None,
            model: OnceCell::new(),
            core: OnceCell::new(),
        }
    }

    fn known(&self, literal: Lit) -> Option<&Bool> {
        Some(&self.variables.get(literal.unsigned_abs() as usize)?[usize::from(literal < 0)])
    }

    fn literal(&mut self, literal: Lit) -> Bool {
        loop {
            if let Some(known) = self.known(literal) {
                return known.clone();
            }
            let variable = Bool::new_const(self.variables.len() as u32);
            self.variables.push([variable.clone(), variable.not()]);
        }
    }

    fn model(&self) -> Option<&Model> {
        self.model.get_or_init(|| self.solver.get_model()).as_ref()
    }
}

impl Backend for Z3 {
    fn add_clause(&mut self, clause: &[Lit]) {
        let literals: Vec<Bool> = clause.iter().map(|&literal| self.literal(literal)).collect();
        match literals.as_slice() {
            [] => self.solver.assert(Bool::from_bool(false)),
            [unit] => self.solver.assert(unit),
            _ => self.solver.assert(Bool::or(&literals)),
        }
    }

    fn solve(&mut self, assumptions: &[Lit], effort: Option<u32>) -> Result<bool, Halt> {
        if std::mem::replace(&mut self.effort, effort) != effort {
            let mut params = Params::new();
            // Not `rlimit` or `timeout`: they can strike while Z3 reads the assertions, and it then loses some.
            params.set_u32("max_conflicts", effort.unwrap_or(u32::MAX));
            self.solver.set_params(&params);
        }
        (self.model, self.core) = (OnceCell::new(), OnceCell::new());
        let assumptions: Vec<Bool> = assumptions.iter().map(|&literal| self.literal(literal)).collect();
        match self.solver.check_assumptions(&assumptions) {
            SatResult::Sat => Ok(true),
            SatResult::Unsat => Ok(false),
            SatResult::Unknown => match self.solver.get_reason_unknown().unwrap_or_default() {
                reason if reason.contains("conflicts") => Err(Halt::OutOfEffort),
                reason => Err(Halt::Failed(format!("Z3 gave up: {reason}"))),
            },
        }
    }

    fn value(&self, variable: Lit) -> bool {
        let value = || self.model()?.get_const_interp(self.known(variable)?)?.as_bool();
        value() == Some(true)
    }

    fn in_core(&self, assumption: Lit) -> bool {
        let core = self.core.get_or_init(|| self.solver.get_unsat_core().into_iter().collect());
        self.known(assumption).is_some_and(|assumption| core.contains(assumption))
    }

    fn integers(&mut self) -> Option<&mut dyn Integers> {
        Some(self)
    }
}

impl Integers for Z3 {
    fn define(&mut self, int: Int, term: IntegerTerm) {
        let translated = match term {
            IntegerTerm::Constant(value) => ast::Int::from_i64(value),
            IntegerTerm::Variable => ast::Int::fresh_const("n"),
            IntegerTerm::Select(condition, a, b) => {
                self.literal(condition).ite(&self.integers[&a.node()], &self.integers[&b.node()])
            }
            IntegerTerm::Arithmetic(op, a, b) => {
                let (a, b) = (&self.integers[&a.node()], &self.integers[&b.node()]);
                match op {
                    Arithmetic::Add => a + b,
                    Arithmetic::Sub => a - b,
                    Arithmetic::Mul => a * b,
                    Arithmetic::Div => a.div(b),
                    Arithmetic::Mod => a.modulo(b),
                }
            }
        };
        self.integers.insert(int.node(), translated);
    }

    fn compare(&mut self, variable: Lit, equality: bool, a: Int, b: Int) {
        let variable = self.literal(variable);
        let (a, b) = (&self.integers[&a.node()], &self.integers[&b.node()]);
        self.solver.assert(variable.iff(if equality { a.eq(b) } else { a.le(b) }));
    }

    fn value(&self, node: usize) -> Option<BigInt> {
        let value = self.model()?.eval(self.integers.get(&node)?, true)?;
        // A large number comes as SMT-LIB text: `12` or `(- 12)`.
        value.as_i64().map(BigInt::from).or_else(|| value.to_string().replace(['(', ')', ' ', '\n'], "").parse().ok())
    }
}
