//! The loop of one worker.

use super::circuit::{Circuit, LANES, Runner, Sifter};
use super::combinations::Combinations;
use super::evaluated::{Evaluated, Work};
use super::frontier::Parent;
use super::harvest::{CandidateIndex, Harvest, NATURAL_PREFIX};
use super::planner::{Advice, Cost, Planner, Report};
use super::schedule::{Assignment, Schedule};
use super::{Setting, Source};
use crate::outcome::Question;
use crate::value::mix;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// The initial states are entered in runs of this many.
const SEED_RUN: u64 = 1024;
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
        let mut proceed = |work: &mut Work| {
            if work.harvest.generated + work.harvest.failures.len() as u64 >= SEED_RUN {
                self.hand_over(work, std::mem::replace(&mut start, Instant::now()), false);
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
        let circuit = self.planner.encode_for_sifting(sieve, &combinations, &|| self.schedule.is_over())?;
        let mut sifter = Sifter::new(&circuit, &combinations)?;
        while !sifter.is_done && proceed(work).is_continue() {
            sifter.sift(work).iter().for_each(|(rank, candidate)| self.evaluated.judge(work, candidate, *rank));
        }
        Some(())
    }

    fn hand_over(&self, work: &mut Work, start: Instant, is_last: bool) {
        let states = &work.harvest.store.values;
        let spread = states.iter().step_by(states.len() / SEED_SPECIMENS + 1).cloned();
        let specimens = self.planner.advice().wants_specimens.then(|| spread.collect());
        self.planner.report(Report { seeding: start.elapsed(), specimens, ..Report::default() });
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
                let ticket = assignment.ticket;
                let harvest = self.expand(assignment, advice);
                self.schedule.deliver(ticket, harvest);
            }
        }
    }

    fn expand(&mut self, assignment: Assignment, advice: Advice) -> Harvest {
        let Assignment { job, seen, is_last_level, answered, .. } = assignment;
        let parents = job.parents();
        let is_due = self.planner.is_forced() || (job.first >= NATURAL_PREFIX && parents.len() >= advice.break_even);
        let wants_specimens = advice.wants_specimens && (is_due || advice.circuit.is_none());
        let mut work = Work {
            harvest: Harvest { first: job.first, parent_count: parents.len(), level: job.level, ..Harvest::default() },
            index: std::mem::take(&mut self.index),
            seen,
            is_last_level,
            specimens: wants_specimens.then(Vec::new),
        };
        let report = match advice.circuit.filter(|_| is_due) {
            Some(circuit) => self.run_circuit(&circuit, &mut work, &parents, &answered, advice.wants_audit),
            None => self.evaluate(&mut work, &parents),
        };
        self.planner.report(Report { specimens: work.specimens, ..report });
        work.harvest.finish();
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

    fn run_circuit(
        &mut self,
        circuit: &Circuit,
        work: &mut Work,
        parents: &[Parent],
        answered: &[Question],
        wants_audit: bool,
    ) -> Report {
        let start = Instant::now();
        let referrals = self.runner.expand(circuit, work, parents, answered);
        let batch = start.elapsed();
        let mut referred = 0;
        for referral in referrals.iter().take_while(|_| !self.schedule.is_over()) {
            let (parent, failures) = (parents[referral.place as usize], work.harvest.failures.len());
            if referral.is_whole {
                self.evaluated.expand(work, referral.place, parent);
            } else {
                self.evaluated.answer(work, referral.place, parent, &referral.questions);
            }
            match (work.harvest.failures.len() > failures, referral.must_fail) {
                (true, _) => {}
                (false, true) => self.planner.distrust(),
                (false, false) => referred += usize::from(referral.is_whole),
            }
        }
        let referred =
            Cost { time: if referred > 0 { start.elapsed() - batch } else { Duration::ZERO }, count: referred };

        let start = Instant::now();
        let place = (mix(work.harvest.first.into()) % parents.len() as u64) as u32;
        if wants_audit && !work.is_last_level && referrals.iter().all(|referral| referral.place != place) {
            self.audit(parents[place as usize], place, answered);
        }
        let vouched = Cost { time: batch, count: parents.len() - referred.count };
        Report { vouched, referred, auditing: start.elapsed(), ..Report::default() }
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
