//! When to encode the circuit, when to encode it again with wider shapes, and when to use it.
//!
//! The size of the search is unknown, so this is ski rental: pay for an encoding once the evaluator has spent about
//! as much on states that a new circuit could have taken. One worker encodes while the others go on.

use super::circuit::{Circuit, LANES, Sifter};
use super::combinations::Combinations;
use super::harvest::NATURAL_PREFIX;
use super::{Setting, Source};
use crate::encode::{self, Declined, Shapes, Stop};
use crate::problem::Sieve;
use crate::value::State;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// What a first encoding typically costs.
const FIRST_PRICE: Duration = Duration::from_millis(3);
/// A forced circuit samples for this long, so that it meets few states that do not fit.
const FORCED_SAMPLING: Duration = Duration::from_millis(30);
/// The most states kept for the next widening.
const MAX_SPECIMENS: usize = 4096;
const FIRST_GATE_BUDGET: usize = 2 << 20;
const MAX_GATE_BUDGET: usize = 32 << 20;
/// A guess at the time of one instruction, until a batch has been timed.
const INSTRUCTION_TIME: Duration = Duration::from_nanos(1);
/// The time spent on trying a circuit that does not pay, and on auditing one that does, is one part in this many.
const ASIDE: u32 = 32;

/// Time spent, and the number of states that it was spent on.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub time: Duration,
    pub count: usize,
}

impl Cost {
    pub fn add(&mut self, more: Cost) {
        self.time += more.time;
        self.count += more.count;
    }

    /// How many states fit in `time`.
    fn states_in(self, time: Duration) -> usize {
        (time.div_duration_f64(self.time) * self.count as f64) as usize
    }
}

/// What a worker tells of a job.
#[derive(Default)]
pub struct Report {
    /// That of the advice that was followed.
    pub edition: usize,
    /// The number of states that looked new.
    pub found: usize,
    /// Time spent on listing initial states.
    pub seeding: Duration,
    /// The states that the evaluator expanded, the circuit not being asked.
    pub evaluated: Cost,
    /// The states that the circuit expanded, and the time of their batch.
    pub vouched: Cost,
    /// The states that the circuit referred to the evaluator, although nothing fails in them.
    pub referred: Cost,
    pub auditing: Duration,
    pub specimens: Option<Vec<State>>,
}

#[derive(Default)]
struct Totals {
    evaluated: Cost,
    vouched: Cost,
    referred: Cost,
    auditing: Duration,
}

impl Totals {
    fn add(&mut self, report: &Report) {
        self.evaluated.add(report.evaluated);
        self.vouched.add(report.vouched);
        self.referred.add(report.referred);
        self.auditing += report.auditing;
    }

    fn evaluator(&self) -> Cost {
        Cost { time: self.evaluated.time + self.referred.time, count: self.evaluated.count + self.referred.count }
    }
}

#[derive(Default)]
struct Plan {
    circuit: Option<Arc<Circuit>>,
    /// How many circuits there have been.
    edition: usize,
    found: usize,
    is_encoding: bool,
    /// Whether the shapes have grown since the circuit was made.
    is_outgrown: bool,
    specimens: Vec<State>,
    /// The evaluator's time on states that a new circuit might have taken.
    lost: Duration,
    price: Duration,
    gate_budget: usize,
    total: Totals,
    /// Since the circuit was made.
    recent: Totals,
    /// The least is what the gates cost; it also ignores the times when the machine was busy.
    fastest_batch: Duration,
    declined: Option<Declined>,
    is_distrusted: bool,
}

/// How to expand the next job.
pub struct Advice {
    pub circuit: Option<Arc<Circuit>>,
    pub edition: usize,
    /// What a new circuit would cost.
    pub price: Duration,
    /// The evaluator is faster for fewer states than this.
    pub break_even: usize,
    pub wants_specimens: bool,
    pub wants_audit: bool,
}

/// How the circuit fared.
pub struct Summary {
    /// Whether it expanded any state, and more than the evaluator.
    pub did_any: bool,
    pub did_most: bool,
    /// Why a forced circuit could not do the work.
    pub declined: Option<Declined>,
    pub is_distrusted: bool,
}

pub struct Planner<'a> {
    setting: &'a Setting<'a>,
    plan: Mutex<Plan>,
    shapes: Mutex<Option<Shapes>>,
    sifting: OnceLock<(Arc<Circuit>, Combinations)>,
}

impl<'a> Planner<'a> {
    pub fn new(setting: &'a Setting<'a>) -> Self {
        let is_forced = setting.source == Source::Circuit;
        let plan = Plan {
            is_outgrown: true,
            price: if is_forced { Duration::ZERO } else { FIRST_PRICE },
            gate_budget: if is_forced { MAX_GATE_BUDGET } else { FIRST_GATE_BUDGET },
            ..Plan::default()
        };
        Planner { setting, plan: Mutex::new(plan), shapes: Mutex::default(), sifting: OnceLock::new() }
    }

    pub fn is_forced(&self) -> bool {
        self.setting.source == Source::Circuit
    }

    pub fn advice(&self) -> Advice {
        let plan = self.plan.lock();
        let Totals { evaluated, vouched, referred, auditing } = plan.recent;
        let break_even = plan.total.evaluator().states_in(2 * plan.fastest_batch) + 1;
        let pays = break_even < 2 * LANES && 8 * (vouched.count + LANES) > referred.count;
        // One that does not pay is still tried now and then, since later states may suit it better.
        let is_tried = ASIDE * vouched.time < evaluated.time && break_even < 4 * LANES;
        Advice {
            circuit: plan.circuit.clone().filter(|_| pays || is_tried || self.is_forced()),
            edition: plan.edition,
            price: plan.price,
            break_even: break_even.min(LANES),
            wants_specimens: self.setting.source != Source::Evaluator && plan.specimens.len() < MAX_SPECIMENS,
            wants_audit: ASIDE * auditing <= vouched.time,
        }
    }

    /// Returns the current edition.
    pub fn report(&self, report: Report) -> usize {
        let mut plan = self.plan.lock();
        plan.total.add(&report);
        plan.found += report.found;
        if report.edition != plan.edition {
            return plan.edition;
        }
        plan.recent.add(&report);
        plan.lost += report.referred.time;
        if plan.circuit.is_none() {
            plan.lost += report.evaluated.time + report.seeding;
        }
        if report.vouched.count > 0 {
            let is_first = plan.recent.vouched.count == report.vouched.count;
            plan.fastest_batch = report.vouched.time.min(if is_first { 4 } else { 1 } * plan.fastest_batch);
        }
        if plan.specimens.len() < MAX_SPECIMENS {
            plan.specimens.extend(report.specimens.into_iter().flatten());
        }
        plan.edition
    }

    /// The circuit and the evaluator disagree, so nothing that the circuit vouched for can be believed.
    pub fn distrust(&self) {
        self.plan.lock().is_distrusted = true;
        self.setting.control.stop("the circuit and the evaluator disagree");
    }

    /// Encodes a new circuit, if it is time to.
    /// Returns the current edition.
    pub fn encode_if_due(&self, is_over: Stop) -> usize {
        let mut plan = self.plan.lock();
        let has_use = self.is_forced() || plan.edition > 0 || plan.found > NATURAL_PREFIX as usize;
        let is_due = has_use && plan.lost >= plan.price && !plan.specimens.is_empty();
        if !is_due || std::mem::replace(&mut plan.is_encoding, true) {
            return plan.edition;
        }
        let specimens = std::mem::take(&mut plan.specimens);
        let (old, gate_budget, is_outgrown) = (plan.circuit.clone(), plan.gate_budget, plan.is_outgrown);
        // Sampling ahead saves later encodings, so it is worth about as much as one.
        let sampling = if self.is_forced() { FORCED_SAMPLING } else { plan.price.max(FIRST_PRICE) / 2 };
        let effort = if self.is_forced() { MAX_SPECIMENS } else { plan.total.evaluator().states_in(sampling).max(16) };
        // A lone worker must get back to the search some time.
        let patience = (self.setting.workers == 1 && !self.is_forced()).then(|| 64 * plan.lost);
        drop(plan);

        let (problem, mut shapes) = (self.setting.problem, self.shapes.lock());
        let shapes = shapes.get_or_insert_with(|| Shapes::new(problem));
        let start = Instant::now();
        let misfits = specimens.into_iter().filter(|state| !old.as_ref().is_some_and(|circuit| circuit.fits(state)));
        let novel: Vec<State> = misfits.take_while(|_| !is_over()).filter(|state| shapes.observe(state)).collect();
        // States that fit, and were referred all the same, may have met a bound.
        let is_bounded = novel.is_empty() && old.is_some_and(|circuit| circuit.gaps.iter().any(|gap| gap.is_bound));
        let result = (is_outgrown || !novel.is_empty() || (is_bounded && shapes.reach_further())).then(|| {
            let deadline = Instant::now() + 2 * sampling;
            encode::sample(problem, shapes, &novel, effort, usize::MAX, &|| is_over() || Instant::now() > deadline);
            let start = Instant::now();
            let stop = || is_over() || patience.is_some_and(|patience| start.elapsed() > patience);
            (Circuit::new(self.setting, shapes, None, gate_budget, &stop), start.elapsed())
        });
        if !is_over() {
            self.install(result, start.elapsed());
        }
        self.plan.lock().edition
    }

    /// Makes the first circuit, such that it can also sift the initial states.
    pub fn encode_for_sifting(&self, sieve: &Sieve, combinations: Combinations, is_over: Stop) -> Option<Sifter<'_>> {
        let (start, mut shapes) = (Instant::now(), Shapes::new(self.setting.problem));
        combinations.specimens().for_each(|state| _ = shapes.observe(state));
        let circuit = Circuit::new(self.setting, &shapes, Some(sieve), FIRST_GATE_BUDGET, is_over).ok()?;
        *self.shapes.lock() = Some(shapes);
        self.install(Some((Ok(circuit), start.elapsed())), start.elapsed());
        self.sifting.set((self.plan.lock().circuit.clone()?, combinations)).ok()?;
        self.sifter()
    }

    /// One that starts at the first candidate, if the initial states are sifted.
    pub fn sifter(&self) -> Option<Sifter<'_>> {
        self.sifting.get().and_then(|(circuit, combinations)| Sifter::new(circuit, combinations))
    }

    /// `result` has the time of the encoding itself. It is `None` if wider shapes would not have helped.
    fn install(&self, result: Option<(Result<Circuit, Declined>, Duration)>, spent: Duration) {
        let mut plan = self.plan.lock();
        (plan.is_encoding, plan.is_outgrown, plan.lost) = (false, matches!(result, Some((Err(_), _))), Duration::ZERO);
        match result {
            Some((Ok(circuit), time)) => {
                plan.edition += 1;
                plan.fastest_batch = INSTRUCTION_TIME * circuit.instruction_count() as u32;
                (plan.circuit, plan.recent) = (Some(Arc::new(circuit)), Totals::default());
                // Forced, it widens almost at once, so that the circuit does nearly all the work.
                plan.price = if self.is_forced() { spent / 16 } else { time };
            }
            Some((Err(declined), _)) if self.is_forced() => {
                self.setting.control.stop(declined.reason.clone());
                plan.declined = Some(declined);
            }
            Some((Err(_), _)) => {
                plan.price = 4 * plan.price.max(spent);
                plan.gate_budget = (4 * plan.gate_budget).min(MAX_GATE_BUDGET);
            }
            None => plan.price = (2 * plan.price).max(spent),
        }
    }

    pub fn summary(&self) -> Summary {
        let is_forced = self.is_forced();
        let Plan { circuit, total, declined, is_distrusted, .. } = std::mem::take(&mut *self.plan.lock());
        let did_most = total.vouched.count > total.evaluator().count;
        let is_thwarted = is_forced && total.referred.count > total.vouched.count;
        let gap = circuit.filter(|_| is_thwarted).and_then(|circuit| circuit.gaps.first().cloned());
        let (did_any, did_most) = (total.vouched.count > 0, did_most || is_forced);
        Summary { did_any, did_most, declined: declined.or(gap), is_distrusted }
    }
}
