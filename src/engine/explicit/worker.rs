//! The loop of one worker.

use super::circuit::{Circuit, LANES, Referral, Runner};
use super::combinations::Combinations;
use super::evaluated::{Evaluated, Work};
use super::frontier::Parent;
use super::harvest::{CandidateIndex, Harvest, NATURAL_PREFIX};
use super::planner::{Advice, Cost, Planner, Report};
use super::schedule::{Assignment, Schedule};
use super::{Setting, Source};
use crate::outcome::Question;
use crate::threshold::threshold;
use crate::value::mix;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// The initial states are entered in runs of this many.
const SEED_RUN: u64 = threshold(1024, 4);
/// After this many runs, the first is checked: the rest may be too many to list, and a failure makes them needless.
const PATIENT_RUNS: usize = 512;
/// How many of each run are shown to the encoder.
const SEED_SPECIMENS: usize = 16;
/// The least work that is worth waking another worker for. A job takes up to ten times as long.
const GRAIN: Duration = Duration::from_micros(100);

pub struct Worker<'a> {
    setting: &'a Setting<'a>,
    schedule: &'a Schedule<'a>,
    planner: &'a Planner<'a>,
    evaluated: Evaluated<'a>,
    runner: Runner,
    index: CandidateIndex,
    /// How many states the evaluator last expanded in `GRAIN`.
    grain: usize,
}

impl<'a> Worker<'a> {
    pub fn new(setting: &'a Setting<'a>, schedule: &'a Schedule<'a>, planner: &'a Planner<'a>) -> Self {
        let (runner, index) = Default::default();
        Worker { setting, schedule, planner, evaluated: Evaluated::new(setting), runner, index, grain: 1 }
    }

    pub fn seed(&self) {
        let (harvest, index) = Default::default();
        let mut work = Work { harvest, index, seen: self.schedule.snapshot(), is_last_level: false, specimens: None };
        let mut start = Instant::now();
        let mut runs = 0;
        let mut proceed = |work: &mut Work| {
            if work.harvest.generated + work.harvest.failures.len() as u64 >= SEED_RUN {
                self.hand_over(work, std::mem::replace(&mut start, Instant::now()), false);
                runs += 1;
                if runs == PATIENT_RUNS && self.first_states_fail() {
                    return ControlFlow::Break(());
                }
            }
            if self.schedule.is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        if self.sift(&mut work, &mut proceed).is_none() {
            self.evaluated.seed(&mut work, &mut proceed);
        }
        self.hand_over(&mut work, start, true);
    }

    /// Finds the initial states with the circuit, if there are many candidates and it can.
    fn sift(&self, work: &mut Work, proceed: &mut dyn FnMut(&mut Work) -> ControlFlow<()>) -> Option<()> {
        let Setting { problem, behavior, source, control, .. } = self.setting;
        let sieve = behavior.sieve.as_ref().filter(|_| *source != Source::Evaluator && problem.view.is_none())?;
        let combinations = Combinations::of(sieve, &control.evaluator(&problem.program))?;
        let mut sifter = self.planner.encode_for_sifting(sieve, combinations, &|| self.schedule.is_over())?;
        while !sifter.is_done && proceed(work).is_continue() {
            sifter.sift(work).iter().for_each(|(rank, candidate)| self.evaluated.judge(work, candidate, *rank));
        }
        Some(())
    }

    /// Whether the search is sure to end with a violation in the first run of initial states.
    fn first_states_fail(&self) -> bool {
        let job = self.schedule.peek().filter(|_| !self.setting.options.keep_going);
        job.is_some_and(|job| job.parents().into_iter().any(|parent| self.evaluated.fails_initially(parent)))
    }

    fn hand_over(&self, work: &mut Work, start: Instant, is_last: bool) {
        let states = &work.harvest.store.values;
        let spread = states.iter().step_by(states.len() / SEED_SPECIMENS + 1).cloned();
        let specimens = self.planner.advice().wants_specimens.then(|| spread.collect());
        self.planner.report(Report { seeding: start.elapsed(), found: states.len(), specimens, ..Report::default() });
        work.harvest.finish();
        self.schedule.seed(std::mem::take(&mut work.harvest), is_last);
        work.index.reset(if is_last { 0 } else { SEED_RUN as usize });
        work.seen = self.schedule.snapshot();
    }

    pub fn run(&mut self) {
        while !self.schedule.is_over() {
            self.planner.encode_if_due(&|| self.schedule.is_over());
            let advice = self.planner.advice();
            let size = match advice.circuit {
                Some(_) => LANES..=LANES,
                None if self.planner.is_forced() => 0..=0,
                None => self.grain..=LANES.min(10 * self.grain),
            };
            if let Some(assignment) = self.schedule.take(size) {
                let harvest = self.expand(&assignment, advice);
                self.schedule.deliver(assignment.ticket, harvest);
            }
        }
    }

    fn expand(&mut self, assignment: &Assignment, advice: Advice) -> Harvest {
        let job = &assignment.job;
        let parents = job.parents();
        let is_due = self.planner.is_forced() || (job.first >= NATURAL_PREFIX && parents.len() >= advice.break_even);
        let wants_specimens = advice.wants_specimens && (is_due || advice.circuit.is_none());
        let mut work = Work {
            harvest: Harvest { first: job.first, parent_count: parents.len(), level: job.level, ..Harvest::default() },
            index: std::mem::take(&mut self.index),
            seen: assignment.seen.clone(),
            is_last_level: assignment.is_last_level,
            specimens: wants_specimens.then(Vec::new),
        };
        let report = match advice.circuit.as_ref().filter(|_| is_due) {
            Some(circuit) => self.run_circuit(circuit, &mut work, &parents, &assignment.answered, &advice),
            None => Some(self.evaluate(&mut work, &parents)),
        };
        let Some(report) = report else { return self.expand(assignment, self.planner.advice()) };
        work.harvest.finish();
        self.planner.report(Report {
            edition: advice.edition,
            found: work.harvest.kept.len(),
            specimens: work.specimens,
            ..report
        });
        self.index = work.index;
        work.harvest
    }

    fn evaluate(&mut self, work: &mut Work, parents: &[Parent]) -> Report {
        let start = Instant::now();
        work.index.reset(2 * parents.len());
        for (place, &parent) in (0..).zip(parents).take_while(|_| !self.schedule.is_over()) {
            self.evaluated.expand(work, place, parent);
        }
        let evaluated = Cost { time: start.elapsed(), count: parents.len() };
        self.grain = ((GRAIN.div_duration_f64(evaluated.time) * parents.len() as f64) as usize).clamp(1, LANES);
        Report { evaluated, ..Report::default() }
    }

    /// `None` if the job should start again, on a wider circuit.
    fn run_circuit(
        &mut self,
        circuit: &Circuit,
        work: &mut Work,
        parents: &[Parent],
        answered: &[Question],
        advice: &Advice,
    ) -> Option<Report> {
        let start = Instant::now();
        let referrals = self.runner.expand(circuit, work, parents, answered);
        let batch = start.elapsed();
        let referred = self.refer(work, parents, &referrals, advice, batch)?;
        let start = Instant::now();
        let place = (mix(work.harvest.first.into()) % parents.len() as u64) as u32;
        if advice.wants_audit && !work.is_last_level && referrals.iter().all(|referral| referral.place != place) {
            self.audit(parents[place as usize], place, answered);
        }
        let vouched = Cost { time: batch, count: parents.len() - referred };
        Some(Report { vouched, auditing: start.elapsed(), ..Report::default() })
    }

    /// Has the evaluator finish the job. Returns how many states it expanded although nothing fails in them, or `None`
    /// if it is quicker to run another `batch` on a wider circuit.
    fn refer(
        &self,
        work: &mut Work,
        parents: &[Parent],
        referrals: &[Referral],
        advice: &Advice,
        batch: Duration,
    ) -> Option<usize> {
        let mut referred = Cost::default();
        for (done, referral) in (1..).zip(referrals).take_while(|_| !self.schedule.is_over()) {
            let (start, parent, failures) =
                (Instant::now(), parents[referral.place as usize], work.harvest.failures.len());
            if referral.is_whole {
                self.evaluated.expand(work, referral.place, parent);
            } else {
                self.evaluated.answer(work, referral.place, parent, &referral.questions);
            }
            let has_failed = work.harvest.failures.len() > failures;
            if referral.must_fail && !has_failed {
                self.planner.distrust();
            }
            if has_failed || !referral.is_whole {
                continue;
            }
            let cost = Cost { time: start.elapsed(), count: 1 };
            referred.add(cost);
            let specimens = work.specimens.as_mut().map(std::mem::take);
            let mut edition =
                self.planner.report(Report { edition: advice.edition, referred: cost, specimens, ..Report::default() });
            let still_to_come = referred.time / referred.count as u32 * (referrals.len() - done) as u32;
            if still_to_come > advice.price && edition == advice.edition {
                edition = self.planner.encode_if_due(&|| self.schedule.is_over());
            }
            if still_to_come > batch && edition != advice.edition {
                return None;
            }
        }
        Some(referred.count)
    }

    /// A fault in the encoder could hide a violation, so a sample of the circuit's work is done over.
    fn audit(&self, parent: Parent, place: u32, answered: &[Question]) {
        let invariants = (0..self.setting.problem.invariants.len()).map(Question::Invariant);
        let faultless: Vec<Question> = invariants.filter(|question| !answered.contains(question)).collect();
        if !self.evaluated.confirms(parent, self.runner.successor_prints(place), &faultless) {
            self.planner.distrust();
        }
    }
}

/// The others must not wait for a worker that has panicked.
impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.schedule.end();
    }
}
