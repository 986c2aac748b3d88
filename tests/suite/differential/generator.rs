//! Random well-formed specs with few states.

use super::grammar::*;
use super::tape::Tape;

/// A needle in one of these ranges hides an action from the sampling that shapes are guessed from, so that overflow and
/// widening get their turn. A solver chooses from the narrow ones in bits, and from the wide one as an integer.
const HAYSTACKS: [usize; 4] = [600, 600, 600, 6000];

#[derive(Clone, Default)]
pub struct Spec {
    /// Without its first and last lines. It defines `vars`, `Init` and `Next`.
    pub body: String,
    pub config: String,
    /// The parts of the configuration that name what to check.
    pub questions: String,
    pub liveness: String,
    /// Whether the engines are to go on after a failure.
    pub keep_going: bool,
}

impl Spec {
    pub fn module(&self) -> String {
        format!("---- MODULE Spec ----\n{}====\n", self.body)
    }

    pub fn module_without_needles(&self) -> String {
        HAYSTACKS.iter().fold(self.module(), |text, &size| text.replace(&needle(size), "TRUE"))
    }

    pub fn full_config(&self) -> String {
        format!("{}{}{}", self.config, self.questions, self.liveness)
    }

    pub fn without_liveness(&self) -> Spec {
        Spec { liveness: String::new(), ..self.clone() }
    }
}

/// With `is_typed`, Init admits most values of the variables' types, and is the only invariant.
pub fn spec(tape: &mut Tape, is_typed: bool) -> Spec {
    let (is_counted, may_fail, has_self) = (!is_typed && tape.one_in(3), tape.one_in(4), tape.one_in(2));
    let third = if !is_typed && tape.one_in(3) { ", p3" } else { "" };
    let config = format!("{CONSTANTS} P = {{p1, p2{third}}}\nSPECIFICATION Spec\n");
    let scope = Vec::from_iter(has_self.then(|| ("self".to_owned(), named("proc"))));
    let mut generator =
        Generator { tape, scope, variables: Vec::new(), actions: 0, fresh: 0, is_counted, may_fail, has_self };
    let mut spec = Spec { body: PRELUDE.into(), config, ..Spec::default() };
    generator.behavior(&mut spec, is_typed);
    if is_typed {
        spec.questions = "INVARIANT Init\nCHECK_DEADLOCK FALSE\n".into();
        return spec;
    }
    generator.questions(&mut spec);
    let breaks_symmetry = ["p1", "p2", "CHOOSE", "Live"].iter().any(|word| spec.body[PRELUDE.len()..].contains(word));
    spec.config += tape.pick(&["", if breaks_symmetry { "" } else { "SYMMETRY Swaps\n" }, "", "VIEW vars\n"]);
    spec
}

type Binding = (String, &'static Type);

struct Generator<'t> {
    tape: &'t mut Tape,
    scope: Vec<Binding>,
    variables: Vec<Binding>,
    actions: usize,
    fresh: usize,
    /// Whether a count of steps keeps the spec finite, so that values may grow freely.
    is_counted: bool,
    may_fail: bool,
    /// Whether every formula is quantified over `self`, which then mostly stands for the processes by name.
    has_self: bool,
}

/// What the placeholders of a template stand for.
#[derive(Clone, Copy)]
struct Context<'a> {
    same: &'static Type,
    variable: &'a str,
    depth: usize,
}

fn named(name: &str) -> &'static Type {
    TYPES.iter().find(|kind| kind.name == name).unwrap_or_else(|| panic!("no type is called {name}"))
}

fn needle(haystack: usize) -> String {
    format!(r"\E needle \in 1..{haystack} : needle = 123")
}

fn for_self(quantifier: &str, formula: String) -> String {
    if formula.contains("self") { format!(r"{quantifier} self \in P : {formula}") } else { formula }
}

impl Generator<'_> {
    fn behavior(&mut self, spec: &mut Spec, is_typed: bool) {
        self.variables = ["x", "y", "z"][..=self.tape.below(if is_typed { 2 } else { 3 })]
            .iter()
            .map(|name| (name.to_string(), self.any_type()))
            .collect();
        let mut names: Vec<_> = self.variables.iter().map(|(name, _)| name.as_str()).collect();
        names.extend(self.is_counted.then_some("n"));
        spec.body += &format!("VARIABLES {0}\nvars == <<{0}>>\n", names.join(", "));

        let mut init = Vec::from_iter(self.is_counted.then(|| "n = 0".to_owned()));
        for (variable, same) in self.variables.clone() {
            let template =
                self.tape.pick(&["$v = ?new", "$v = ?new", r"$v \in {?new, ?new}", r"int|\E $a \in 0..1 : $v = ??new"]);
            let template = if is_typed { r"$v \in ?universe" } else { template };
            init.push(format!("({})", self.fill(template, Context { same, variable: &variable, depth: 1 })));
            self.scope.push((variable, same));
        }
        self.scope.extend(self.is_counted.then(|| ("n".to_owned(), named("int"))));
        if is_typed && self.tape.one_in(2) {
            init.push(self.formula(&[r"(?state \/ ?bool)"], 2));
        }
        spec.body += &format!("Init == {}\n", for_self(r"\E", init.join(r" /\ ")));

        for _ in 0..=self.tape.below(3) {
            let action = self.action();
            spec.body += &format!("A{} == {action}\n", self.actions);
            self.actions += 1;
        }
        let mut next: Vec<_> = (0..self.actions).map(|action| format!("A{action}")).collect();
        if self.tape.one_in(12) {
            next.push(format!(r"({} \cdot A0)", self.tape.pick(&next)));
        }
        let fairness = [r" /\ WF_vars(Next)", r" /\ WF_vars($action)", r" /\ SF_vars($action)"];
        let fairness: String = (0..self.tape.below(3)).map(|_| self.formula(&fairness, 0)).collect();
        spec.body += &format!("Next == {}\nSpec == Init /\\ [][Next]_vars{fairness}\n", next.join(r" \/ "));
    }

    fn action(&mut self) -> String {
        let outer = self.scope.len();
        let mut conjuncts = Vec::from_iter(self.is_counted.then(|| r"n < 3 /\ n' = n + 1".to_owned()));
        if self.tape.one_in(3) {
            conjuncts.push(self.expression(named("bool"), 2));
        }
        if self.actions > 0 && self.tape.one_in(8) {
            conjuncts.push(self.formula(&["(ENABLED $action)", "(~ENABLED <<$action>>_vars)"], 0));
        }
        let mut variables = self.variables.clone();
        variables.rotate_left(self.tape.below(self.variables.len()));
        for (variable, same) in variables {
            conjuncts.push(self.hole("assignment", Context { same, variable: &variable, depth: 3 }, same));
            self.scope.push((format!("{variable}'"), same));
        }
        if self.tape.one_in(5) {
            conjuncts.push(self.formula(&[r"(?bool \/ ?bool)"], 2));
        }
        self.scope.truncate(outer);
        if self.tape.one_in(3) {
            conjuncts.insert(0, needle(self.tape.pick(&HAYSTACKS)));
        }
        for_self(r"\E", conjuncts.join(r" /\ "))
    }

    fn questions(&mut self, spec: &mut Spec) {
        let invariants = [r"?state \/ ?bool", r"?bool => (?state \/ ?state)", r"?state \/ ENABLED $action"];
        let mut define = |name: &str, formula: String| {
            let formula = for_self(r"\A", formula);
            spec.body += &format!("{name} == {formula}\n");
            format!(" {name}\n")
        };
        if self.tape.one_in(3) {
            spec.questions += &format!("INVARIANT{}", define("Inv", self.formula(&invariants, 2)));
        }
        if self.tape.one_in(4) {
            spec.liveness = format!("PROPERTY{}", define("Live", self.formula(TEMPORAL, 1)));
        } else if self.tape.one_in(5) {
            spec.config += &format!("CONSTRAINT{}", define("Bound", self.formula(&invariants[..2], 2)));
        }
        let primed: Vec<_> = self.variables.iter().map(|(name, kind)| (format!("{name}'"), *kind)).collect();
        self.scope.extend(primed);
        if self.tape.one_in(6) {
            spec.questions +=
                &format!("PROPERTY{}", define("Steps", format!("[][{}]_vars", self.formula(STEP_PREDICATES, 2))));
        }
        if self.tape.one_in(8) && spec.liveness.is_empty() {
            spec.config += &format!("ACTION_CONSTRAINT{}", define("Allowed", self.formula(STEP_PREDICATES, 2)));
        }
        spec.questions += if self.tape.one_in(4) { "CHECK_DEADLOCK TRUE\n" } else { "CHECK_DEADLOCK FALSE\n" };
    }

    fn formula(&mut self, templates: &[&str], depth: usize) -> String {
        let template = self.tape.pick(templates);
        self.fill(template, Context { same: named("bool"), variable: "", depth })
    }

    fn any_type(&mut self) -> &'static Type {
        &TYPES[self.tape.below(TYPES.len() + 2).saturating_sub(2)]
    }

    fn expression(&mut self, kind: &'static Type, depth: usize) -> String {
        let templates = match if depth == 0 { 0 } else { self.tape.below(12) } {
            0..3 => return self.leaf(kind),
            3 => GENERIC,
            4 if self.may_fail && !kind.partial.is_empty() => kind.partial,
            _ => kind.total,
        };
        let template = self.tape.pick(templates);
        format!("({})", self.fill(template, Context { same: kind, variable: "", depth: depth - 1 }))
    }

    fn leaf(&mut self, kind: &'static Type) -> String {
        let names: Vec<_> = self
            .scope
            .iter()
            .rev()
            .filter(|(_, other)| other.name == kind.name)
            .map(|(name, _)| name.clone())
            .collect();
        let odds = if self.has_self && kind.name == "proc" { 30 } else { 4 };
        if !names.is_empty() && self.tape.below(odds) > 0 {
            self.tape.pick(&names)
        } else {
            self.tape.pick(kind.literals).to_owned()
        }
    }

    /// `shared` is the type of the holes `?any`, `?again` and `?universe`.
    fn hole(&mut self, name: &str, context: Context, shared: &'static Type) -> String {
        match name {
            "same" => self.expression(context.same, context.depth),
            "any" | "again" => self.expression(shared, context.depth),
            "universe" => format!("({})", shared.universe),
            "new" if self.is_counted => self.expression(context.same, context.depth),
            "new" => {
                self.fresh += 1;
                let name = format!("e{}", self.fresh);
                format!(
                    "(LET {name} == {} IN {})",
                    self.expression(context.same, context.depth),
                    context.same.clamp.replace("$e", &name)
                )
            }
            "assignment" => {
                let template = self.tape.pick(if context.depth > 2 { ASSIGNMENTS } else { &ASSIGNMENTS[..6] });
                format!("({})", self.fill(template, Context { depth: 2, ..context }))
            }
            // A predicate that surely reads the state.
            "state" => {
                let (variable, kind) = self.tape.pick(&self.variables);
                format!("({variable} {} {})", self.tape.pick(&["#", "="]), self.expression(kind, context.depth))
            }
            _ => self.expression(named(name), context.depth),
        }
    }

    fn fill(&mut self, template: &str, context: Context) -> String {
        let is_prefix = |(types, _): &(&str, &str)| types.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b',');
        let (types, template) = template.split_once('|').filter(is_prefix).unwrap_or(("", template));
        let mut text = template.replace("$v", context.variable);
        if text.contains("$action") {
            text = text.replace("$action", &format!("A{}", self.tape.below(self.actions)));
        }
        let mut bound = Vec::new();
        for (kind, placeholder) in types.split_terminator(',').zip(["$a", "$b"]) {
            self.fresh += 1;
            bound.push((format!("k{}", self.fresh), if kind == "same" { context.same } else { named(kind) }));
            text = text.replace(placeholder, &format!("k{}", self.fresh));
        }
        let shared = if text.contains("?any") { self.any_type() } else { context.same };
        let mut pieces = text.split('?');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        let outer = self.scope.len();
        for piece in pieces {
            if piece.is_empty() {
                self.scope.extend(bound.clone());
                continue;
            }
            let (name, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(piece.len()));
            filled += &self.hole(name, context, shared);
            filled += rest;
            self.scope.truncate(outer);
        }
        filled
    }
}
