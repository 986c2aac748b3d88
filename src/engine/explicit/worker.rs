//! The loop of one worker.

use super::Setting;
use super::evaluated::{Evaluated, Work};
use super::harvest::{CandidateIndex, Harvest};
use super::schedule::{Assignment, Schedule};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// The initial states are entered in runs of this many.
const SEED_RUN: u64 = 1024;
/// The least work that is worth waking another worker for. A job takes up to ten times as long.
const GRAIN: Duration = Duration::from_micros(100);

pub struct Worker<'a> {
    schedule: &'a Schedule<'a>,
    evaluated: Evaluated<'a>,
    index: CandidateIndex,
    /// How many states the evaluator last expanded in `GRAIN`.
    grain: usize,
}

impl<'a> Worker<'a> {
    pub fn new(setting: &'a Setting<'a>, schedule: &'a Schedule<'a>) -> Self {
        Worker { schedule, evaluated: Evaluated::new(setting), index: CandidateIndex::default(), grain: 1 }
    }

    pub fn seed(&mut self) {
        let (harvest, index) = Default::default();
        let mut work = Work { harvest, index, seen: self.schedule.snapshot(), is_last_level: false, specimens: None };
        let hand_over = |work: &mut Work, is_last| {
            work.harvest.finish();
            self.schedule.seed(std::mem::take(&mut work.harvest), is_last);
            work.index.reset(0);
            work.seen = self.schedule.snapshot();
        };
        self.evaluated.seed(&mut work, &mut |work| {
            if work.harvest.generated == SEED_RUN {
                hand_over(work, false);
            }
            if self.schedule.is_over() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        hand_over(&mut work, true);
    }

    pub fn run(&mut self) {
        while !self.schedule.is_over() {
            if let Some(assignment) = self.schedule.take(self.grain..=10 * self.grain) {
                let ticket = assignment.ticket;
                let harvest = self.expand(assignment);
                self.schedule.deliver(ticket, harvest);
            }
        }
    }

    fn expand(&mut self, Assignment { job, seen, is_last_level, .. }: Assignment) -> Harvest {
        let parents = job.parents();
        let harvest = Harvest { first: job.first, parent_count: parents.len(), level: job.level, ..Harvest::default() };
        let mut work = Work { harvest, index: std::mem::take(&mut self.index), seen, is_last_level, specimens: None };
        work.index.reset(2 * parents.len());
        let start = Instant::now();
        for (place, &parent) in (0..).zip(&parents).take_while(|_| !self.schedule.is_over()) {
            self.evaluated.expand(&mut work, place, parent);
        }
        self.grain = ((GRAIN.div_duration_f64(start.elapsed()) * parents.len() as f64) as usize).clamp(1, 512);
        work.harvest.finish();
        self.index = work.index;
        work.harvest
    }
}

/// The others must not wait for a worker that has panicked.
impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.schedule.end();
    }
}
