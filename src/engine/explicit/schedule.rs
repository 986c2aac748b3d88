//! Handing out jobs, and entering their harvests in order.
//!
//! Workers expand consecutive runs of the queue at the same time, and drop the successors that they can already see
//! to be known. Whoever holds the oldest finished harvest enters it. The result is that of a sequential breadth-first
//! search, whatever the number of workers, and nobody waits at the end of a level.

use super::Setting;
use super::frontier::{Frontier, Job};
use super::harvest::Harvest;
use super::ledger::Ledger;
use super::seen::Snapshot;
use crate::outcome::Question;
use crate::threshold::threshold;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// How far each worker may run ahead of the oldest unfinished job. Further ahead, it sees too few known states.
const JOBS_AHEAD: usize = 8;
/// An idle worker looks this often for something else to do.
const NAP: Duration = Duration::from_millis(2);
/// A graph of this size, and each time it has grown eightfold, is searched for cycles before it is complete.
const FIRST_EARLY_LIVENESS: usize = threshold(2 << 20, 4);

const LONG_QUEUE: usize = 100_000;

pub struct Assignment {
    pub ticket: usize,
    pub job: Job,
    pub seen: Snapshot,
    pub is_last_level: bool,
    /// The questions that are not asked, or that have failed in a way that this job cannot better.
    pub answered: Vec<Question>,
}

struct Queue {
    frontier: Frontier,
    seen: Snapshot,
    issued: usize,
    entered: usize,
    waiting: BTreeMap<usize, Harvest>,
    is_entering: bool,
    is_seeded: bool,
    /// The length of the shortest failure, which no later level can beat, and its question.
    horizon: Option<(usize, Question)>,
    /// The questions that have failed, each with the first level whose jobs cannot find a shorter trace.
    failed: Vec<(Question, usize)>,
    next_liveness: usize,
}

pub struct Schedule<'a> {
    setting: &'a Setting<'a>,
    queue: Mutex<Queue>,
    ledger: Mutex<Ledger>,
    work_arrived: Condvar,
    is_over: AtomicBool,
}

impl<'a> Schedule<'a> {
    pub fn new(setting: &'a Setting<'a>, ledger: Ledger) -> Self {
        let queue = Queue {
            frontier: Frontier::default(),
            seen: ledger.seen.snapshot().clone(),
            issued: 0,
            entered: 0,
            waiting: BTreeMap::new(),
            is_entering: false,
            is_seeded: false,
            horizon: None,
            failed: Vec::new(),
            next_liveness: FIRST_EARLY_LIVENESS,
        };
        let (queue, ledger) = (Mutex::new(queue), Mutex::new(ledger));
        Schedule { setting, queue, ledger, work_arrived: Condvar::new(), is_over: AtomicBool::new(false) }
    }

    pub fn is_over(&self) -> bool {
        self.is_over.load(Ordering::Relaxed) || self.setting.control.is_stopped()
    }

    pub fn end(&self) {
        let _queue = self.queue.lock();
        self.is_over.store(true, Ordering::Relaxed);
        self.work_arrived.notify_all();
    }

    /// The ledger, and whether every state in it has been expanded.
    pub fn into_ledger(self) -> (Ledger, bool) {
        let (queue, ledger) = (self.queue.into_inner(), self.ledger.into_inner());
        let is_complete = queue.is_seeded && !ledger.fails_later && ledger.expanded == ledger.state_count() as usize;
        if queue.frontier.len() > LONG_QUEUE {
            // Freeing millions of values takes seconds, and the answer should not wait for that.
            std::thread::Builder::new().spawn(move || drop(queue.frontier)).ok();
        }
        (ledger, is_complete)
    }

    /// The first of the initial states, before any job has been handed out.
    pub fn peek(&self) -> Option<Job> {
        self.queue.lock().frontier.peek()
    }

    pub fn snapshot(&self) -> Snapshot {
        self.queue.lock().seen.clone()
    }

    /// Enters some initial states. No job is handed out before the last of them.
    pub fn seed(&self, harvest: Harvest, is_last: bool) {
        let mut queue = self.queue.lock();
        if !self.is_over() {
            self.enter(&mut queue, harvest);
            queue.is_seeded = is_last;
        }
    }

    /// A job with a number of states in `size`, if that many are to come. `None` means: ask again unless it is over.
    pub fn take(&self, size: RangeInclusive<usize>) -> Option<Assignment> {
        let mut queue = self.queue.lock();
        let (ready, busy) = (queue.frontier.len(), queue.issued - queue.entered);
        let level = queue.frontier.level().filter(|&level| queue.horizon.is_none_or(|(last, _)| level <= last));
        let is_worth_taking = busy == 0 || (ready >= *size.start() && busy < JOBS_AHEAD * self.setting.workers);
        if !queue.is_seeded || level.is_none() || !is_worth_taking || *size.end() == 0 {
            if queue.is_seeded && busy == 0 && level.is_none() {
                drop(queue);
                self.end();
            } else if !self.is_over() {
                self.work_arrived.wait_for(&mut queue, NAP);
            }
            return None;
        }
        let job = queue.frontier.take((ready / self.setting.workers).clamp(*size.start(), *size.end()))?;
        if queue.frontier.len() >= *size.start() {
            self.work_arrived.notify_one();
        }
        queue.issued += 1;
        // Nothing that a step can fail comes before these questions.
        let is_last_level =
            queue.horizon.is_some_and(|(last, question)| job.level == last && question < Question::Evaluation);
        let failed = queue.failed.iter().filter(|(_, level)| job.level >= *level).map(|(question, _)| *question);
        let answered = failed.chain((!self.setting.problem.check_deadlock).then_some(Question::Deadlock)).collect();
        Some(Assignment { ticket: queue.issued - 1, job, seen: queue.seen.clone(), is_last_level, answered })
    }

    pub fn deliver(&self, ticket: usize, harvest: Harvest) {
        let mut guard = self.queue.lock();
        guard.waiting.insert(ticket, harvest);
        if std::mem::replace(&mut guard.is_entering, true) {
            return;
        }
        // A harvest that was finished after a stop may have been cut short.
        while let queue = &mut *guard
            && !self.is_over()
            && let Some(harvest) = queue.waiting.remove(&queue.entered)
        {
            self.enter(&mut guard, harvest);
            guard.entered += 1;
        }
        guard.is_entering = false;
    }

    fn enter(&self, queue: &mut MutexGuard<Queue>, harvest: Harvest) {
        let Setting { control, options, .. } = self.setting;
        let mut ledger = self.ledger.lock();
        let levels_before = ledger.finished_levels();
        match MutexGuard::unlocked(queue, || ledger.enter(harvest)) {
            Ok(block) => queue.frontier.push(block),
            Err(error) => control.stop(error.to_string()),
        }
        queue.seen = ledger.seen.snapshot().clone();
        let levels = ledger.finished_levels();
        control.progress.distinct_states.store(ledger.state_count().into(), Ordering::Relaxed);
        control.progress.reach_depth(levels.saturating_sub(1));

        queue.failed = Vec::from_iter(ledger.failures.iter().map(|(&question, failure)| {
            (question, failure.length - usize::from(matches!(question, Question::ActionProperty(_))))
        }));
        let failure = ledger.first_failure().filter(|_| !options.keep_going).into_iter().chain(&ledger.obstacle);
        let bound = options.max_depth.map(|_| (ledger.last_level, Question::Deadlock));
        queue.horizon = failure.map(|failure| (failure.length, failure.fault.question())).chain(bound).min();
        let mut is_over = queue.horizon.is_some_and(|(last, _)| levels >= last);
        if levels > levels_before && ledger.expanded >= queue.next_liveness && queue.horizon.is_none() {
            queue.next_liveness = 8 * ledger.expanded;
            is_over = !options.keep_going && MutexGuard::unlocked(queue, || self.has_liveness_failure(&ledger));
        }
        self.is_over.fetch_or(is_over, Ordering::Relaxed);
    }

    /// A cycle in a part of the graph is one in the whole, which may be infinite.
    fn has_liveness_failure(&self, ledger: &Ledger) -> bool {
        let Some(graph) = ledger.graph.as_ref().filter(|_| ledger.expanded < ledger.state_count() as usize) else {
            return false;
        };
        (0..self.setting.problem.liveness.len()).any(|property| {
            matches!(self.setting.goals.counterexample(property, graph, &|| self.is_over()), Ok(Some(_)))
        })
    }
}
