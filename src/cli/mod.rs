//! The commands: from arguments to a run, and from its result to output and an exit code.

mod arguments;
mod checking;
mod files;
mod monitor;
mod translate;

use anstream::{AutoStream, ColorChoice};
use arguments::{Arguments, Command, Files, Format};
use clap::{CommandFactory, Parser};
use serde::Serialize;
use serde_json::json;
use std::io::Write;
use std::process::ExitCode;
use tla_smt::diagnostic::Diagnostic;
use tla_smt::engine::Control;
use tla_smt::model::{self, Document, Fault, Input, Rejection};
use tla_smt::outcome::our_bug;
use tla_smt::report::{itf, json, text};
use tla_smt::run::{self, Verdict};
use tla_smt::source::Sources;

/// The exit code for output that could not be written, as in `sysexits.h`.
const CANNOT_WRITE: u8 = 74;

/// What `eval` knows when no spec is named.
const CALCULATOR: &str = "---- MODULE Calculator ----
EXTENDS Integers, Sequences, FiniteSets, Bags, TLC, SequencesExt, FiniteSetsExt, Functions
====";

/// What a command has to say, in the format asked for.
struct Reply {
    output: String,
    may_have_colour: bool,
    exit_code: u8,
}

struct Failure(Box<Rejection>);

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Failure {
        Failure(Box::new(rejection))
    }
}

impl Failure {
    fn plain(fault: Fault, error: Diagnostic) -> Failure {
        Rejection { fault, diagnostics: vec![error], sources: Sources::default() }.into()
    }

    fn reply(&self, format: Format) -> Reply {
        Reply::new(format, self.0.fault.into(), || text::rejection(&self.0), || json::rejection(&self.0))
    }
}

impl Reply {
    fn new<Json: Serialize>(
        format: Format,
        verdict: Verdict,
        text: impl FnOnce() -> String,
        json: impl FnOnce() -> Json,
    ) -> Reply {
        let output = match format {
            Format::Text => text(),
            Format::Json => to_json(&json()),
        };
        Reply { output, may_have_colour: format == Format::Text, exit_code: verdict.exit_code() }
    }

    /// A reader that has seen enough and closed the pipe does not change the exit code.
    fn print(&self) -> u8 {
        let colour = if self.may_have_colour { ColorChoice::Auto } else { ColorChoice::Always };
        let mut stdout = AutoStream::new(std::io::stdout().lock(), colour);
        match stdout.write_all(self.output.as_bytes()).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                complain("Error", &format!("cannot write the report: {error}"));
                CANNOT_WRITE
            }
            _ => self.exit_code,
        }
    }
}

fn to_json(report: &impl Serialize) -> String {
    serde_json::to_string(report).expect("the keys of a report are strings") + "\n"
}

fn complain(heading: &str, message: &str) {
    // With standard error gone too, there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "{heading}: {message}");
}

/// Sends the lines of `Print` to standard error.
fn printing_control() -> Control {
    let mut control = Control::default();
    control.print = Some(|line| drop(writeln!(std::io::stderr(), "{line}")));
    control
}

pub fn main() -> ExitCode {
    let Arguments { command, format } = Arguments::try_parse().unwrap_or_else(|error| refuse_arguments(&error));
    report_panics(format);
    let reply = run::with_large_stack(|| execute(command, format).unwrap_or_else(|failure| failure.reply(format)));
    ExitCode::from(reply.print())
}

fn refuse_arguments(error: &clap::Error) -> ! {
    let words: Vec<_> = std::env::args_os().collect();
    let json =
        words.windows(2).any(|pair| pair == ["--format", "json"]) || words.iter().any(|word| word == "--format=json");
    if !json || !error.use_stderr() {
        error.exit();
    }
    let message = error.to_string();
    let message = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    std::process::exit(Failure::plain(Fault::Config, Diagnostic::new(message)).reply(Format::Json).print().into())
}

/// A panic on any thread ends the run at once, as `unknown`.
fn report_panics(format: Format) {
    let usual = std::panic::take_hook();
    let first = std::sync::Mutex::new(());
    std::panic::set_hook(Box::new(move |panic| {
        let _others_wait = first.lock();
        usual(panic);
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        let message = our_bug(&format!("{}{place}", panic.payload_as_str().unwrap_or("a panic")));
        std::process::exit(Failure::plain(Fault::Unsupported, Diagnostic::new(message)).reply(format).print().into());
    }));
}

fn execute(command: Command, format: Format) -> Result<Reply, Failure> {
    match command {
        Command::Parse { files, syntax_only } => parse(&files, syntax_only, format),
        Command::Translate { spec, check } => translate::execute(spec, check, format),
        Command::Eval { expression, files } => evaluate(&expression, &files, format),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "tla-smt", &mut script);
            Ok(Reply { output: String::from_utf8_lossy(&script).into_owned(), may_have_colour: false, exit_code: 0 })
        }
        checking => checking::Request::from(checking).execute(format),
    }
}

fn parse(files: &Files, syntax_only: bool, format: Format) -> Result<Reply, Failure> {
    let mut input = files.input()?;
    let names_config =
        files.spec.as_ref().is_some_and(|spec| spec.extension().is_some_and(|extension| extension == "cfg"));
    input.config.take_if(|_| files.config.is_none() && !names_config);
    if syntax_only {
        model::check_syntax(&input)?
    } else {
        run::parse(&input)?
    }
    let text = || format!("No errors in {}.\n", input.spec.name());
    Ok(Reply::new(format, Verdict::Ok, text, || json!({ "verdict": Verdict::Ok })))
}

fn evaluate(expression: &str, files: &Files, format: Format) -> Result<Reply, Failure> {
    let mut input = Input::new(Document::Text { name: "Calculator.tla".into(), text: CALCULATOR.into() }, None);
    if files.spec.is_some() || files.config.is_some() {
        input = files.input()?;
    }
    files.add_to(&mut input);
    let value = run::evaluate(&input, expression, &run::Options { control: printing_control(), ..Default::default() })?;
    let json = || json!({ "verdict": Verdict::Ok, "text": value.to_string(), "value": itf::ItfValue(&value) });
    Ok(Reply::new(format, Verdict::Ok, || format!("{value}\n"), json))
}
