//! Printing against parsing: a printed tree parses back to itself.

use crate::specs;
use fastrand::Rng;
use tla_smt::source::{FileId, Span};
use tla_smt::syntax::ast::{Unit, UnitKind};
use tla_smt::syntax::{parse_expression, parse_module, print};

/// A tree as text, without its spans.
pub fn shape(tree: &impl std::fmt::Debug) -> String {
    let text = format!("{tree:?}");
    let mut parts = text.split("Span {");
    parts.next().into_iter().chain(parts.map(|part| part.split_once('}').unwrap().1)).collect()
}

/// Each `?` is an operand, `$i` an infix operator, and `$p` a prefix one.
const FORMS: &[&str] = &[
    "? $i ?",
    "? $i ?",
    "? $i ?",
    "$p ?",
    r"? /\ ? /\ ?",
    r"? \/ ? \/ ?",
    r"x' = ? /\ ?",
    r"/\ ?",
    r"? \X ? \X ?",
    "?'",
    "?^+",
    "?[?]",
    "?[?, ?]",
    "?.field",
    "F(?, * , LAMBDA a, b : ?)",
    "I(?)!Op(?)!1",
    "label(a) :: ?",
    "IF ? THEN ? ELSE ?",
    "CASE ? -> ? [] ? -> ?",
    "CASE ? -> ? [] OTHER -> ?",
    r"LET a == ? RECURSIVE G(_) G(b) == ? f[c \in ?] == ? a ++ b == ? IN ?",
    "LET a == ? IN ?",
    r"\E a, b \in ?, <<c, d>> \in ? : ?",
    r"\AA a : ?",
    r"CHOOSE a \in ? : ?",
    r"{a \in ? : ?}",
    r"{? : a \in ?}",
    r"[a \in ? |-> ?]",
    "{?, ?}",
    "<<?, ?>>",
    "[a |-> ?, b |-> ?]",
    "[a : ?]",
    "[? -> ?]",
    "[? EXCEPT ![?].a = ?, ![?, ?] = @]",
    "[?]_?",
    "<<?>>_?",
    "WF_?(x)",
    "SF_v?",
];
const INFIX: &str = r"=> <=> ~> /\ \/ = # < \in \cdot @@ :> \ \cup \cap .. + % \X - \div * \o ^ (+) ||";
const PREFIX: &str = "~ - [] <> ENABLED UNCHANGED SUBSET DOMAIN";
const LEAVES: &[&str] = &["x", "1", "2.5", "{}", "<<>>", r#""加\"\\\n(*""#, "a_name_long_enough_to_break_the_line"];

/// An expression with every operand in parentheses.
fn random_expression(rng: &mut Rng, depth: usize) -> String {
    if depth == 0 || rng.u8(..5) == 0 {
        return (*rng.choice(LEAVES).unwrap()).to_owned();
    }
    let mut pick = |words: &'static str| rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap();
    let (infix, prefix) = (pick(INFIX), pick(PREFIX));
    let form = rng.choice(FORMS).unwrap().replace("$i", infix).replace("$p", prefix);
    let parts = form.split('?').map(str::to_owned);
    parts.reduce(|before, after| format!("{before}( {} ){after}", random_expression(rng, depth - 1))).unwrap()
}

#[test]
fn random_expressions_survive_printing() {
    for seed in 0..3000 {
        let written = random_expression(&mut Rng::with_seed(seed), 4);
        let parse =
            |text: &str| parse_expression(FileId(0), text).unwrap_or_else(|errors| panic!("{text}\n{errors:?}")).0;
        let tree = parse(&written);
        let printed = print::expression(&tree);
        assert!(shape(&parse(&printed)) == shape(&tree), "seed {seed}:\n{written}\nwas printed as\n{printed}");
    }
}

#[test]
fn the_example_specs_survive_printing() {
    for path in specs::files("tla") {
        let parse = |text: &str| UnitKind::Module(parse_module(FileId(0), text).unwrap().module);
        let module =
            Unit { kind: parse(&std::fs::read_to_string(&path).unwrap()), local: false, span: Span::default() };
        assert!(shape(&parse(&print::unit(&module))) == shape(&module.kind), "{}", path.display());
    }
}
