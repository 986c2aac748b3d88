//! The command line.

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use std::path::PathBuf;
use std::time::Duration;

/// A fast explicit-state and symbolic model checker for unannotated TLA+ and PlusCal.
#[derive(Parser)]
#[command(name = "tla-smt", version, after_help = "Example:\n  tla-smt check Spec.tla")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// With json, standard output is one object, also on errors
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "Output")]
    pub format: Format,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check a spec with whichever engine suits it
    #[command(after_help = "Examples:\n  tla-smt check Spec.tla\n  \
        tla-smt check Spec.tla --constant 'N=4' --invariant 'count <= N' --html trace.html")]
    Check {
        #[command(flatten)]
        job: Job,
        #[arg(long, value_enum, default_value_t)]
        engine: CheckEngine,
        #[command(flatten)]
        solver: Solver,
        /// Count the steps that each action takes
        #[arg(long, help_heading = "Output")]
        coverage: bool,
        /// Write the state graph for Graphviz, with the trace highlighted
        #[arg(long, value_name = "FILE", help_heading = "Output")]
        dot: Option<PathBuf>,
    },
    /// Look for a violation within a number of steps, with a solver
    #[command(after_help = "Example:\n  tla-smt bmc --depth 20 Spec.tla")]
    Bmc {
        #[command(flatten)]
        job: Job,
        /// The most steps in a behaviour
        #[arg(long, value_name = "N", default_value_t = 10)]
        depth: usize,
        #[arg(long, value_enum, default_value_t)]
        engine: SolverEngine,
        #[command(flatten)]
        solver: Solver,
    },
    /// Prove the invariants by induction, finding the lemmas that they need
    #[command(after_help = "Examples:\n  tla-smt induct Spec.tla --emit-invariant Proof.tla\n  \
        tla-smt induct --strict Spec.tla --invariant IndInv")]
    Induct {
        #[command(flatten)]
        job: Job,
        /// Check that the invariants are inductive as they stand
        #[arg(long)]
        strict: bool,
        #[arg(long, value_enum, default_value_t)]
        engine: SolverEngine,
        #[command(flatten)]
        solver: Solver,
        /// Write the inductive invariant of the proof as a TLA+ module
        #[arg(long, value_name = "FILE", conflicts_with = "strict", help_heading = "Output")]
        emit_invariant: Option<PathBuf>,
    },
    /// Check random behaviours
    #[command(after_help = "Example:\n  tla-smt simulate --behaviors 100000 --depth 50 --seed 7 Spec.tla")]
    Simulate {
        #[command(flatten)]
        job: Job,
        /// How many behaviours to try
        #[arg(long, alias = "behaviours", value_name = "N", default_value_t = 10_000)]
        behaviors: u64,
        /// The most steps in a behaviour
        #[arg(long, value_name = "N", default_value_t = 100)]
        depth: usize,
        /// The same seed gives the same behaviours
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
    },
    /// Find errors of syntax, names and levels, without checking anything
    #[command(after_help = "Example:\n  tla-smt parse Spec.tla")]
    Parse {
        #[command(flatten)]
        files: Files,
        /// Read only this file, and look up no names
        #[arg(long)]
        syntax_only: bool,
    },
    /// Write the translation of a PlusCal algorithm into its file, for other tools
    #[command(after_help = "Examples:\n  tla-smt translate Spec.tla\n  tla-smt translate --check Spec.tla")]
    Translate {
        /// The spec [default: the only model in this folder]
        #[arg(value_hint = ValueHint::FilePath)]
        spec: Option<PathBuf>,
        /// Write nothing, and fail if the stored translation is missing or says something else
        #[arg(long)]
        check: bool,
    },
    /// Print the value of a constant expression, in the scope of a spec if one is named
    #[command(after_help = "Examples:\n  tla-smt eval '{n \\in 1..20 : n % 3 = 0}'\n  tla-smt eval 'Quorums' Spec.tla")]
    Eval {
        #[arg(allow_hyphen_values = true)]
        expression: String,
        #[command(flatten)]
        files: Files,
    },
    /// Print a script that completes this command line in a shell
    #[command(after_help = "Example:\n  tla-smt completions bash > ~/.local/share/bash-completion/completions/tla-smt")]
    Completions { shell: clap_complete::Shell },
}

/// A model: a spec and the values of its constants.
#[derive(Args, Default)]
pub struct Files {
    /// The spec, or its .cfg [default: the only model in this folder]
    #[arg(value_hint = ValueHint::FilePath)]
    pub spec: Option<PathBuf>,
    /// The configuration [default: the .cfg beside the spec]
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    pub config: Option<PathBuf>,
    /// Give a constant a value, as in 'N=3' or 'Procs={a, b}', or replace a definition, as in 'Nat<-Small'
    #[arg(long, value_name = "NAME=EXPR", help_heading = "Model")]
    pub constant: Vec<String>,
    /// Also look for modules in this folder
    #[arg(long, short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Model")]
    pub include: Vec<PathBuf>,
    /// Let the spec write files, with JsonSerialize or ndJsonSerialize
    #[arg(long, help_heading = "Model")]
    pub allow_writes: bool,
}

/// What all the commands that check a spec share.
#[derive(Args)]
pub struct Job {
    #[command(flatten)]
    pub files: Files,
    /// Also check this invariant: a name or an expression
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, help_heading = "Questions")]
    pub invariant: Vec<String>,
    /// Also check this temporal property: a name or an expression
    #[arg(long, value_name = "EXPR", help_heading = "Questions")]
    pub property: Vec<String>,
    /// Check nothing, but find a shortest way to a state where this holds
    #[arg(long, value_name = "EXPR", conflicts_with_all = ["invariant", "property"], help_heading = "Questions")]
    pub reach: Option<String>,
    /// Do not count a state without successors as an error
    #[arg(long, help_heading = "Questions")]
    pub no_deadlock: bool,
    /// Decide every property instead of stopping at the first failure
    #[arg(long = "continue", help_heading = "Questions")]
    pub keep_going: bool,
    /// The number of threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = workers, help_heading = "Limits")]
    pub workers: Option<usize>,
    /// Stop after this long, as in 90, 90s, 5m or 2h, and report what is established
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Limits")]
    pub timeout: Option<Duration>,
    /// Stop a search at this much memory, as in 500M or 8G [default: most of what is available]
    #[arg(long, value_name = "SIZE", value_parser = bytes, help_heading = "Limits")]
    pub max_memory: Option<u64>,
    /// Show every variable in every state, not only what changed
    #[arg(long, help_heading = "Output")]
    pub full_trace: bool,
    /// Write a page that steps through the trace
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub html: Option<PathBuf>,
    /// Write the trace in the Informal Trace Format
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub itf: Option<PathBuf>,
}

#[derive(Args)]
pub struct Solver {
    /// Which solver takes the problems without unbounded integers
    #[arg(long, value_enum, default_value_t)]
    pub solver: SolverName,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum CheckEngine {
    /// Search, and let the solvers join in if that takes long
    #[default]
    Auto,
    /// Search every state, on the evaluator or the circuit, whichever is faster
    Explicit,
    /// Search on the circuit only
    Circuit,
    /// Search on the evaluator only
    Evaluator,
    /// Solvers only
    Symbolic,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum SolverEngine {
    /// Hand what the solvers cannot decide to explicit search
    #[default]
    Auto,
    /// Solvers only
    Symbolic,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum SolverName {
    #[default]
    Auto,
    Z3,
    Cadical,
}

/// Far more threads than any machine has cores would only exhaust its memory.
const MAX_WORKERS: usize = 1024;

fn workers(text: &str) -> Result<usize, String> {
    let count =
        if text == "auto" { Some(0) } else { text.parse().ok().filter(|count| (1..=MAX_WORKERS).contains(count)) };
    count.ok_or_else(|| format!("expected `auto`, or a number from 1 to {MAX_WORKERS}"))
}

/// A positive number times the factor of the unit that follows it.
fn quantity(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let (_, factor) = units.iter().find(|(names, _)| names.split('|').any(|name| name.eq_ignore_ascii_case(unit)))?;
    Some(number.trim().parse::<f64>().ok()? * factor).filter(|amount| *amount > 0.0)
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = quantity(text, &[("ms", 0.001), ("|s", 1.0), ("m|min", 60.0), ("h", 3600.0)]);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a time such as 90, 90s, 5m or 2h")
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    let units = [("|b", 0), ("k|kb|kib", 1), ("m|mb|mib", 2), ("g|gb|gib", 3), ("t|tb|tib", 4)];
    let size = quantity(text, &units.map(|(names, power)| (names, 1024f64.powi(power))));
    size.map(|size| size as u64).ok_or("expected a size such as 500M or 8G")
}
