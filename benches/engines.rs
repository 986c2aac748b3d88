//! Times every engine on the example specs, at a small and a large size, beside TLC if a command for it is given.
//! Each time is that of the whole process. The result is a Markdown table.

use clap::Parser;
use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;

const CHECKER: &str = env!("CARGO_BIN_EXE_tla-smt");

#[derive(Parser)]
struct Arguments {
    /// Only the models whose name contains this
    #[arg(default_value = "")]
    only: String,
    /// A command that starts TLC, as in "java -XX:+UseParallelGC -cp /path/to/tla2tools.jar tlc2.TLC"
    #[arg(long)]
    tlc: Option<String>,
    /// Seconds that each of our engines may take
    #[arg(long, default_value_t = 60)]
    timeout: u32,
    /// Show the best of this many runs
    #[arg(long, default_value_t = 1)]
    runs: u32,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

struct Model {
    spec: &'static str,
    /// Without the constants that give the size.
    config: &'static str,
    /// A name and the constants, for each size.
    sizes: [(&'static str, &'static str); 2],
}

const MODELS: &[Model] = &[
    Model {
        spec: "two-phase/TwoPhase",
        config: "SPECIFICATION Spec INVARIANTS TypeOK Atomicity CHECK_DEADLOCK FALSE CONSTANTS Fault = \"none\"",
        sizes: [("3 managers", "RM = {a, b, c}"), ("8 managers", "RM = {a, b, c, d, e, f, g, h}")],
    },
    Model {
        spec: "paxos/Synod",
        config: "SPECIFICATION Spec SYMMETRY FullSymmetry INVARIANTS TypeOK AtMostOneChosen CONSTANTS Blank = Blank \
            Acceptors = {a, b, c} Quorums = {{a, b}, {a, c}, {b, c}} Values = {red, blue}",
        sizes: [("2 rounds", "LastRound = 1"), ("4 rounds", "LastRound = 3")],
    },
    Model {
        spec: "lock-server/LockServer",
        config: "SPECIFICATION Spec INVARIANTS TypeOK Exclusive CHECK_DEADLOCK FALSE CONSTANTS Lock = {k, l}",
        sizes: [("2 clients", "Client = {a, b}"), ("5 clients", "Client = {a, b, c, d, e}")],
    },
    Model {
        spec: "philosophers/DinersHygienic",
        config: "SPECIFICATION Spec INVARIANT NeighboursTakeTurns PROPERTY NobodyStarves CONSTANTS RingStart = FALSE",
        sizes: [("3 seats", "NumSeats = 3"), ("5 seats", "NumSeats = 5")],
    },
    Model {
        spec: "alternating-bit/BitLossy",
        config: "SPECIFICATION StrongSpec CONSTRAINT ShortQueues PROPERTY ImplementsFairHandoff CONSTANTS",
        sizes: [
            ("queues of 3", "Payloads = {p, q} MaxQueue = 3"),
            ("queues of 20", "Payloads = {p, q, r, s} MaxQueue = 20"),
        ],
    },
];

/// The solvers are asked alone, so they have no answer for liveness.
const ENGINES: &[(&str, &[&str])] = &[
    ("check", &["check"]),
    ("explicit", &["check", "--engine", "explicit"]),
    ("circuit", &["check", "--engine", "circuit"]),
    ("evaluator", &["check", "--engine", "evaluator"]),
    ("bmc, 10 steps", &["bmc", "--engine", "symbolic", "--depth", "10"]),
    ("induct", &["induct", "--engine", "symbolic"]),
];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let columns: Vec<&str> =
        ENGINES.iter().map(|(name, _)| *name).chain(arguments.tlc.as_ref().map(|_| "TLC")).collect();
    println!("| Model | States | {} |\n|---|{}", columns.join(" | "), "---:|".repeat(columns.len() + 1));
    for model in MODELS {
        for (size, constants) in model.sizes {
            let name = format!("{}, {size}", model.spec);
            if name.contains(&arguments.only) {
                println!("| {name} | {} |", measure(model, constants, &arguments)?.join(" | "));
            }
        }
    }
    Ok(())
}

/// The cells of one row.
fn measure(model: &Model, constants: &str, arguments: &Arguments) -> Result<Vec<String>, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let spec = prepare(model, constants, folder.path())?;
    let (mut states, mut cells) = (None, Vec::new());
    for (_, engine) in ENGINES {
        let mut command = Command::new(CHECKER);
        command.args(*engine).args([&spec, "--config", "Bench.cfg", "--format", "json"]);
        command.args(["--timeout", &arguments.timeout.to_string()]).current_dir(folder.path());
        let (output, seconds) = best_time(&mut command, arguments.runs)?;
        let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        let count = report["distinct_states"].as_u64().filter(|_| engine[0] == "check" && engine.len() > 1);
        cells.push(match report["verdict"].as_str() {
            Some("unknown") => "undecided".to_owned(),
            Some("ok" | "bounded") if count.is_none_or(|count| count == *states.get_or_insert(count)) => seconds,
            _ => return Err(format!("{engine:?} gave an unexpected answer for {spec}: {report}").into()),
        });
    }
    if let Some((program, rest)) = arguments.tlc.as_deref().and_then(|tlc| tlc.split_once(' ').or(Some((tlc, "")))) {
        let (mut command, cores) = (Command::new(program), std::thread::available_parallelism()?.to_string());
        command.args(rest.split_whitespace()).args(["-workers", &cores, "-lncheck", "final", "-cleanup"]);
        let (output, seconds) = best_time(command.args(["-config", "Bench.cfg", &spec]).current_dir(folder.path()), 1)?;
        cells.push(if output.status.success() { seconds } else { "failed".to_owned() });
    }
    cells.insert(0, states.map_or(String::new(), |count| count.to_string()));
    Ok(cells)
}

/// Copies the spec's folder, with any PlusCal translated for TLC, and returns the name of the spec's file.
fn prepare(model: &Model, constants: &str, folder: &Path) -> Result<String, Box<dyn Error>> {
    let (system, name) = model.spec.split_once('/').ok_or("a spec is named with its folder")?;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("specs").join(system))? {
        let entry = entry?;
        fs::copy(entry.path(), folder.join(entry.file_name()))?;
    }
    fs::write(folder.join("Bench.cfg"), format!("{} {constants}\n", model.config))?;
    let spec = format!("{name}.tla");
    if fs::read_to_string(folder.join(&spec))?.contains("BEGIN TRANSLATION") {
        Command::new(CHECKER).args(["translate", &spec]).current_dir(folder).output()?;
    }
    Ok(spec)
}

fn best_time(command: &mut Command, runs: u32) -> Result<(Output, String), Box<dyn Error>> {
    let mut results = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        results.push((command.output()?, start.elapsed()));
    }
    let (output, time) = results.into_iter().min_by_key(|(_, time)| *time).ok_or("--runs must be at least 1")?;
    Ok((output, format!("{:.3} s", time.as_secs_f64())))
}
