//! pluscal
