//! The evaluator as a source of successors. It alone reports failures: the circuit refers every doubt to it.

use super::frontier::{Parent, Stored};
use super::harvest::{Arrival, Candidate, CandidateIndex, Failure, Fate, Harvest, NATURAL_PREFIX};
use super::identity::Identity;
use super::seen::Snapshot;
use super::{Setting, Source};
use crate::encode::{fingerprint, fingerprint_change};
use crate::engine::checks::{Checker, Fault, truth};
use crate::engine::liveness::{Atom, Bits};
use crate::eval::Choices;
use crate::outcome::Question;
use crate::value::{State, Value};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::ops::ControlFlow;

/// A harvest in the making.
pub struct Work {
    pub harvest: Harvest,
    pub index: CandidateIndex,
    pub seen: Snapshot,
    /// Whether the states only need checking, because the search ends with this level.
    pub is_last_level: bool,
    /// When present, it collects the successors that the circuit may have to make room for.
    pub specimens: Option<Vec<State>>,
}

impl Work {
    fn blame(&mut self, faults: &mut Vec<Fault>, parent: u32, beyond: Option<(u64, &[Value])>) {
        let harvest = &mut self.harvest;
        for fault in faults.drain(..) {
            harvest.failures.push(Failure {
                fault,
                length: (harvest.level + usize::from(beyond.is_some())).max(1),
                state: (harvest.level > 0).then_some(harvest.first + parent),
                beyond: beyond.map(|(rank, state)| (rank, state.into())),
            });
        }
    }
}

/// A state on its way into the harvest.
struct Child<'a> {
    values: &'a [Value],
    print: u64,
    arrival: Arrival,
}

/// One for each worker.
pub struct Evaluated<'p> {
    setting: &'p Setting<'p>,
    checker: Checker<'p>,
    identity: RefCell<Identity<'p>>,
}

impl<'p> Evaluated<'p> {
    pub fn new(setting: &'p Setting<'p>) -> Self {
        let checker =
            Checker { problem: setting.problem, evaluator: setting.control.evaluator(&setting.problem.program) };
        Evaluated { setting, checker, identity: RefCell::new(Identity::new(setting.problem)) }
    }

    /// Enumerates the initial states into `work`. `hand_over` is called after each, and may replace it.
    pub fn seed(&self, work: &mut Work, hand_over: &mut dyn FnMut(&mut Work) -> ControlFlow<()>) {
        let mut previous: Option<(u64, Vec<Value>)> = None;
        let mut rank = 0;
        self.checker.evaluator.set_level(1);
        let result = self.checker.evaluator.initial_states(self.setting.behavior.init, Choices::All, &mut |values| {
            // Consecutive initial states share most of their values.
            let (print, last) = previous.get_or_insert_with(|| (fingerprint(values), values.to_vec()));
            *print ^= fingerprint_change(last, values);
            last.clone_from_slice(values);
            rank += 1;
            self.admit_initial(work, values, *print, rank);
            hand_over(work)
        });
        work.blame(&mut Vec::from_iter(result.err().map(Fault::Error)), 0, None);
    }

    /// Adds a candidate to the initial states, if it is one.
    pub fn judge(&self, work: &mut Work, candidate: &[Value], rank: u64) {
        let mut faults = Vec::new();
        if truth(self.checker.evaluator.holds(self.setting.behavior.init, candidate, &[]), &mut faults) {
            self.admit_initial(work, candidate, fingerprint(candidate), rank);
        }
        work.blame(&mut faults, 0, None);
    }

    fn admit_initial(&self, work: &mut Work, values: &[Value], print: u64, rank: u64) {
        let mut faults = Vec::new();
        work.harvest.generated += 1;
        self.admit(work, &Child { values, print, arrival: Arrival { parent: 0, rank } }, true, &mut faults);
        work.blame(&mut faults, 0, Some((rank, values)));
    }

    /// Checks the state with this place in the job, and adds its successors to the harvest.
    pub fn expand(&self, work: &mut Work, place: u32, parent: Parent) {
        let state = parent.values();
        let mut faults = Vec::new();
        self.checker.evaluator.set_level(work.harvest.level);
        self.checker.check_state(&state, work.harvest.level == 1, &mut faults);
        if !work.is_last_level {
            self.add_successors(work, place, &state, parent.print, &mut faults);
        }
        work.blame(&mut faults, place, None);
        work.specimens.iter_mut().for_each(|specimens| specimens.push(state.clone().into_owned()));
    }

    pub fn fails_initially(&self, parent: Parent) -> bool {
        let mut faults = Vec::new();
        self.checker.check_state(&parent.values(), true, &mut faults);
        faults.iter().any(|fault| !fault.is_undecided())
    }

    /// Only checks the state, and only against these invariants and initial properties.
    pub fn answer(&self, work: &mut Work, place: u32, parent: Parent, questions: &[Question]) {
        let (state, mut faults) = (parent.values(), Vec::new());
        self.checker.evaluator.set_level(work.harvest.level);
        questions.iter().for_each(|&question| self.checker.ask(question, &state, &[], &mut faults));
        work.blame(&mut faults, place, None);
    }

    /// Whether the state has the fingerprint that it is filed under, and exactly these successors besides itself.
    /// `faultless` questions must hold in it.
    pub fn confirms(&self, parent: Parent, successors: impl Iterator<Item = u64>, faultless: &[Question]) -> bool {
        let (state, mut faults) = (parent.values(), Vec::new());
        faultless.iter().for_each(|&question| self.checker.ask(question, &state, &[], &mut faults));
        let mut expected = FxHashSet::from_iter([parent.print]);
        let result = self.checker.evaluator.successors(self.setting.behavior.next, &state, Choices::All, &mut |next| {
            expected.insert(parent.print ^ fingerprint_change(&state, next));
            ControlFlow::Continue(())
        });
        faults.extend(result.err().map(Fault::Error));
        let agrees = fingerprint(&state) == parent.print && expected == successors.chain([parent.print]).collect();
        faults.iter().any(Fault::is_undecided) || (faults.is_empty() && agrees)
    }

    fn add_successors(&self, work: &mut Work, place: u32, state: &State, print: u64, faults: &mut Vec<Fault>) {
        let Setting { problem, behavior, options, goals, .. } = self.setting;
        let in_state = self.letter(Bits::default(), state, None, faults);
        if !goals.atoms.is_empty() {
            work.harvest.add_step(place, None, self.letter(in_state.clone(), state, Some(state), faults));
        }
        let is_early = work.harvest.first + place < NATURAL_PREFIX && self.setting.source != Source::Circuit;
        let is_natural = is_early || !problem.symmetry.is_empty() || problem.view.is_some();
        let mut observed = options.observer.map(|_| Vec::new());
        let (mut count, mut step_faults) = (0, Vec::new());
        let result = self.checker.evaluator.steps(behavior.next, state, Choices::All, &mut |step| {
            let values = step.state;
            work.harvest.note_fired(step.def());
            count += 1;
            let print = print ^ fingerprint_change(state, values);
            let arrival = Arrival { parent: place, rank: if is_natural { count } else { print } };
            if let Some(key) = self.step(work, state, &Child { values, print, arrival }, &in_state, &mut step_faults) {
                observed.iter_mut().for_each(|observed| observed.push((key, values.into())));
            }
            work.blame(&mut step_faults, place, Some((arrival.rank, values)));
            ControlFlow::Continue(())
        });
        work.harvest.generated += count;
        match result {
            Err(error) => faults.push(Fault::Error(error)),
            Ok(()) if count == 0 && problem.check_deadlock => faults.push(Fault::Violation(Question::Deadlock)),
            Ok(()) => {}
        }
        if let Some((observer, successors)) = options.observer.zip(observed)
            && let Some(key) = self.key(state, print, faults)
        {
            observer.expanded(key, state, work.harvest.level == 1, &successors);
        }
    }

    /// The key of the child, if the constraints allow the step.
    fn step(
        &self,
        work: &mut Work,
        state: &State,
        child: &Child,
        in_state: &Bits,
        faults: &mut Vec<Fault>,
    ) -> Option<u64> {
        if **state == *child.values {
            // No property can tell it from stuttering, but a constraint can fail on it.
            self.checker.allows_step(state, child.values, faults);
            return self.setting.options.observer.and_then(|_| self.key(state, child.print, faults));
        }
        self.checker.check_step(state, child.values, faults);
        let is_allowed = self.checker.allows_step(state, child.values, faults);
        self.checker.evaluator.set_level(work.harvest.level + 1);
        let candidate = self.admit(work, child, is_allowed, faults);
        self.checker.evaluator.set_level(work.harvest.level);
        if let Some(specimens) = &mut work.specimens {
            // A state that is known under its own fingerprint has been shown, or will be when it is expanded.
            let is_known = |known: &Candidate| known.arrival != child.arrival || matches!(known.fate, Fate::Seen(_));
            let known = candidate.map(|index| &work.harvest.candidates[index as usize]);
            if self.setting.is_reduced() || !known.is_some_and(is_known) {
                specimens.push(child.values.into());
            }
        }
        if candidate.is_some() && !self.setting.goals.atoms.is_empty() {
            let letter = self.letter(in_state.clone(), state, Some(child.values), faults);
            work.harvest.add_step(child.arrival.parent, candidate, letter);
        }
        candidate.map(|index| work.harvest.candidates[index as usize].key)
    }

    /// The child's candidate, unless it is cut off. Then it is checked now, since it will never be expanded.
    fn admit(&self, work: &mut Work, child: &Child, is_allowed: bool, faults: &mut Vec<Fault>) -> Option<u32> {
        let is_initial = work.harvest.level == 0;
        // A state that shares its view with a known one may still be outside the constraints.
        let has_view = self.setting.problem.view.is_some();
        if !is_allowed || (has_view && !self.checker.allows_state(child.values, faults)) {
            self.checker.check_state(child.values, is_initial, faults);
            return None;
        }
        let key = self.key(child.values, child.print, faults)?;
        let Harvest { candidates, store, .. } = &mut work.harvest;
        let (index, is_least) = work.index.offer(candidates, key, child.print, child.arrival);
        let fate = &mut candidates[index as usize].fate;
        if matches!(fate, Fate::Unsettled) || (is_least && matches!(fate, Fate::Cut)) {
            *fate = if let Some(number) = work.seen.find(key) {
                Fate::Seen(number)
            } else if has_view || self.checker.allows_state(child.values, faults) {
                store.values.push(child.values.into());
                Fate::Kept(Stored::Values(store.values.len() as u32 - 1))
            } else {
                self.checker.check_state(child.values, is_initial, faults);
                Fate::Cut
            };
        }
        (!matches!(fate, Fate::Cut)).then_some(index)
    }

    fn key(&self, state: &[Value], print: u64, faults: &mut Vec<Fault>) -> Option<u64> {
        let key = self.identity.borrow_mut().key(&self.checker.evaluator, state, print);
        key.map_err(|error| faults.push(Fault::Error(error))).ok()
    }

    /// Adds the state atoms that hold, or with `next`, the step atoms.
    fn letter(&self, mut letter: Bits, state: &[Value], next: Option<&[Value]>, faults: &mut Vec<Fault>) -> Bits {
        for (number, &atom) in self.setting.goals.atoms.iter().enumerate() {
            if let (Atom::State(expr), None) | (Atom::Step(expr), Some(_)) = (atom, next)
                && truth(self.checker.evaluator.holds(expr, state, next.unwrap_or_default()), faults)
            {
                letter.insert(number);
            }
        }
        letter
    }
}
