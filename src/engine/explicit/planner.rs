//! When to encode the circuit, when to encode it again with wider shapes, and when to use it.
//!
//! The size of the search is unknown, so this is ski rental: pay for an encoding once the evaluator has spent about
//! as much on states that a new circuit could have taken. One worker encodes while the others go on.

use super::circuit::{Circuit, LANES};
use super::{Setting, Source};
use crate::encode::{self, Declined, Shapes};
use crate::value::State;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The price of the first encoding is not known yet. Most models that end sooner than this would not repay it.
const FIRST_PRICE: Duration = Duration::from_millis(8);
/// The most states kept for the next widening.
const MAX_SPECIMENS: usize = 10_000;
/// How many states to sample ahead of the search, for each encoding.
const SAMPLING_EFFORT: usize = 2_000;
const FIRST_GATE_BUDGET: usize = 2 << 20;
const MAX_GATE_BUDGET: usize = 32 << 20;
/// A guess at the time of one instruction, until a batch has been timed.
const INSTRUCTION_TIME: Duration = Duration::from_nanos(1);

/// Time spent, and the number of things that it was spent on.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub time: Duration,
    pub count: usize,
}

impl Cost {
    fn add(&mut self, more: Cost) {
        self.time += more.time;
        self.count += more.count;
    }

    fn each(self) -> f64 {
        self.time.as_secs_f64() / self.count.max(1) as f64
    }
}

/// What a worker tells of a job.
#[derive(Default)]
pub struct Report {
    /// Time spent on listing initial states.
    pub seeding: Duration,
    /// The states that the evaluator expanded.
    pub evaluated: Cost,
    /// The batch, without the work that it referred to the evaluator, if the circuit ran.
    pub batch: Cost,
    /// The states that the circuit expanded.
    pub vouched: usize,
    /// The states that the circuit referred to the evaluator, although nothing fails in them.
    pub referred: usize,
    pub specimens: Option<Vec<State>>,
}

#[derive(Default)]
struct Plan {
    circuit: Option<Arc<Circuit>>,
    is_encoding: bool,
    /// Whether the shapes have grown since the circuit was made.
    is_outgrown: bool,
    specimens: Vec<State>,
    /// The evaluator's time on states that a new circuit might have taken.
    lost: Duration,
    price: Duration,
    gate_budget: usize,
    evaluated: Cost,
    batches: Cost,
    vouched: usize,
    referred: usize,
    declined: Option<Declined>,
}

/// How to expand the next job.
pub struct Advice {
    pub circuit: Option<Arc<Circuit>>,
    /// A batch costs as much as the evaluator takes for this many states.
    pub break_even: usize,
    pub wants_specimens: bool,
}

pub struct Planner<'a> {
    setting: &'a Setting<'a>,
    source: Source,
    plan: Mutex<Plan>,
    shapes: Mutex<Option<Shapes>>,
}

/// How the circuit fared.
pub struct Summary {
    /// Whether it expanded more states than the evaluator.
    pub did_most: bool,
    /// Why it could not do the work, if it could not.
    pub declined: Option<Declined>,
}

impl<'a> Planner<'a> {
    pub fn new(setting: &'a Setting<'a>) -> Self {
        let source = if setting.options.observer.is_some() { Source::Evaluator } else { setting.options.source };
        let is_forced = source == Source::Circuit;
        let plan = Plan {
            is_outgrown: true,
            price: if is_forced { Duration::ZERO } else { FIRST_PRICE },
            gate_budget: if is_forced { MAX_GATE_BUDGET } else { FIRST_GATE_BUDGET },
            ..Plan::default()
        };
        Planner { setting, source, plan: Mutex::new(plan), shapes: Mutex::default() }
    }

    pub fn is_forced(&self) -> bool {
        self.source == Source::Circuit
    }

    pub fn advice(&self) -> Advice {
        let plan = self.plan.lock();
        // A circuit that measured slow, perhaps on a busy machine, is tried again now and then.
        let is_on_trial = plan.batches.count > 0 && 16 * plan.batches.time < plan.evaluated.time;
        let batch_time = match &plan.circuit {
            Some(circuit) if plan.batches.count == 0 => {
                INSTRUCTION_TIME.as_secs_f64() * circuit.instruction_count() as f64
            }
            _ => plan.batches.each(),
        };
        let break_even = (batch_time / plan.evaluated.each()) as usize;
        let break_even = match self.is_forced() {
            true => 0,
            false if is_on_trial => break_even.min(LANES),
            false => break_even,
        };
        Advice {
            circuit: plan.circuit.clone().filter(|_| break_even <= LANES),
            break_even,
            wants_specimens: self.source != Source::Evaluator && plan.specimens.len() < MAX_SPECIMENS,
        }
    }

    pub fn report(&self, report: Report) {
        let mut plan = self.plan.lock();
        if plan.circuit.is_none() || report.referred > 0 {
            plan.lost += report.evaluated.time + report.seeding;
        }
        if report.evaluated.count > 0 {
            plan.evaluated.add(report.evaluated);
        }
        plan.batches.add(report.batch);
        plan.vouched += report.vouched;
        plan.referred += report.referred;
        plan.specimens.extend(report.specimens.into_iter().flatten());
    }

    /// Encodes a new circuit, if it is time to.
    pub fn encode_if_due(&self, is_over: &(dyn Fn() -> bool + Sync)) {
        let mut plan = self.plan.lock();
        if plan.lost < plan.price || plan.specimens.is_empty() || std::mem::replace(&mut plan.is_encoding, true) {
            return;
        }
        let (specimens, gate_budget, is_outgrown) =
            (std::mem::take(&mut plan.specimens), plan.gate_budget, plan.is_outgrown);
        // A lone worker must get back to the search some time.
        let patience = (self.setting.workers == 1 && !self.is_forced()).then(|| 64 * plan.lost);
        drop(plan);

        let (problem, start) = (self.setting.problem, Instant::now());
        let stop = || is_over() || patience.is_some_and(|patience| start.elapsed() > patience);
        let mut shapes = self.shapes.lock();
        let shapes = shapes.get_or_insert_with(|| Shapes::new(problem));
        let novel: Vec<State> = specimens.into_iter().filter(|state| shapes.observe(state)).collect();
        let result = (is_outgrown || !novel.is_empty()).then(|| {
            encode::sample(problem, shapes, &novel, SAMPLING_EFFORT, usize::MAX, &stop);
            Circuit::new(self.setting, shapes, gate_budget, &stop)
        });

        let mut plan = self.plan.lock();
        (plan.is_encoding, plan.is_outgrown, plan.lost) = (false, matches!(result, Some(Err(_))), Duration::ZERO);
        match result {
            Some(Ok(circuit)) => {
                (plan.circuit, plan.batches) = (Some(Arc::new(circuit)), Cost::default());
                // Forced, it widens almost at once, so that the circuit does nearly all the work.
                plan.price = start.elapsed() / if self.is_forced() { 16 } else { 1 };
            }
            Some(Err(declined)) if self.is_forced() && !is_over() => {
                self.setting.control.stop(declined.reason.clone());
                plan.declined = Some(declined);
            }
            Some(Err(_)) => {
                plan.price = 4 * plan.price.max(start.elapsed());
                plan.gate_budget = (4 * gate_budget).min(MAX_GATE_BUDGET);
            }
            // Wider shapes would not have helped.
            None => plan.price = 2 * plan.price.max(start.elapsed()),
        }
    }

    pub fn summary(self) -> Summary {
        let is_forced = self.is_forced();
        let plan = self.plan.into_inner();
        let gap = plan
            .circuit
            .filter(|_| is_forced && plan.referred > plan.vouched)
            .and_then(|circuit| circuit.gaps.first().cloned());
        Summary { did_most: is_forced || plan.vouched > plan.evaluated.count, declined: plan.declined.or(gap) }
    }
}
