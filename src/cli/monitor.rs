//! A thread beside the run that shows its progress, and ends the process if it ignores a request to stop.

use super::Failure;
use super::arguments::Format;
use std::io::{IsTerminal, Write};
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use tla_smt::diagnostic::Diagnostic;
use tla_smt::engine::{Control, explicit::resident_bytes};
use tla_smt::model::Fault;
use tla_smt::report::words::{count, number};

const TICK: Duration = Duration::from_millis(250);
/// Shorter runs show no progress.
const QUIET: Duration = Duration::from_secs(1);
/// The time between lines when standard error is not a terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
/// How long an engine may take to stop.
const GRACE: Duration = Duration::from_secs(5);
const ERASE_LINE: &str = "\r\x1b[K";

pub fn watching<T>(control: &Control, format: Format, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_running, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut monitor = Monitor::new(control);
            while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                monitor.tick(format);
            }
            monitor.erase();
        });
        work()
    })
}

struct Monitor<'a> {
    control: &'a Control,
    start: Instant,
    on_terminal: bool,
    /// When the last line was shown, and the number of states then.
    shown: Option<(Instant, u64)>,
    stopping_since: Option<Instant>,
}

impl<'a> Monitor<'a> {
    fn new(control: &'a Control) -> Self {
        let on_terminal = std::io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        Monitor { control, start: Instant::now(), on_terminal, shown: None, stopping_since: None }
    }

    fn tick(&mut self, format: Format) {
        if let Some(reason) = self.control.stop_reason()
            && self.stopping_since.get_or_insert_with(Instant::now).elapsed() > GRACE
        {
            self.erase();
            std::process::exit(
                Failure::plain(Fault::Unsupported, Diagnostic::new(reason)).reply(format).print().into(),
            );
        }
        let (then, states_then) = self.shown.unwrap_or((self.start, 0));
        if then.elapsed() < if self.on_terminal { QUIET } else { LOG_INTERVAL } {
            return;
        }
        let states = self.control.progress.distinct_states.load(Ordering::Relaxed);
        let rate = states.saturating_sub(states_then) as f64 / then.elapsed().as_secs_f64();
        let search = if states == 0 {
            String::new()
        } else {
            format!("{}, {} a second, ", count(states, "state"), number(rate as u64))
        };
        let depth = self.control.progress.depth.load(Ordering::Relaxed);
        let memory = sysinfo::System::new().map_or(0, |mut system| resident_bytes(&mut system));
        let line = format!("{} s: {search}depth {depth}, {} MB", self.start.elapsed().as_secs(), number(memory >> 20));
        say(&if self.on_terminal { format!("{ERASE_LINE}{line}") } else { line + "\n" });
        self.shown = Some((Instant::now(), states));
    }

    fn erase(&self) {
        if self.on_terminal && self.shown.is_some() {
            say(ERASE_LINE);
        }
    }
}

fn say(text: &str) {
    // Progress that cannot be shown is no reason to stop.
    let _ = std::io::stderr().write_all(text.as_bytes());
}
