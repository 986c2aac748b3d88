//! Prints syntax trees as TLA+ that parses back to the same trees.
//!
//! A list of conjuncts or disjuncts is infix when it fits on the line, and bulleted otherwise. Every line break
//! is aligned to something inside the current item, so it stays to the right of the item's bullet.

use super::ast::*;
use super::operators::{Fixity, Operator};
use super::walk::deeper;
use itertools::Itertools;
use pretty::{Arena, DocAllocator, DocBuilder};

const WIDTH: usize = 100;

type Doc<'a> = DocBuilder<'a, Arena<'a>>;

pub fn expression(expr: &Expr) -> String {
    let arena = Arena::new();
    Printer(&arena).expr(expr).pretty(WIDTH).to_string()
}

pub fn unit(unit: &Unit) -> String {
    let arena = Arena::new();
    Printer(&arena).unit(unit).pretty(WIDTH).to_string()
}

/// How an expression behaves next to an operator.
#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Closed,
    Operator(&'static Operator),
    /// Takes in whatever follows it.
    Open,
}

/// The operator, if the application is written with it between or beside the operands.
fn applied_operator(name: &Name, operands: &[Expr]) -> Option<&'static Operator> {
    let fits =
        |operator: &&Operator| operands.len() == operator.arity() || operator.name == "\\X" && operands.len() > 2;
    Operator::find(&name.text).filter(fits)
}

fn grip(expr: &Expr) -> Grip {
    use ExprKind::*;
    match &expr.kind {
        Apply(name, operands) => applied_operator(name, operands).map_or(Grip::Closed, Grip::Operator),
        Bind(Binding::Filter | Binding::Map | Binding::Function, ..) => Grip::Closed,
        And(_) | Or(_) | If(..) | Case(..) | Let(..) | Bind(..) | Lambda(..) | Label(..) => Grip::Open,
        _ => Grip::Closed,
    }
}

fn is_assignment(expr: &Expr) -> bool {
    let is_primed = |expr: &Expr| matches!(&expr.kind, ExprKind::Apply(name, _) if name.text == "'");
    matches!(&expr.kind, ExprKind::Apply(name, operands) if name.text == "=" && operands.iter().any(is_primed))
}

fn quoted(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t"), ("\x0c", "\\f")];
    format!("\"{}\"", escapes.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped)))
}

fn names(names: &[Name]) -> String {
    names.iter().map(|name| &name.text).join(", ")
}

/// `name(a, b)`, or `a + b` for a symbol.
fn head(name: &Name, params: &[String]) -> String {
    match (Operator::find(&name.text).map(|operator| operator.fixity), params) {
        (_, []) => name.text.clone(),
        (Some(Fixity::Prefix), [only]) => format!("{} {only}", name.text),
        (Some(Fixity::Postfix), [only]) => format!("{only} {}", name.text),
        (Some(_), [left, right]) => format!("{left} {} {right}", name.text),
        _ => format!("{}({})", name.text, params.join(", ")),
    }
}

fn signatures(signatures: &[Signature]) -> Vec<String> {
    signatures.iter().map(|signature| head(&signature.name, &vec!["_".to_owned(); signature.arity])).collect()
}

#[derive(Clone, Copy)]
struct Printer<'a>(&'a Arena<'a>);

impl<'a> Printer<'a> {
    /// Columns are counted in characters, as the parser does, whatever their width on a screen.
    fn text(self, text: impl Into<String>) -> Doc<'a> {
        let text = text.into();
        let (length, content) = (text.chars().count(), self.0.alloc(pretty::Doc::OwnedText(text.into())));
        DocBuilder(self.0, pretty::Doc::RenderLen(length, content).into())
    }

    /// Separated by commas, as many on a line as fit.
    fn filled(self, items: impl IntoIterator<Item = Doc<'a>>) -> Doc<'a> {
        let mut items = items.into_iter();
        let first = items.next().unwrap_or_else(|| self.0.nil());
        items.fold(first, |all, item| all + "," + (self.0.line() + item).group()).align()
    }

    /// Separated by commas, on one line or on a line each.
    fn stacked(self, items: impl IntoIterator<Item = Doc<'a>>) -> Doc<'a> {
        self.0.intersperse(items, self.text(",") + self.0.line()).align().group()
    }

    /// `body` after `head`, or indented on the next line.
    fn hanging(self, head: Doc<'a>, body: Doc<'a>) -> Doc<'a> {
        (head + (self.0.line() + body).nest(2)).align().group()
    }

    fn unit(self, unit: &Unit) -> Doc<'a> {
        let define = |head: Doc<'a>, body| self.hanging(head + " ==", body);
        let declare = |keyword: &str, items: Vec<String>| {
            let plural = if items.len() > 1 && keyword != "RECURSIVE" { "S" } else { "" };
            self.text(format!("{keyword}{plural} ")) + self.filled(items.into_iter().map(|item| self.text(item)))
        };
        let state = |keyword: &str, name: &Option<Name>, body| {
            self.text(format!("{keyword} {}", name.iter().map(|name| format!("{} == ", name.text)).join(""))) + body
        };
        let printed = match &unit.kind {
            UnitKind::Constants(constants) => declare("CONSTANT", signatures(constants)),
            UnitKind::Variables(names) => declare("VARIABLE", names.iter().map(|name| name.text.clone()).collect()),
            UnitKind::Recursive(operators) => declare("RECURSIVE", signatures(operators)),
            UnitKind::Operator { name, params, body } => {
                define(self.text(head(name, &signatures(params))), self.expr(body))
            }
            UnitKind::Function { name, bounds, body } => {
                define(self.text(&name.text) + self.bounds(bounds).brackets(), self.expr(body))
            }
            UnitKind::Instance(instance @ Instance { name: None, .. }) => self.instance(instance),
            UnitKind::Instance(instance @ Instance { name: Some(name), params, .. }) => {
                define(self.text(head(name, &signatures(params))), self.instance(instance))
            }
            UnitKind::Assume { name, body } => state("ASSUME", name, self.expr(body)),
            UnitKind::Axiom { name, body } => state("AXIOM", name, self.expr(body)),
            UnitKind::Theorem { name, body } => {
                let sequent = || self.text("ASSUME TRUE PROVE TRUE");
                state("THEOREM", name, body.as_ref().map_or_else(sequent, |body| self.expr(body)))
            }
            UnitKind::Module(module) => deeper(|| self.module(module)),
        };
        if unit.local { self.text("LOCAL ") + printed } else { printed }
    }

    fn module(self, module: &Module) -> Doc<'a> {
        let extends = (!module.extends.is_empty()).then(|| self.text(format!("EXTENDS {}", names(&module.extends))));
        let lines = [self.text(format!("---- MODULE {} ----", module.name.text))].into_iter().chain(extends);
        let lines = lines.chain(module.units.iter().map(|unit| self.unit(unit))).chain([self.text("====")]);
        self.0.intersperse(lines, self.0.hardline())
    }

    fn instance(self, instance: &Instance) -> Doc<'a> {
        let with = if instance.substitutions.is_empty() { "" } else { " WITH " };
        let substitution = |(name, value): &(Name, Expr)| self.text(format!("{} <- ", name.text)) + self.expr(value);
        self.text(format!("INSTANCE {}{with}", instance.module.text))
            + self.stacked(instance.substitutions.iter().map(substitution))
    }

    fn expr(self, expr: &Expr) -> Doc<'a> {
        use ExprKind::*;
        let items = |items: &[Expr]| self.filled(items.iter().map(|item| self.expr(item)));
        let fields = |fields: &[(Name, Expr)], separator: &str| {
            let field =
                |(name, value): &(Name, Expr)| self.text(format!("{}{separator}", name.text)) + self.expr(value);
            self.stacked(fields.iter().map(field)).brackets()
        };
        deeper(|| match &expr.kind {
            Number(number) => self.text(number.to_string()),
            Decimal(digits) => self.text(if digits.starts_with('.') { format!("0{digits}") } else { digits.clone() }),
            String(text) => self.text(quoted(text)),
            Apply(name, operands) => match applied_operator(name, operands) {
                Some(operator) => self.operation(operator, operands),
                None => self.text(&name.text) + self.arguments(operands),
            },
            Path(path) => self.0.intersperse(path.iter().map(|selector| self.selector(selector)), "!"),
            Lambda(params, body) => self.hanging(self.text(format!("LAMBDA {} :", names(params))), self.expr(body)),
            Label(name, params, body) => {
                let params = params.iter().map(|param| param.text.clone()).collect_vec();
                self.text(format!("{} :: ", head(name, &params))) + self.expr(body)
            }
            And(items) => self.junction("/\\ ", items),
            Or(items) => self.junction("\\/ ", items),
            If(condition, yes, no) => {
                let part = |keyword, part: &Expr| self.text(keyword) + self.expr(part);
                let parts = [part("IF ", condition), part("THEN ", yes), part("ELSE ", no)];
                self.0.intersperse(parts, self.0.line()).align().group()
            }
            Case(arms, other) => self.case(arms, other.as_deref()),
            Let(units, body) => {
                let units = self.0.intersperse(units.iter().map(|unit| self.unit(unit)), self.0.hardline()).align();
                (self.text("LET ") + units + self.0.line() + "IN " + self.expr(body)).align().group()
            }
            Bind(binding, bounds, body) => self.binding(*binding, bounds, body),
            Set(members) => items(members).braces(),
            Tuple(members) => items(members).enclose("<<", ">>"),
            Record(record) => fields(record, " |-> "),
            RecordSet(record) => fields(record, " : "),
            FunctionSet(domain, range) => (self.closed_off(domain) + " -> " + self.expr(range)).brackets(),
            Index(function, access) => self.before_suffix(function) + self.access(access),
            Except(function, updates) => {
                let updates = self.stacked(updates.iter().map(|update| self.update(update)));
                (self.expr(function) + " EXCEPT " + updates).brackets()
            }
            Subscripted(form, action, subscript) => self.subscripted(*form, action, subscript),
        })
    }

    fn parenthesised_if(self, needed: bool, expr: &Expr) -> Doc<'a> {
        if needed { self.expr(expr).parens() } else { self.expr(expr) }
    }

    fn closed_off(self, expr: &Expr) -> Doc<'a> {
        self.parenthesised_if(grip(expr) == Grip::Open, expr)
    }

    fn before_suffix(self, expr: &Expr) -> Doc<'a> {
        let is_closed = match grip(expr) {
            Grip::Closed => !matches!(expr.kind, ExprKind::Subscripted(..)),
            Grip::Operator(operator) => operator.fixity == Fixity::Postfix,
            Grip::Open => false,
        };
        self.parenthesised_if(!is_closed, expr)
    }

    fn operand(self, expr: &Expr, of: &Operator, is_first: bool) -> Doc<'a> {
        let is_bare = match grip(expr) {
            Grip::Closed => true,
            Grip::Operator(inner) if inner == of && of.fixity == Fixity::LeftAssociative => {
                is_first && of.name != "\\X"
            }
            Grip::Operator(inner) => inner.low > of.high,
            Grip::Open => false,
        };
        self.parenthesised_if(!is_bare, expr)
    }

    fn operation(self, operator: &Operator, operands: &[Expr]) -> Doc<'a> {
        if operator.fixity == Fixity::Postfix {
            return self.before_suffix(&operands[0]) + operator.name;
        }
        let first = self.operand(&operands[0], operator, true);
        match operator.name {
            "-." => self.text("-") + first,
            "~" | "[]" | "<>" => self.text(operator.name) + first,
            name if operator.fixity == Fixity::Prefix => self.text(name) + " " + first,
            name => operands[1..].iter().fold(first, |left, right| {
                let right = self.operand(right, operator, false);
                match name {
                    ".." => left + name + right,
                    "=" | "\\in" => left + " " + name + " " + right,
                    _ => (left + (self.0.line() + name + " " + right).nest(2)).align().group(),
                }
            }),
        }
    }

    fn arguments(self, arguments: &[Expr]) -> Doc<'a> {
        // Without the spaces, `(*` would open a comment and `(+)` would be one symbol.
        let argument = |argument: &Expr| match &argument.kind {
            ExprKind::Apply(name, none) if none.is_empty() && Operator::find(&name.text).is_some() => {
                self.text(format!(" {} ", name.text))
            }
            _ => self.expr(argument),
        };
        if arguments.is_empty() { self.0.nil() } else { self.filled(arguments.iter().map(argument)).parens() }
    }

    fn selector(self, selector: &Selector) -> Doc<'a> {
        match selector {
            Selector::Name(name, arguments) => self.text(&name.text) + self.arguments(arguments),
            Selector::Position(position) => self.text(&position.text),
            Selector::Arguments(arguments) => self.arguments(arguments),
        }
    }

    fn junction(self, bullet: &'static str, items: &[Expr]) -> Doc<'a> {
        let item = |item: &Expr| {
            let is_loose = match grip(item) {
                Grip::Operator(operator) => operator.low <= 3,
                other => other == Grip::Open,
            };
            let on_one_line = |text| self.0.nil().flat_alt(self.text(if is_loose { text } else { "" }));
            on_one_line("(") + self.expr(item) + on_one_line(")")
        };
        let is_tall = items.len() == 1 || items.iter().any(is_assignment);
        let separator = if is_tall { self.0.hardline() } else { self.0.line() } + bullet;
        let list = self.0.intersperse(items.iter().map(item), separator);
        let first_bullet = if is_tall { self.text(bullet) } else { self.text(bullet).flat_alt(self.0.nil()) };
        // A failing flat layout makes every enclosing group break, so that nothing follows on the last line.
        (first_bullet + list + if is_tall { self.0.nil().flat_alt(self.0.fail()) } else { self.0.nil() })
            .align()
            .group()
    }

    fn case(self, arms: &[(Expr, Expr)], other: Option<&Expr>) -> Doc<'a> {
        let arms = arms.iter().map(|(condition, value)| self.closed_off(condition) + " -> " + self.closed_off(value));
        let arms = arms.chain(other.map(|value| self.text("OTHER -> ") + self.closed_off(value)));
        (self.text("CASE ") + self.0.intersperse(arms, self.0.line() + "[] ").nest(2)).align().group()
    }

    fn bounds(self, bounds: &[Bound]) -> Doc<'a> {
        let member = Operator::find("\\in");
        self.filled(bounds.iter().map(|bound| {
            let pattern = match &bound.pattern {
                Pattern::Single(name) => self.text(&name.text),
                Pattern::Tuple(parts) => self.text(format!("<<{}>>", names(parts))),
            };
            let domain = bound.domain.as_ref().zip(member);
            pattern + domain.map(|(domain, member)| self.text(" \\in ") + self.operand(domain, member, false))
        }))
    }

    fn binding(self, binding: Binding, bounds: &[Bound], body: &Expr) -> Doc<'a> {
        let bounds = self.bounds(bounds);
        let keyword = match binding {
            Binding::Filter => return self.hanging(bounds + " :", self.expr(body)).braces(),
            Binding::Function => return self.hanging(bounds + " |->", self.expr(body)).brackets(),
            Binding::Map => {
                let is_ambiguous = matches!(grip(body), Grip::Open | Grip::Operator(Operator { name: "\\in", .. }));
                return self.hanging(self.parenthesised_if(is_ambiguous, body) + " :", bounds).braces();
            }
            Binding::Forall => "\\A ",
            Binding::Exists => "\\E ",
            Binding::TemporalForall => "\\AA ",
            Binding::TemporalExists => "\\EE ",
            Binding::Choose => "CHOOSE ",
        };
        self.hanging(self.text(keyword) + bounds + " :", self.expr(body))
    }

    fn access(self, access: &Access) -> Doc<'a> {
        match access {
            Access::Field(name) => self.text(format!(".{}", name.text)),
            Access::Key(key) => match &key.kind {
                ExprKind::Tuple(keys) if keys.len() > 1 => {
                    self.filled(keys.iter().map(|key| self.expr(key))).brackets()
                }
                _ => self.expr(key).brackets(),
            },
        }
    }

    fn update(self, update: &Update) -> Doc<'a> {
        let path = self.0.concat(update.path.iter().map(|access| self.access(access)));
        self.hanging(self.text("!") + path + " =", self.expr(&update.value))
    }

    fn subscripted(self, form: Subscripted, action: &Expr, subscript: &Expr) -> Doc<'a> {
        let is_bare = subscript.as_identifier().is_some() || matches!(subscript.kind, ExprKind::Tuple(_));
        let (action, subscript) = (self.expr(action), self.parenthesised_if(!is_bare, subscript));
        match form {
            Subscripted::MayStutter => action.enclose("[", "]_") + subscript,
            Subscripted::MustChange => action.enclose("<<", ">>_") + subscript,
            Subscripted::WeakFairness => self.text("WF_") + subscript + action.parens(),
            Subscripted::StrongFairness => self.text("SF_") + subscript + action.parens(),
        }
    }
}
