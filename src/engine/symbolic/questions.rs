//! The safety questions of a problem, and which of them are still open.

use crate::engine::safety_questions;
use crate::model::{Expr, ExprId, Program};
use crate::outcome::{Answer, Engine, Finding, Question};
use crate::problem::Problem;

pub struct Questions {
    open: Vec<Question>,
    conjuncts: Vec<Conjunct>,
    findings: Vec<Finding>,
    engine: Engine,
}

/// A closed conjunct of an invariant. Each can serve as a lemma for the others.
#[derive(Clone)]
pub struct Conjunct {
    pub question: Question,
    pub expr: ExprId,
    /// The nearest definition whose whole body it is.
    pub name: Option<String>,
}

impl Questions {
    pub fn new(problem: &Problem, engine: Engine) -> Self {
        let mut conjuncts = Vec::new();
        for (index, invariant) in problem.invariants.iter().enumerate() {
            let whole = Conjunct { question: Question::Invariant(index), expr: invariant.expr, name: None };
            split(&problem.program, whole, &mut conjuncts);
        }
        Questions { open: safety_questions(problem), conjuncts, findings: Vec::new(), engine }
    }

    pub fn open(&self) -> &[Question] {
        &self.open
    }

    pub fn is_open(&self, question: Question) -> bool {
        self.open.contains(&question)
    }

    /// Those of the open invariants, in order.
    pub fn conjuncts(&self) -> impl Iterator<Item = &Conjunct> {
        self.conjuncts.iter().filter(|conjunct| self.is_open(conjunct.question))
    }

    pub fn answer(&mut self, question: Question, answer: Answer) {
        self.open.retain(|&open| open != question);
        self.findings.push(Finding { question, engine: self.engine, answer });
    }

    pub fn answer_the_rest(&mut self, answer: impl Fn(Question) -> Answer) {
        for question in self.open.clone() {
            self.answer(question, answer(question));
        }
    }

    pub fn into_findings(self) -> Vec<Finding> {
        self.findings
    }
}

/// Splitting stops here, as definitions that repeat one another can have exponentially many conjuncts.
const MAX_CONJUNCTS: usize = 200;

fn split(program: &Program, conjunct: Conjunct, found: &mut Vec<Conjunct>) {
    match &program[conjunct.expr].expr {
        _ if found.len() >= MAX_CONJUNCTS => found.push(conjunct),
        Expr::And(parts) if !parts.is_empty() => {
            parts.iter().for_each(|&expr| split(program, Conjunct { expr, name: None, ..conjunct }, found));
        }
        Expr::Call(def, arguments) if arguments.is_empty() && !program[*def].recursive => {
            let name = Some(program[*def].name.text.clone());
            split(program, Conjunct { expr: program[*def].body, name, ..conjunct }, found);
        }
        _ => found.push(conjunct),
    }
}
