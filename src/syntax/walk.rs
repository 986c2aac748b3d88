//! Generic access to the parts of syntax trees, for passes that rewrite them.

use super::ast::*;

/// Runs a step of a recursion over a tree, on more stack if it is needed.
pub fn deeper<R>(step: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(128 << 10, 2 << 20, step)
}

/// The direct subexpressions of something, and the names that it binds.
#[derive(Default)]
pub struct Parts<'a> {
    pub children: Vec<&'a mut Expr>,
    pub binders: Vec<&'a mut Name>,
}

impl<'a> Parts<'a> {
    pub fn of(expr: &'a mut Expr) -> Self {
        let mut parts = Parts::default();
        parts.add_expr(expr);
        parts
    }

    pub fn of_unit(unit: &'a mut Unit) -> Self {
        let mut parts = Parts::default();
        parts.add_unit(unit);
        parts
    }

    fn add_expr(&mut self, expr: &'a mut Expr) {
        use ExprKind::*;
        match &mut expr.kind {
            Number(_) | Decimal(_) | String(_) => {}
            Apply(_, items) | And(items) | Or(items) | Set(items) | Tuple(items) => self.children.extend(items),
            Path(path) => {
                for selector in path {
                    if let Selector::Name(_, arguments) | Selector::Arguments(arguments) = selector {
                        self.children.extend(arguments);
                    }
                }
            }
            Lambda(params, body) => {
                self.binders.extend(params);
                self.children.push(body);
            }
            Label(_, _, body) => self.children.push(body),
            If(condition, yes, no) => self.children.extend([&mut **condition, yes, no]),
            Case(arms, other) => {
                self.children.extend(arms.iter_mut().flat_map(|(condition, value)| [condition, value]));
                self.children.extend(other.as_deref_mut());
            }
            Let(units, body) => {
                units.iter_mut().for_each(|unit| self.add_unit(unit));
                self.children.push(body);
            }
            Bind(_, bounds, body) => self.add_bounds(bounds, body),
            Record(fields) | RecordSet(fields) => self.children.extend(fields.iter_mut().map(|(_, value)| value)),
            FunctionSet(first, second) | Subscripted(_, first, second) => self.children.extend([&mut **first, second]),
            Index(function, access) => {
                self.children.push(function);
                self.children.extend(access.key_mut());
            }
            Except(function, updates) => {
                self.children.push(function);
                for update in updates {
                    self.children.extend(update.path.iter_mut().filter_map(Access::key_mut));
                    self.children.push(&mut update.value);
                }
            }
        }
    }

    fn add_bounds(&mut self, bounds: &'a mut [Bound], body: &'a mut Expr) {
        for bound in bounds {
            match &mut bound.pattern {
                Pattern::Single(name) => self.binders.push(name),
                Pattern::Tuple(names) => self.binders.extend(names),
            }
            self.children.extend(&mut bound.domain);
        }
        self.children.push(body);
    }

    fn add_signatures(&mut self, signatures: &'a mut [Signature]) {
        self.binders.extend(signatures.iter_mut().map(|signature| &mut signature.name));
    }

    fn add_unit(&mut self, unit: &'a mut Unit) {
        match &mut unit.kind {
            UnitKind::Constants(signatures) | UnitKind::Recursive(signatures) => self.add_signatures(signatures),
            UnitKind::Variables(names) => self.binders.extend(names),
            UnitKind::Operator { name, params, body } => {
                self.binders.push(name);
                self.add_signatures(params);
                self.children.push(body);
            }
            UnitKind::Function { name, bounds, body } => {
                self.binders.push(name);
                self.add_bounds(bounds, body);
            }
            UnitKind::Instance(instance) => {
                self.binders.extend(&mut instance.name);
                self.add_signatures(&mut instance.params);
                self.children.extend(instance.substitutions.iter_mut().map(|(_, value)| value));
            }
            UnitKind::Assume { name, body } | UnitKind::Axiom { name, body } => {
                self.binders.extend(name);
                self.children.push(body);
            }
            UnitKind::Theorem { name, body } => {
                self.binders.extend(name);
                self.children.extend(body);
            }
            UnitKind::Module(module) => self.binders.push(&mut module.name),
        }
    }
}

impl Access {
    pub fn key_mut(&mut self) -> Option<&mut Expr> {
        match self {
            Access::Field(_) => None,
            Access::Key(key) => Some(key),
        }
    }
}

impl Expr {
    /// Calls `change` on every subexpression, the inner ones first. What it puts in is not visited.
    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Expr)) {
        deeper(|| Parts::of(self).children.into_iter().for_each(|child| child.rewrite(change)));
        change(self);
    }

    /// The number of nodes, and the height.
    pub fn measure(&mut self) -> (usize, usize) {
        let children = Parts::of(self).children.into_iter().map(|child| deeper(|| child.measure()));
        children.fold((1, 1), |(size, height), child| (size + child.0, height.max(child.1 + 1)))
    }
}
