//! CaDiCaL, for propositional problems.

use super::{Backend, Halt, Integers, Lit, Stop, Workload};

pub(super) struct Cadical<'a>(cadical::Solver<Poll<'a>>);

struct Poll<'a>(Stop<'a>);

impl cadical::Callbacks for Poll<'_> {
    fn terminate(&mut self) -> bool {
        (self.0)()
    }
}

impl<'a> Cadical<'a> {
    pub fn new(workload: Workload, stop: Stop<'a>) -> Self {
        let configuration = match workload {
            Workload::FewHard => "default",
            Workload::ManyEasy => "plain",
        };
        let mut solver = cadical::Solver::with_config(configuration).expect("CaDiCaL has this configuration");
        solver.set_callbacks(Some(Poll(stop)));
        Cadical(solver)
    }
}

impl Backend for Cadical<'_> {
    fn add_clause(&mut self, clause: &[Lit]) {
        self.0.add_clause(clause.iter().copied());
    }

    fn solve(&mut self, assumptions: &[Lit], effort: Option<u32>) -> Result<bool, Halt> {
        if let Some(conflicts) = effort {
            self.0.set_limit("conflicts", conflicts.try_into().unwrap_or(i32::MAX)).expect("CaDiCaL has this limit");
        }
        self.0.solve_with(assumptions.iter().copied()).ok_or(Halt::OutOfEffort)
    }

    fn value(&self, variable: Lit) -> bool {
        self.0.value(variable) == Some(true)
    }

    fn in_core(&self, assumption: Lit) -> bool {
        self.0.failed(assumption)
    }

    fn integers(&mut self) -> Option<&mut dyn Integers> {
        None
    }
}
