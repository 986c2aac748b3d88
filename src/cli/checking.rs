//! The commands that check a spec.

use super::arguments::{CheckEngine, Command, Format, Job, SolverEngine, SolverName};
use super::{CANNOT_WRITE, Failure, Reply, complain, files};
use std::path::{Path, PathBuf};
use tla_smt::engine::{Control, explicit::Source, simulate};
use tla_smt::model::Input;
use tla_smt::report::{itf, json, text};
use tla_smt::run::{self, Method, Options, Run};
use tla_smt::solver::SolverChoice;

pub struct Request {
    job: Job,
    method: Method,
    solver: SolverName,
    emit_invariant: Option<PathBuf>,
}

impl From<Command> for Request {
    fn from(command: Command) -> Request {
        let request = |job, method, solver| Request { job, method, solver, emit_invariant: None };
        match command {
            Command::Check { job, engine, solver, .. } => {
                let method = match engine {
                    CheckEngine::Auto => Method::Auto,
                    CheckEngine::Explicit => Method::Explicit(Source::Fastest),
                    CheckEngine::Circuit => Method::Explicit(Source::Circuit),
                    CheckEngine::Evaluator => Method::Explicit(Source::Evaluator),
                    CheckEngine::Symbolic => Method::Induct { strict: false, fallback: false },
                };
                request(job, method, solver.solver)
            }
            Command::Bmc { job, depth, engine, solver } => {
                request(job, Method::Bmc { depth, fallback: engine == SolverEngine::Auto }, solver.solver)
            }
            Command::Induct { job, strict, engine, solver, emit_invariant } => {
                let method = Method::Induct { strict, fallback: engine == SolverEngine::Auto };
                Request { emit_invariant, ..request(job, method, solver.solver) }
            }
            Command::Simulate { job, behaviors, depth, seed } => {
                let walks = simulate::Options { seed, behaviors, depth, workers: job.workers.unwrap_or(0) };
                request(job, Method::Simulate(walks), SolverName::Auto)
            }
            _ => unreachable!("the other commands check nothing"),
        }
    }
}

impl Request {
    pub fn execute(&self, format: Format) -> Result<Reply, Failure> {
        let options = self.options();
        stop_on_interrupt(options.control.clone());
        let run = run::check(&self.input()?, &options)?;
        let mut reply = Reply::new(format, run.verdict(), || text::run(&run), || json::run(&run));
        for (path, contents) in self.files(&run) {
            if let Err(error) = files::write_atomically(path, contents.as_bytes()) {
                complain(&format!("cannot write {}: {error}", path.display()));
                reply.exit_code = CANNOT_WRITE;
            }
        }
        // Freeing a large program would only delay the exit.
        std::mem::forget(run);
        Ok(reply)
    }

    fn input(&self) -> Result<Input, Failure> {
        let job = &self.job;
        Ok(Input {
            invariants: job.invariant.clone(),
            properties: job.property.clone(),
            reach: job.reach.clone(),
            check_deadlock: job.no_deadlock.then_some(false),
            ..job.files.input()?
        })
    }

    fn options(&self) -> Options<'_> {
        Options {
            method: self.method.clone(),
            solver: match self.solver {
                SolverName::Auto => SolverChoice::Auto,
                SolverName::Z3 => SolverChoice::Z3,
                SolverName::Cadical => SolverChoice::Cadical,
            },
            workers: self.job.workers.unwrap_or(0),
            keep_going: self.job.keep_going,
            timeout: self.job.timeout,
            max_memory: self.job.max_memory,
            emit_invariant: self.emit_invariant.is_some(),
            control: super::printing_control(),
            ..Options::default()
        }
    }

    fn files(&self, run: &Run) -> Vec<(&Path, String)> {
        let trace = self.job.itf.as_deref().zip(run.trace());
        let trace = trace.map(|(path, trace)| (path, format!("{:#}\n", itf::trace(&run.problem, trace))));
        let proof = self.emit_invariant.as_deref().zip(run.outcome.invariant.as_ref()).map(|(path, definitions)| {
            let (name, spec) = (path.file_stem().unwrap_or_default().display(), &run.problem.name);
            let extends = format!("EXTENDS {spec}, Integers, FiniteSets, Sequences, TLC, TLCExt");
            (path, format!("---- MODULE {name} ----\n{extends}\n\n{}\n====\n", definitions.trim_end()))
        });
        trace.into_iter().chain(proof).collect()
    }
}

/// The first Ctrl-C asks the engines to report what they have. The second ends the process.
fn stop_on_interrupt(control: Control) {
    // Without a handler Ctrl-C still ends the process.
    let _ = ctrlc::set_handler(move || {
        if control.is_stopped() {
            std::process::exit(130);
        }
        control.stop("the run was interrupted");
    });
}
