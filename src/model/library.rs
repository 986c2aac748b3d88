//! The modules that are built in. In them, `Op(a) == NATIVE("Variant")` names a [`super::Builtin`].

macro_rules! modules {
    ($($name:ident)*) => {
        &[$((stringify!($name), include_str!(concat!("library/", stringify!($name), ".tla")))),*]
    };
}

const MODULES: &[(&str, &str)] = modules! {
    Naturals Integers Reals Sequences FiniteSets TLC Bags RealTime TLCExt Randomization Json
    Folds Functions FiniteSetsExt SequencesExt BagsExt Bitwise Combinatorics DyadicRationals Relation Graphs
    UndirectedGraphs Apalache Variants
    TLAPS NaturalsInduction WellFoundedInduction FiniteSetTheorems SequenceTheorems SequencesExtTheorems
    FunctionTheorems BagsTheorems FiniteSetsExtTheorems FoldsTheorems
};

/// A copy of one of these beside a spec is ignored: their TLA+ definitions are not meant to be evaluated.
const STANDARD: &[&str] =
    &["Naturals", "Integers", "Reals", "Sequences", "FiniteSets", "Bags", "TLC", "TLCExt", "Randomization", "Json"];

/// Community modules that other tools bring along, and we do not. A spec that needs one is not wrong.
pub const NOT_BUILT_IN: &[&str] =
    &["IOUtils", "CSV", "SVG", "HTML", "GraphViz", "ShiViz", "Statistics", "VectorClocks"];

pub fn text(name: &str) -> Option<&'static str> {
    MODULES.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|(name, _)| *name)
}

pub fn is_standard(name: &str) -> bool {
    STANDARD.contains(&name)
}

/// The first built-in module with a line that starts to define `operator`.
pub fn home_of(operator: &str) -> Option<&'static str> {
    let defines = |line: &str| {
        let head = line.split_once("==").map_or("", |(head, _)| head);
        let words: Vec<_> = head.split(['(', '[']).next().unwrap_or("").split_whitespace().collect();
        !line.starts_with([' ', '\\', '('])
            && matches!(words[..], [name] | [_, name, _] | [name @ "-.", _] if name == operator)
    };
    MODULES.iter().find(|(_, text)| text.lines().any(defines)).map(|(name, _)| *name)
}
