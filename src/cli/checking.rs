//! The commands that check a spec.

use super::arguments::{CheckEngine, Command, Format, Job, SolverEngine, SolverName};
use super::{CANNOT_WRITE, Failure, Reply, complain, files, monitor};
use std::path::{Path, PathBuf};
use tla_smt::diagnostic::Diagnostic;
use tla_smt::engine::{Control, explicit::Source, simulate};
use tla_smt::model::{Fault, Input};
use tla_smt::report::{dot, html, itf, json, text};
use tla_smt::run::{self, MAX_GRAPH_STATES, Method, Options, Record, Run};
use tla_smt::solver::SolverChoice;

pub struct Request {
    job: Job,
    method: Method,
    solver: SolverName,
    emit_invariant: Option<PathBuf>,
    coverage: bool,
    dot: Option<PathBuf>,
}

impl From<Command> for Request {
    fn from(command: Command) -> Request {
        let request =
            |job, method, solver| Request { job, method, solver, emit_invariant: None, coverage: false, dot: None };
        match command {
            Command::Check { job, engine, solver, coverage, dot } => {
                let method = match engine {
                    CheckEngine::Auto => Method::Auto,
                    CheckEngine::Explicit => Method::Explicit(Source::Fastest),
                    CheckEngine::Circuit => Method::Explicit(Source::Circuit),
                    CheckEngine::Evaluator => Method::Explicit(Source::Evaluator),
                    CheckEngine::Symbolic => Method::Induct { strict: false, fallback: false },
                };
                Request { coverage, dot, ..request(job, method, solver.solver) }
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
        let (input, options) = (self.input()?, self.options());
        self.check_outputs(&input)?;
        stop_on_interrupt(options.control.clone());
        let run = monitor::watching(&options.control, format, || run::check(&input, &options))?;
        let layout = text::Layout { full_trace: self.job.full_trace, all_failures: self.job.keep_going };
        let mut reply = Reply::new(format, run.verdict(), || text::run(&run, layout), || json::Report::of(&run));
        for (path, contents) in self.files(&run) {
            match contents.map(|contents| files::write_atomically(path, contents.as_bytes())) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => {
                    complain("Error", &format!("cannot write {}: {error}", path.display()));
                    reply.exit_code = CANNOT_WRITE;
                }
                Err(reason) => complain("Note", &format!("{} was not written: {reason}", path.display())),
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

    fn options(&self) -> Options {
        Options {
            reductions: Default::default(),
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
            record: Record { graph: self.dot.is_some(), coverage: self.coverage },
        }
    }

    /// The files asked for, each with its contents or the reason why it has none.
    fn files(&self, run: &Run) -> impl Iterator<Item = (&Path, Result<String, String>)> {
        let page = self.job.html.as_deref().map(|path| (path, Ok(html::page(run))));
        let trace = self.job.itf.as_deref().map(|path| {
            let trace = itf::ItfTrace::of(run).as_ref().map(super::to_json);
            (path, trace.ok_or("there is no trace".into()))
        });
        let too_large = format!("the graph has more than {MAX_GRAPH_STATES} states");
        let graph = self.dot.as_deref().map(|path| (path, dot::graph(run).ok_or(too_large)));
        let proof = self.emit_invariant.as_deref().map(|path| {
            let (name, spec) = (module_name(path), &run.problem.name);
            let header =
                format!("---- MODULE {name} ----\nEXTENDS {spec}, Integers, FiniteSets, Sequences, TLC, TLCExt");
            let module = run.outcome.invariant.as_ref().map(|body| format!("{header}\n\n{}\n====\n", body.trim_end()));
            (path, module.ok_or("induction found no invariant to write".into()))
        });
        [page, trace, graph, proof].into_iter().flatten()
    }

    /// Refuses, before any work is done, to write over the input or to record what no search will see.
    fn check_outputs(&self, input: &Input) -> Result<(), Failure> {
        let refuse = |message: String| Err(Failure::plain(Fault::Config, Diagnostic::new(message)));
        let searches = matches!(self.method, Method::Auto | Method::Explicit(Source::Fastest | Source::Evaluator));
        if (self.coverage || self.dot.is_some()) && !searches {
            return refuse("--coverage and --dot need `--engine auto`, `explicit` or `evaluator`".into());
        }
        if let Some(name) = self.emit_invariant.as_deref().map(module_name)
            && !(name.contains(char::is_alphabetic) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        {
            return refuse(format!("`{name}` cannot name a module: use letters, digits and `_`, as in Proof.tla"));
        }
        let inputs: Vec<_> =
            input.config.iter().chain([&input.spec]).flat_map(|file| std::fs::canonicalize(file.name())).collect();
        let mut outputs = [&self.job.html, &self.job.itf, &self.dot, &self.emit_invariant].into_iter().flatten();
        match outputs.find(|path| path.canonicalize().is_ok_and(|path| inputs.contains(&path))) {
            Some(path) => refuse(format!("{} is an input, and will not be overwritten", path.display())),
            None => Ok(()),
        }
    }
}

fn module_name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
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
