//! A model checker for unannotated TLA+ and PlusCal.
//!
//! [`check`] takes an [`Input`] and [`Options`], and gives a [`Run`], or a [`Rejection`] if the input has errors.
//! Both display as the reports that the command line prints.
//!
//! ```
//! use tla_smt::{Input, Options, Verdict};
//!
//! let spec = r"
//! ---- MODULE Clock ----
//! EXTENDS Naturals
//! VARIABLE hour
//! Init == hour = 1
//! Next == hour' = hour + 1
//! OnTheDial == hour \in 1..12
//! ====";
//! let run = tla_smt::check(&Input::text(spec, "INVARIANT OnTheDial"), &Options::default())?;
//!
//! assert_eq!(run.verdict(), Verdict::Invariant, "{run}");
//! assert_eq!(run.violated(), Some("OnTheDial"));
//! assert_eq!(run.trace().map(|trace| trace.states.len()), Some(13));
//! # Ok::<(), tla_smt::Rejection>(())
//! ```
//!
//! [`Input::file`] reads a spec and its `.cfg` from disk, and [`Options::method`] chooses the engine. The names at
//! the top of this crate are the stable interface. The modules are the stages of the checker, and may change.

pub use model::{Document, Input, Rejection};
pub use run::{Method, Options, Run, Verdict, check, evaluate, parse};
pub use value::Value;

pub mod diagnostic;
pub mod source;
mod threshold;

pub mod pluscal;
pub mod syntax;

pub mod value;

pub mod model;

pub mod eval;

pub mod problem;

pub mod outcome;

pub mod encode;

pub mod solver;

pub mod engine;

pub mod explain;

pub mod run;

pub mod report;
