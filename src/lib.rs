//! A model checker for unannotated TLA+ and PlusCal.

pub mod diagnostic;
pub mod source;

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
