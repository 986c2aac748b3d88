//! Stopping an engine from outside, and watching it work.

use crate::eval::Evaluator;
use crate::model::Program;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

/// Clones share one stop signal. Engines poll it often enough to stop within a fraction of a second.
#[derive(Clone, Default)]
pub struct Control {
    reason: Arc<OnceLock<String>>,
    parent: Option<Arc<Control>>,
    pub progress: Arc<Progress>,
    /// Receives the lines of `Print` and `PrintT`.
    pub print: Option<fn(&str)>,
}

#[derive(Default)]
pub struct Progress {
    pub distinct_states: AtomicU64,
    /// The number of steps within which every state has been checked.
    pub depth: AtomicU64,
}

impl Progress {
    pub fn reach_depth(&self, depth: usize) {
        self.depth.fetch_max(depth as u64, Ordering::Relaxed);
    }
}

impl Control {
    /// A control that stops with this one, and can also be stopped alone.
    pub fn child(&self) -> Control {
        Control { reason: Arc::default(), parent: Some(Arc::new(self.clone())), ..self.clone() }
    }

    /// An evaluator that stops with this control, and prints through it.
    pub fn evaluator<'p>(&'p self, program: &'p Program) -> Evaluator<'p> {
        let evaluator = Evaluator::new(program).stop_when(|| self.is_stopped());
        match self.print {
            Some(print) => evaluator.print_to(print),
            None => evaluator,
        }
    }

    /// The first reason given is kept.
    pub fn stop(&self, reason: impl Into<String>) {
        self.reason.get_or_init(|| reason.into());
    }

    pub fn stop_reason(&self) -> Option<&str> {
        self.reason.get().map(String::as_str).or_else(|| self.parent.as_ref()?.stop_reason())
    }

    pub fn is_stopped(&self) -> bool {
        self.stop_reason().is_some()
    }
}
