//! The transition system that the circuit and the solvers run.

use super::encoder::{Encoder, Lessons, Limits};
use super::layout::Wiring;
use super::symbolic::{Sym, Syms};
use super::translate::Mode;
use super::{Bit, Declined, Fact, Int, Layout, Leaf, Shapes, Stop, Target, Terms, Valuation};
use crate::model::{DefId, ExprId};
use crate::problem::Problem;
use crate::value::{State, Value};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

pub struct Request<'a> {
    pub target: Target,
    pub state_predicates: &'a [ExprId],
    pub step_predicates: &'a [ExprId],
    pub view: Option<ExprId>,
    /// Whether `Print` is only its value. Otherwise it is trouble, so that the evaluator prints.
    pub skips_printing: bool,
    pub gate_budget: usize,
    pub stop: Stop<'a>,
}

pub struct System {
    pub terms: Terms,
    pub layout: Layout,
    /// Over `Current`. Any state that a solver is free to choose must satisfy it; packed states and successors do.
    pub well_formed: Bit,
    /// It reads no `Current` leaf, and writes every slot. Empty for a circuit.
    pub init: Relation,
    pub next: Relation,
    /// Over `Current`, in the order of the request.
    pub state_predicates: Vec<Predicate>,
    /// Over `Current` and `Next`.
    pub step_predicates: Vec<Predicate>,
    pub view: Option<View>,
    /// The constructs that raise trouble because they cannot be expressed.
    pub gaps: Vec<Declined>,
}

/// Where `trouble` holds, evaluation may fail or meet a gap, and the other bits mean nothing: ask the evaluator.
#[derive(Default)]
pub struct Relation {
    pub actions: Vec<Action>,
    pub trouble: Bit,
}

/// See [`Relation`] for `trouble`.
#[derive(Clone, Copy, Debug)]
pub struct Predicate {
    pub holds: Bit,
    pub trouble: Bit,
}

/// Predicates that are evaluated from left to right, up to the first that is false.
pub fn conjunction(terms: &mut Terms, predicates: &[Predicate]) -> Predicate {
    let (mut holds, mut trouble) = (Bit::TRUE, Bit::FALSE);
    for predicate in predicates {
        let reached = terms.and(holds, predicate.trouble);
        trouble = terms.or(trouble, reached);
        holds = terms.and(holds, predicate.holds);
    }
    Predicate { holds, trouble }
}

/// The fingerprint of the view's value is the XOR of the keys of the facts that hold.
pub struct View {
    pub facts: Vec<(Fact, Bit)>,
    pub trouble: Bit,
}

pub struct Action {
    /// Over `Current` and `Input`. A state's successors are those of the actions whose guard holds.
    pub guard: Bit,
    /// The guard holds, but the successor does not fit the layout, so the writes mean nothing.
    pub overflow: Bit,
    /// Ascending by slot. The other slots keep their values.
    pub writes: Vec<(u32, Bit)>,
    pub int_writes: Vec<(u32, Int)>,
    /// Whether it may read inputs.
    pub has_inputs: bool,
    /// The last operator called on the way down from the next-state action through `\/` and `\E`.
    pub def: Option<DefId>,
    values: Vec<Sym>,
    chosen: Vec<Sym>,
    syms: Arc<OnceLock<Syms>>,
}

impl Action {
    /// Right even if it overflows.
    pub fn successor(&self, valuation: &Valuation) -> State {
        self.decode(&self.values, valuation).into()
    }

    /// What the inputs chose.
    pub fn witnesses(&self, valuation: &Valuation) -> Vec<Value> {
        self.decode(&self.chosen, valuation)
    }

    fn decode(&self, values: &[Sym], valuation: &Valuation) -> Vec<Value> {
        self.syms.get().map_or_else(Vec::new, |syms| syms.decode_all(values, valuation))
    }
}

pub fn encode(problem: &Problem, shapes: &Shapes, request: &Request) -> Result<System, Declined> {
    let behavior = problem.behavior.as_ref().ok_or_else(Declined::no_behavior)?;
    let limits = Limits {
        target: request.target,
        skips_printing: request.skips_printing,
        reach: shapes.reach,
        widest_word: shapes.widest_word,
        gate_budget: request.gate_budget,
        stop: request.stop,
    };
    let lessons = Lessons { unbounded: shapes.unbounded && request.target == Target::Solver, ..Lessons::default() };
    let shapes = shapes.generalized();
    let syms = Arc::new(OnceLock::new());
    let (system, encoder) = Encoder::run(&problem.program, limits, lessons, |encoder| {
        let layout = Layout::plan(&shapes, &limits, &mut encoder.lessons.unbounded);
        let wiring = encoder.wire(&layout, Leaf::Current);
        let following = (!request.step_predicates.is_empty()).then(|| encoder.wire(&layout, Leaf::Next));
        let current = encoder.frame(&wiring.variables);
        let next = following.map_or(Sym::UNDEFINED, |following| encoder.frame(&following.variables));
        let relation = |encoder: &mut Encoder, action, mode| encoder.relation(action, mode, &layout, &wiring, &syms);
        let (well_formed, init) = match request.target {
            Target::Circuit => (Bit::TRUE, Relation::default()),
            Target::Solver => (encoder.well_formed(&layout, &wiring), relation(encoder, behavior.init, Mode::Init)),
        };
        let steps = encoder.in_frames(current, Sym::UNDEFINED, |encoder| relation(encoder, behavior.next, Mode::Next));
        encoder.in_frames(current, next, |encoder| System {
            well_formed,
            init,
            next: steps,
            state_predicates: encoder.predicates(request.state_predicates.iter().copied()),
            step_predicates: encoder.predicates(request.step_predicates.iter().copied()),
            view: request.view.map(|view| encoder.view(view)),
            terms: Terms::default(),
            layout,
            gaps: Vec::new(),
        })
    })?;
    syms.get_or_init(|| encoder.syms);
    Ok(System { terms: encoder.terms, gaps: encoder.gaps, ..system })
}

impl Encoder<'_> {
    pub(super) fn predicates(&mut self, exprs: impl Iterator<Item = ExprId>) -> Vec<Predicate> {
        exprs
            .map(|expr| self.isolated(|this| this.holds(expr)))
            .map(|(holds, trouble)| Predicate { holds, trouble })
            .collect()
    }

    fn relation(
        &mut self,
        action: ExprId,
        mode: Mode,
        layout: &Layout,
        wiring: &Wiring,
        syms: &Arc<OnceLock<Syms>>,
    ) -> Relation {
        let (branches, trouble) = self.isolated(|this| this.branches(action, mode));
        let mut stored = FxHashMap::default();
        let actions = branches.into_iter().map(|branch| {
            let values = branch.values[..self.program.state_width].to_vec();
            let (mut writes, mut int_writes, mut misfit) = (Vec::new(), Vec::new(), Bit::FALSE);
            for (variable, &value) in values.iter().enumerate() {
                // The only trouble in storing a value is in the parts of it that are not live.
                let store = || self.isolated(|this| this.store(layout, wiring, variable, value, mode == Mode::Next)).0;
                let changes = stored.entry((variable, value)).or_insert_with(store);
                writes.extend_from_slice(&changes.bits);
                int_writes.extend_from_slice(&changes.ints);
                misfit = self.terms.or(misfit, changes.misfit);
            }
            Action {
                guard: branch.guard,
                overflow: self.terms.and(branch.guard, misfit),
                writes,
                int_writes,
                has_inputs: branch.has_inputs,
                def: branch.def,
                values,
                chosen: branch.chosen,
                syms: syms.clone(),
            }
        });
        Relation { actions: actions.collect(), trouble }
    }
}
