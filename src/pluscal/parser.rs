//! The grammar of PlusCal, in its C syntax and its P syntax.

use super::ast::*;
use crate::diagnostic::Diagnostic;
use crate::source::FileId;
use crate::syntax::Parsed;
use crate::syntax::ast::{Expr, Name, Unit};
use crate::syntax::expression::{access, expression};
use crate::syntax::input::*;
use crate::syntax::lexer::Lexer;
use crate::syntax::module::module_unit;
use crate::syntax::token::{Token, text_at};
use chumsky::prelude::*;

const KEYWORDS: &[&str] = &[
    "assert",
    "await",
    "begin",
    "call",
    "define",
    "do",
    "either",
    "else",
    "elsif",
    "end",
    "fair",
    "goto",
    "if",
    "macro",
    "or",
    "print",
    "procedure",
    "process",
    "return",
    "skip",
    "then",
    "variable",
    "variables",
    "when",
    "while",
    "with",
];

/// Parses the algorithm whose `--` is at `start`.
pub fn parse(file: FileId, text: &str, start: usize) -> Parsed<Algorithm> {
    let mut tokens = Lexer::new(file, text, start).tokens(algorithm_end())?;
    for at in 0..tokens.len() {
        if tokens[at].text == "||" && starts_assignment(&tokens[at + 1..]) {
            tokens[at].operator = None;
        }
    }
    let syntax = Syntax { braces: uses_braces(&tokens), expr: expression() };
    run(syntax.algorithm(), &tokens)
}

fn uses_braces(tokens: &[Token]) -> bool {
    text_at(tokens, if text_at(tokens, 1) == "fair" { 4 } else { 3 }) == "{"
}

/// Accepts the last token of the algorithm, or else the end of the comment that holds it.
fn algorithm_end() -> impl FnMut(&[Token]) -> bool {
    let mut open_braces = 0;
    move |tokens| match tokens {
        [.., end, last] if end.text == "end" && last.text == "algorithm" => true,
        [.., star, last] if last.text == ")" => star.text.ends_with('*') && star.span.end == last.span.start,
        [.., last] if matches!(last.text, "{" | "}") => {
            open_braces += last.nesting();
            open_braces == 0 && uses_braces(tokens)
        }
        _ => false,
    }
}

fn starts_assignment(tokens: &[Token]) -> bool {
    let mut depth = 0;
    let mut after_target = tokens.iter().skip_while(|token| {
        depth += token.nesting();
        depth > 0 || token.is_word() || matches!(token.text, "." | "]")
    });
    after_target.next().is_some_and(|token| token.text == ":=")
}

fn is_name(token: &Token) -> bool {
    token.is_identifier() && !KEYWORDS.contains(&token.text)
}

fn name<'a>() -> impl Grammar<'a, Name> + Copy {
    described("a name", is_name).map(Token::name)
}

fn optional_semicolon<'a>() -> impl Grammar<'a, ()> + Copy {
    given(";").or_not().ignored()
}

/// A `;`, which may be left out after a block and before what ends one.
fn statement_end<'a>() -> Rule<'a, ()> {
    let implied = custom(|input: &mut Cursor<'a, '_>| {
        let (at, tokens) = (position(input), input.state().tokens);
        let after_block = tokens[at - 1].text == "}" || tokens[at - 2].text == "end";
        let before_end = matches!(tokens[at].text, "}" | "end" | "else" | "elsif" | "or");
        (after_block || before_end).then_some(()).ok_or_else(EmptyErr::default)
    });
    choice((given(";").ignored(), implied, token(";").ignored())).boxed()
}

fn items<'a, O: 'a>(item: impl Grammar<'a, O>) -> Rule<'a, Vec<O>> {
    list(item).or_not().map(Option::unwrap_or_default).delimited_by(token("("), token(")")).boxed()
}

fn fairness<'a>() -> Rule<'a, Fairness> {
    let fair = given("fair").ignore_then(given("+").to(Fairness::Strong).or(empty().to(Fairness::Weak)));
    fair.or_not().map(Option::unwrap_or_default).boxed()
}

fn label<'a>() -> Rule<'a, Label> {
    let fairness = given("+").to(Fairness::Strong).or(given("-").to(Fairness::Unfair)).or_not();
    group((ahead(|rest| text_at(rest, 1) == ":"), name(), token(":"), fairness))
        .map(|((), name, _, fairness)| Label { name, fairness })
        .boxed()
}

fn compound(keyword: &Token, kind: StatementKind) -> Block {
    vec![Statement { label: None, kind, span: keyword.span }]
}

struct Syntax<'a> {
    braces: bool,
    expr: Rule<'a, Expr>,
}

impl<'a> Syntax<'a> {
    fn algorithm(&self) -> Rule<'a, Algorithm> {
        let statement = self.statement();
        let body = |keyword| self.body(&statement, keyword);
        let macros = group((given("macro"), name(), items(name()), body("macro")))
            .map(|(_, name, params, body)| Macro { name, params, body });
        let procedures =
            group((given("procedure"), name(), items(self.declaration()), self.variables(), body("procedure"))).map(
                |(_, name, params, variables, body)| Routine { name, role: Role::Procedure, params, variables, body },
            );
        let is_process = |rest: &[Token]| {
            rest.iter().find(|token| !matches!(token.text, "fair" | "+")).is_some_and(|token| token.text == "process")
        };
        let identity = self.maybe_parenthesised(name().then(self.choice()).boxed());
        let process =
            group((ahead(is_process), fairness(), token("process"), identity, self.variables(), body("process"))).map(
                |((), fairness, _, (name, identity), variables, body)| Routine {
                    name,
                    role: Role::Process { identity, fairness },
                    params: Vec::new(),
                    variables,
                    body,
                },
            );
        let main_body = if self.braces { body("") } else { token("begin").ignore_then(sequence(&statement)).boxed() };
        let code = choice((
            process.boxed().repeated().at_least(1).collect().map(Ok),
            fairness().then(main_body).map(Err),
            expected("`process`"),
        ));
        let header = group((token("--"), given("fair").or_not(), token("algorithm"), identifier())).boxed();
        let (open, close) = match self.braces {
            true => (token("{").ignored().boxed(), token("}").ignored().boxed()),
            false => (empty().boxed(), token("end").then(token("algorithm")).ignored().boxed()),
        };
        let (macros, procedures) = (macros.repeated().collect().boxed(), procedures.repeated().collect().boxed());
        group((header, open, self.variables(), self.definitions(), macros, procedures, code.boxed(), close))
            .map(|((_, fair, _, name), (), variables, definitions, macros, routines, code, ())| {
                let mut algorithm =
                    Algorithm { name, is_fair: fair.is_some(), variables, definitions, macros, routines };
                algorithm.add_code(code);
                algorithm
            })
            .boxed()
    }

    fn maybe_parenthesised<O: 'a>(&self, inner: Rule<'a, O>) -> Rule<'a, O> {
        let parenthesised = inner.clone().delimited_by(token("("), token(")"));
        if self.braces { parenthesised.boxed() } else { inner.or(parenthesised).boxed() }
    }

    /// The body of a macro, a procedure or a process.
    fn body(&self, statement: &Rule<'a, Block>, keyword: &'static str) -> Rule<'a, Block> {
        let body = match self.braces {
            true => sequence(statement).delimited_by(token("{"), token("}")).boxed(),
            false => token("begin").ignore_then(closed(statement, keyword)).boxed(),
        };
        body.then_ignore(optional_semicolon()).boxed()
    }

    fn definitions(&self) -> Rule<'a, Vec<Unit>> {
        let units = ahead(|rest| rest[0].text != "end").ignore_then(module_unit(&self.expr)).repeated().collect();
        let block = match self.braces {
            true => units.delimited_by(token("{"), token("}")).boxed(),
            false => units.then_ignore(token("end").then(token("define"))).boxed(),
        };
        block.delimited_by(given("define"), optional_semicolon()).or_not().map(Option::unwrap_or_default).boxed()
    }

    fn choice(&self) -> Rule<'a, Choice> {
        let equal = token("=").ignore_then(self.expr.clone()).map(Choice::Equal);
        equal.or(token("\\in").ignore_then(self.expr.clone()).map(Choice::Among)).boxed()
    }

    fn declaration(&self) -> Rule<'a, Declaration> {
        name().then(self.choice().or_not()).map(|(name, value)| Declaration { name, value }).boxed()
    }

    fn variables(&self) -> Rule<'a, Vec<Declaration>> {
        let keyword = given("variables").or(given("variable"));
        keyword.ignore_then(separated(self.declaration())).or_not().map(Option::unwrap_or_default).boxed()
    }

    /// A statement with its label and its `;`. A block in braces gives all of its statements.
    fn statement(&self) -> Rule<'a, Block> {
        recursive(|statement| {
            let statement = statement.boxed();
            let simple =
                self.simple().map_with(|kind, matched| vec![Statement { label: None, kind, span: span_of(matched) }]);
            let unlabelled = match self.braces {
                true => self.c_compound(&statement).or(simple.then_ignore(statement_end())).boxed(),
                false => self.p_compound(&statement).or(simple).then_ignore(statement_end()).boxed(),
            };
            nested(label().or_not().then(unlabelled).map_with(attach_label).boxed())
        })
        .boxed()
    }

    fn simple(&self) -> Rule<'a, StatementKind> {
        let expr = || self.expr.clone();
        let assignment = group((name(), access(&self.expr).repeated().collect(), token(":="), expr()))
            .map(|(variable, path, _, value)| Assignment { variable, path, value });
        let assignments = assignment.separated_by(given("||")).at_least(1).collect().map(StatementKind::Assign);
        let call = name().then(items(expr())).boxed();
        let is_macro_call = |rest: &[Token]| is_name(&rest[0]) && text_at(rest, 1) == "(";
        choice([
            given("await").or(given("when")).ignore_then(expr()).map(StatementKind::Await).boxed(),
            given("print").ignore_then(expr()).map(StatementKind::Print).boxed(),
            given("assert").ignore_then(expr()).map(StatementKind::Assert).boxed(),
            given("skip").to(StatementKind::Skip).boxed(),
            given("return").to(StatementKind::Return).boxed(),
            given("goto").ignore_then(name()).map(StatementKind::Goto).boxed(),
            given("call")
                .ignore_then(call.clone())
                .map(|(name, with)| StatementKind::Call(name, with, Resume::Next))
                .boxed(),
            ahead(is_macro_call).ignore_then(call).map(|(name, with)| StatementKind::Macro(name, with)).boxed(),
            ahead(|rest| is_name(&rest[0])).ignore_then(assignments).boxed(),
            expected("a statement").boxed(),
        ])
        .boxed()
    }

    fn with_choices(&self) -> Rule<'a, Vec<(Name, Choice)>> {
        self.maybe_parenthesised(separated(name().then(self.choice()).boxed()))
    }

    fn c_compound(&self, statement: &Rule<'a, Block>) -> Rule<'a, Block> {
        let test = self.expr.clone().delimited_by(token("("), token(")")).boxed();
        let otherwise = given("else").ignore_then(statement.clone()).or_not().map(Option::unwrap_or_default);
        let branches = statement.clone().separated_by(given("or")).at_least(1).collect();
        choice([
            sequence(statement).delimited_by(given("{"), token("}")).then_ignore(optional_semicolon()).boxed(),
            group((given("if"), test.clone(), statement.clone(), otherwise))
                .map(|(keyword, test, yes, no)| compound(keyword, StatementKind::If(test, yes, no)))
                .boxed(),
            group((given("while"), test, statement.clone()))
                .map(|(keyword, test, body)| compound(keyword, StatementKind::While(test, body)))
                .boxed(),
            given("either").then(branches).map(|(keyword, all)| compound(keyword, StatementKind::Either(all))).boxed(),
            group((given("with"), self.with_choices(), statement.clone()))
                .map(|(keyword, choices, body)| compound(keyword, StatementKind::With(choices, body)))
                .boxed(),
        ])
        .boxed()
    }

    fn p_compound(&self, statement: &Rule<'a, Block>) -> Rule<'a, Block> {
        let conditional = recursive(|conditional| {
            let otherwise = choice((
                token("elsif").rewind().ignore_then(conditional),
                token("else").ignore_then(sequence(statement)),
                empty().to(Vec::new()),
            ));
            let parts = group((given_any(|_| true), self.expr.clone(), token("then"), sequence(statement), otherwise));
            nested(parts.map(|(keyword, test, _, yes, no)| compound(keyword, StatementKind::If(test, yes, no))).boxed())
        });
        let branches = sequence(statement).separated_by(token("or")).at_least(1).collect();
        choice([
            given("if").rewind().ignore_then(conditional).then_ignore(token("end").then(token("if"))).boxed(),
            group((given("while"), self.expr.clone(), token("do"), closed(statement, "while")))
                .map(|(keyword, test, _, body)| compound(keyword, StatementKind::While(test, body)))
                .boxed(),
            group((given("either"), branches, token("end"), token("either")))
                .map(|(keyword, all, _, _)| compound(keyword, StatementKind::Either(all)))
                .boxed(),
            group((given("with"), self.with_choices(), token("do"), closed(statement, "with")))
                .map(|(keyword, choices, _, body)| compound(keyword, StatementKind::With(choices, body)))
                .boxed(),
        ])
        .boxed()
    }
}

/// One or more, with `,` or `;` between them and perhaps after the last.
fn separated<'a, O: 'a>(item: Rule<'a, O>) -> Rule<'a, Vec<O>> {
    item.separated_by(token(",").or(token(";"))).allow_trailing().at_least(1).collect().boxed()
}

fn sequence<'a>(statement: &Rule<'a, Block>) -> Rule<'a, Block> {
    statement
        .clone()
        .repeated()
        .at_least(1)
        .collect()
        .map(|blocks: Vec<Block>| blocks.into_iter().flatten().collect())
        .boxed()
}

/// Statements, and then `end keyword`.
fn closed<'a>(statement: &Rule<'a, Block>, keyword: &'static str) -> Rule<'a, Block> {
    sequence(statement).then_ignore(token("end").then(token(keyword))).boxed()
}

fn attach_label((label, mut block): (Option<Label>, Block), matched: &mut Matched) -> Block {
    if let Some(label) = label
        && let Some(Label { name: Name { span, .. }, .. }) = block[0].label.replace(label)
    {
        let error = Diagnostic::new("a statement can have only one label").label(span, "this is its second");
        matched.state().errors.push(error);
    }
    block
}

impl Algorithm {
    /// Adds the processes, or else the main body with its fairness.
    fn add_code(&mut self, code: Result<Vec<Routine>, (Fairness, Block)>) {
        match code {
            Ok(processes) => self.routines.extend(processes),
            Err((fairness, body)) => {
                self.is_fair |= fairness != Fairness::Unfair;
                let name = self.name.clone();
                self.routines.push(Routine { name, role: Role::Main, params: Vec::new(), variables: Vec::new(), body });
            }
        }
    }
}
