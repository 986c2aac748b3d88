//! Encodes the problem, lets the engines race on it, and acts on what they find: an overflow widens the shapes, and a
//! failure is replayed. Either starts another round, in which the levels already settled are not asked again.

use super::machine::{Concern, Machine};
use super::proof::{self, Groundwork, Proof};
use super::questions::Questions;
use super::race::{Race, Verdict};
use super::replay::{Path, Referee, gap, our_bug};
use super::unrolling::{Origin, Unrolling};
use super::{Options, UNSETTLED_DEADLOCK, halted};
use crate::encode::{self, Claim, Shapes};
use crate::engine::{Control, growth};
use crate::outcome::{Answer, Engine, Extent, Outcome, Question, Undecided};
use crate::problem::Problem;
use crate::solver::{Halt, SolverChoice, Stop, Workload};
use crate::value::{State, Value};
use std::ops::ControlFlow;

/// States to sample at the start, and after each overflow.
const SAMPLE_EFFORT: usize = 2_000;
/// A proof gives up after this many overflows.
const PROOF_WIDENINGS: usize = 40;
/// After this many overflows, counters are taken to be unbounded.
const WIDENINGS_BEFORE_UNBOUNDED: usize = 5;
const GATE_BUDGET: usize = 20_000_000;
/// How many times larger a machine may get in order to make its overflows remote.
const ROOM_GROWTH: usize = 8;
const ROOM_STEPS: usize = 16;
const DEADLOCK_REFINEMENTS: usize = 200;

pub struct Rounds<'a> {
    problem: &'a Problem,
    /// `None` asks for a proof.
    depth: Option<usize>,
    options: &'a Options,
    control: &'a Control,
    questions: Questions,
    shapes: Shapes,
    samples: Vec<State>,
    /// The levels below this one are clean.
    clean_levels: usize,
    widenings: usize,
    may_make_room: bool,
    may_unbound: bool,
    /// The variable that last outgrew its shape.
    growing: Option<usize>,
    groundwork: Groundwork,
    outcome: Outcome,
}

impl<'a> Rounds<'a> {
    pub fn new(problem: &'a Problem, depth: Option<usize>, options: &'a Options, control: &'a Control) -> Self {
        Rounds {
            problem,
            depth,
            options,
            control,
            questions: Questions::new(problem, if depth.is_some() { Engine::Bmc } else { Engine::Induction }),
            shapes: Shapes::new(problem),
            samples: Vec::new(),
            clean_levels: 0,
            widenings: 0,
            may_make_room: depth.is_some(),
            // Within a depth every counter is bounded, and bits are faster than integers.
            may_unbound: depth.is_none() && options.solver != SolverChoice::Cadical,
            growing: None,
            groundwork: Groundwork::default(),
            outcome: Outcome::default(),
        }
    }

    pub fn run(mut self) -> Outcome {
        self.sample(&[], self.depth.unwrap_or(usize::MAX));
        if self.may_unbound
            && self.samples.len() >= SAMPLE_EFFORT / 4
            && growth::growing_variable(self.problem, self.control).is_some()
        {
            self.shapes.unbound_integers();
        }
        loop {
            match self.round() {
                Ok(ControlFlow::Continue(())) => continue,
                Ok(ControlFlow::Break(())) => {}
                Err(undecided) => self.give_up(undecided),
            }
            let mut outcome = Outcome { findings: self.questions.into_findings(), ..self.outcome };
            if let Some(variable) =
                self.growing.filter(|_| self.depth.is_none() && self.widenings > WIDENINGS_BEFORE_UNBOUNDED)
            {
                growth::blame(self.problem, variable, &mut outcome);
            }
            return outcome;
        }
    }

    /// Some operators, such as `^` and `&`, are only encoded for bounded integers. Returns whether it is worth a try.
    fn bound_integers(&mut self, machine: &Machine) -> bool {
        if machine.terms().is_propositional() {
            return false;
        }
        self.may_unbound = false;
        self.shapes.bound_integers()
    }

    fn sample(&mut self, from: &[State], steps: usize) {
        let stop = || self.control.is_stopped();
        self.samples.extend(encode::sample(self.problem, &mut self.shapes, from, SAMPLE_EFFORT, steps, &stop));
    }

    fn encode(&self, shapes: &Shapes, gate_budget: usize) -> Result<Machine, Undecided> {
        let stop = || self.control.is_stopped();
        Machine::new(self.problem, &self.questions, shapes, gate_budget, self.options.solver, &stop)
            .map_err(|declined| gap(&[declined]))
    }

    fn round(&mut self) -> Result<ControlFlow<()>, Undecided> {
        let control = self.control;
        let mut machine = self.encode(&self.shapes, GATE_BUDGET)?;
        for _ in 0..DEADLOCK_REFINEMENTS {
            let witness = match self.race(&machine)? {
                Verdict::Failure(witness) => witness,
                Verdict::Clean => return Ok(self.pass()),
                Verdict::Proof(proof) => {
                    self.write_invariant(&machine, &proof);
                    return Ok(self.pass());
                }
                Verdict::Misfit { parent, misfit } => {
                    return self.widen(&machine, vec![parent, misfit]).map(ControlFlow::Continue);
                }
                Verdict::Cramped => {
                    machine = self.make_room(machine);
                    continue;
                }
            };
            let path = machine.follow(&witness).ok_or_else(|| our_bug("the solver's counterexample fails no check"))?;
            match path.concern {
                Concern::Overflow => return self.widen(&machine, path.states).map(ControlFlow::Continue),
                Concern::Question(Question::Deadlock)
                    if machine
                        .refute_deadlock(&path.last, &|| control.is_stopped())
                        .map_err(|halt| halted(halt, control))? => {}
                Concern::Question(_) => return self.fail(&machine, path),
            }
        }
        Err(Undecided { reason: UNSETTLED_DEADLOCK.into(), ..Undecided::default() })
    }

    /// Lets integers grow further than they are known to. An overflow that is far out of reach is easy to rule out.
    fn make_room(&mut self, mut machine: Machine) -> Machine {
        self.may_make_room = false;
        let stop = || self.control.is_stopped();
        let budget = ROOM_GROWTH * machine.terms().nodes().len();
        let elements = |machine: &Machine| {
            machine
                .system
                .layout
                .facts()
                .iter()
                .filter(|fact| !matches!(fact.claim, Claim::Equals(Value::Int(_))))
                .count()
        };
        for _ in 0..ROOM_STEPS {
            let Some(misfit) = machine.solver.run(&stop, || any_misfit(&machine, &stop)) else { break };
            let mut shapes = self.shapes.clone();
            shapes.observe(&misfit);
            match self.encode(&shapes, budget) {
                Ok(roomier) if elements(&roomier) == elements(&machine) => (machine, self.shapes) = (roomier, shapes),
                _ => break,
            }
        }
        machine
    }

    fn write_invariant(&mut self, machine: &Machine, proof: &Proof) {
        let stop = || self.control.is_stopped();
        if self.options.emit_invariant {
            match machine.solver.run(&stop, || proof::emit(self.problem, machine, proof, &stop)) {
                Ok(text) => self.outcome.invariant = Some(text),
                Err(halt) => self
                    .outcome
                    .notices
                    .push(format!("no invariant was written: {}", halted(halt, self.control).reason)),
            }
        }
    }

    fn race(&mut self, machine: &Machine) -> Result<Verdict, Undecided> {
        let mut race = Race::new(machine, &self.samples, self.depth, self.clean_levels, self.options, self.control);
        race.asks_for_room = self.may_make_room;
        let verdict = race.run();
        let established = race.into_established();
        self.clean_levels = established.clean_levels;
        self.groundwork.absorb(established.groundwork);
        if established.no_initial_state && self.outcome.notices.is_empty() {
            self.outcome.notices.push("there is no initial state, so every property holds vacuously".into());
        }
        verdict.map_err(|halt| halted(halt, self.control))
    }

    fn pass(&mut self) -> ControlFlow<()> {
        let extent = self.depth.map_or(Extent::Proved, Extent::ToDepth);
        self.questions.answer_the_rest(|_| Answer::Holds(extent));
        ControlFlow::Break(())
    }

    fn fail(&mut self, machine: &Machine, path: Path) -> Result<ControlFlow<()>, Undecided> {
        let referee = Referee::new(self.problem, self.control);
        let gaps = &machine.system.gaps;
        let may_be_gap = path.concern == Concern::Question(Question::Evaluation);
        let may_be_bound = may_be_gap && gaps.iter().any(|gap| gap.is_bound);
        let (question, answer) = match referee.replay(path, &self.questions, gaps) {
            Err(_) if may_be_bound && self.shapes.reach_further() => return Ok(ControlFlow::Continue(())),
            Err(_) if may_be_gap && self.bound_integers(machine) => return Ok(ControlFlow::Continue(())),
            replayed => replayed?,
        };
        self.questions.answer(question, answer);
        match question {
            _ if !self.options.keep_going => Ok(ControlFlow::Break(())),
            Question::Evaluation => Err(Undecided {
                reason: "the search cannot go past an evaluation error".into(),
                ..Undecided::default()
            }),
            _ => Ok(ControlFlow::Continue(())),
        }
    }

    fn widen(&mut self, machine: &Machine, mut states: Vec<State>) -> Result<(), Undecided> {
        let misfit = states.pop().expect("an overflow has a state");
        let layout = &machine.system.layout;
        if layout.pack(&misfit).is_some() {
            return Err(our_bug("a state overflows a shape that it fits"));
        }
        self.growing = states.last().and_then(|parent| {
            (0..parent.len()).find(|&variable| {
                let mut mixed = parent.clone();
                mixed[variable] = misfit[variable].clone();
                layout.pack(&mixed).is_none()
            })
        });
        self.widenings += 1;
        if self.depth.is_none() && self.widenings > PROOF_WIDENINGS {
            return Err(Undecided { reason: "no proof was found".into(), ..Undecided::default() });
        }
        self.shapes.widen(&misfit);
        let steps_left = self.depth.map_or(usize::MAX, |depth| depth.saturating_sub(states.len()));
        self.sample(&[misfit], steps_left);
        if self.may_unbound && self.widenings >= WIDENINGS_BEFORE_UNBOUNDED {
            self.shapes.unbound_integers();
        }
        Ok(())
    }

    fn give_up(&mut self, mut undecided: Undecided) {
        if self.control.is_stopped() {
            undecided = halted(Halt::Stopped, self.control);
        }
        undecided.clean_depth = self.clean_levels.checked_sub(1);
        let groundwork = std::mem::take(&mut self.groundwork);
        self.questions.answer_the_rest(|question| match groundwork.proved.contains(&question) {
            true => Answer::Holds(Extent::Proved),
            false => Answer::Unknown(undecided.clone()),
        });
        if self.depth.is_none() {
            self.outcome.notices.extend(groundwork.describe_conjuncts(self.problem));
            self.outcome.obstacle = groundwork.obstacle;
        }
    }
}

/// A successor that does not fit, of any state that does.
fn any_misfit(machine: &Machine, stop: Stop) -> Option<State> {
    let mut unrolling = Unrolling::new(machine, Origin::Anywhere, Workload::ManyEasy, stop);
    for bit in [machine.next.legal, machine.next.overflow, !machine.system.next.trouble] {
        unrolling.assert_at(0, bit);
    }
    unrolling.solver.solve(&[]).ok()?.then_some(())?;
    let values = machine.evaluate(&unrolling.free_state(), &unrolling.inputs(0));
    let action = machine.next.selectors.iter().position(|&selector| values.bit(selector))?;
    Some(machine.system.next.actions[action].successor(&values))
}
