//! What each node of the IR knows about itself: its level, its free locals and its purity.

use super::*;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

impl Pattern {
    pub fn locals(&self) -> &[LocalId] {
        match self {
            Pattern::Single(local) => std::slice::from_ref(local),
            Pattern::Tuple(locals) => locals,
        }
    }
}

impl Expr {
    /// The direct subexpressions, in the order written. The body of a called definition is not one.
    pub fn children(&self) -> SmallVec<[ExprId; 4]> {
        use Expr::*;
        match self {
            Const(_) | Var(_) | Local(_) | Lambda(_) | Unsupported(_) => SmallVec::new(),
            Mapped(_, a) | Prime(a) | Unchanged(a) | Enabled { action: a, .. } | Always(a) | Eventually(a) => {
                SmallVec::from_slice(&[*a])
            }
            Let { value: a, body: b, .. }
            | Implies(a, b)
            | Apply(a, b)
            | MayStutter { action: a, subscript: b }
            | MustChange { action: a, subscript: b }
            | Compose(a, b)
            | LeadsTo(a, b)
            | Fair { step: a, enabled: b, .. } => SmallVec::from_slice(&[*a, *b]),
            If(a, b, c) => SmallVec::from_slice(&[*a, *b, *c]),
            Call(_, all) | CallLocal(_, all) | Builtin(_, all) | And(all) | Or(all) | SetOf(all) | Tuple(all) => {
                SmallVec::from_slice(all)
            }
            Case(arms, other) => arms.iter().flat_map(|&(test, value)| [test, value]).chain(*other).collect(),
            Exists(binder, body)
            | Forall(binder, body)
            | Choose(binder, body)
            | Filter(binder, body)
            | Function { binder, body, .. } => binder.domain.into_iter().chain([*body]).collect(),
            Map(binders, body) => binders.iter().filter_map(|binder| binder.domain).chain([*body]).collect(),
            Except(function, updates) => {
                let parts = updates.iter().flat_map(|update| update.path.iter().copied().chain([update.value]));
                [*function].into_iter().chain(parts).collect()
            }
            Record(fields) | RecordSet(fields) => fields.iter().map(|(_, value)| *value).collect(),
        }
    }

    /// The definition that this node calls or passes.
    pub fn def(&self) -> Option<DefId> {
        if let Expr::Call(def, _) | Expr::Lambda(def) = self { Some(*def) } else { None }
    }

    fn binds(&self, candidate: LocalId) -> bool {
        use Expr::*;
        let has = |binder: &Binder| binder.pattern.locals().contains(&candidate);
        match self {
            Let { local, .. } => *local == candidate,
            Exists(binder, _) | Forall(binder, _) | Choose(binder, _) | Filter(binder, _) => has(binder),
            Function { this, binder, .. } => *this == Some(candidate) || has(binder),
            Map(binders, _) => binders.iter().any(has),
            Except(_, updates) => updates.iter().any(|update| update.old == candidate),
            _ => false,
        }
    }
}

impl Program {
    /// Appends a node whose children are already there.
    pub fn add(&mut self, expr: Expr, span: Span) -> ExprId {
        let id = self.add_bare(expr, span);
        self.annotate(id);
        id
    }

    /// Appends a definition that is not recursive.
    pub fn add_def(&mut self, name: Name, params: Vec<LocalId>, body: ExprId) -> DefId {
        self.defs.push(Def { name, params, captures: Vec::new(), body, recursive: false, library: false });
        let def = DefId(self.defs.len() as u32 - 1);
        self.capture(def);
        def
    }

    /// Appends a node that [`Self::annotate_all`] will complete.
    pub(super) fn add_bare(&mut self, expr: Expr, span: Span) -> ExprId {
        self.nodes.push(Node { expr, span, level: Level::Constant, free: Box::default(), impure: false });
        ExprId(self.nodes.len() as u32 - 1)
    }

    /// Annotates the definitions, callees first, and then the other nodes. Definitions that call each other are
    /// repeated until nothing changes.
    pub(super) fn annotate_all(&mut self) {
        let bodies: Vec<_> = self.defs.iter().map(|def| self.subexpressions(def.body)).collect();
        let mut calls = DiGraph::<(), ()>::new();
        let vertices: Vec<_> = bodies.iter().map(|_| calls.add_node(())).collect();
        for (&caller, body) in vertices.iter().zip(&bodies) {
            let callees = body.iter().filter_map(|&id| self[id].expr.def());
            calls.extend_with_edges(callees.map(|callee| (caller, NodeIndex::new(callee.index()))));
        }
        for group in petgraph::algo::kosaraju_scc(&calls) {
            let recursive = group.len() > 1 || calls.contains_edge(group[0], group[0]);
            group.iter().for_each(|def| self.defs[def.index()].recursive = recursive);
            loop {
                let mut changed = false;
                for def in group.iter().map(|def| DefId(def.index() as u32)) {
                    bodies[def.index()].iter().for_each(|&id| changed |= self.annotate(id));
                    self.capture(def);
                }
                if !(recursive && changed) {
                    break;
                }
            }
        }
        let in_definitions: FxHashSet<_> = bodies.into_iter().flatten().collect();
        for id in (0..self.nodes.len() as u32).map(ExprId).filter(|id| !in_definitions.contains(id)) {
            self.annotate(id);
        }
        self.forget_unused_function_names();
    }

    fn forget_unused_function_names(&mut self) {
        for index in 0..self.nodes.len() {
            if let Expr::Function { this: Some(name), body, .. } = self.nodes[index].expr
                && !self[body].free.contains(&name)
                && let Expr::Function { this, .. } = &mut self.nodes[index].expr
            {
                *this = None;
            }
        }
    }

    /// `root` and the nodes below it, children first.
    pub fn subexpressions(&self, root: ExprId) -> Vec<ExprId> {
        self.closure(root, false)
    }

    /// The nodes that evaluating `root` may reach, through calls too.
    pub fn reachable(&self, root: ExprId) -> Vec<ExprId> {
        self.closure(root, true)
    }

    fn closure(&self, root: ExprId, through_calls: bool) -> Vec<ExprId> {
        let (mut found, mut seen, mut next) = (vec![root], FxHashSet::from_iter([root]), 0);
        while let Some(&id) = found.get(next) {
            let body = self[id].expr.def().filter(|_| through_calls).map(|def| self[def].body);
            found.extend(self[id].expr.children().into_iter().chain(body).filter(|&child| seen.insert(child)));
            next += 1;
        }
        found.sort_unstable();
        found
    }

    /// Whether it is a constant whose only impurity is chance. As in TLC, one draw then serves the whole run.
    pub fn is_drawn_once(&self, def: DefId) -> bool {
        let (def, body) = (&self[def], &self[self[def].body]);
        let has_effect = |id: &ExprId| match self[*id].expr {
            Expr::Builtin(builtin, _) => {
                !builtin.is_pure() && !matches!(builtin, Builtin::RandomElement | Builtin::RandomSubset)
            }
            _ => false,
        };
        let is_constant = def.params.is_empty() && body.free.is_empty() && body.level == Level::Constant;
        body.impure && is_constant && !self.reachable(def.body).iter().any(has_effect)
    }

    fn capture(&mut self, def: DefId) {
        let free = self[self[def].body].free.iter().copied();
        self.defs[def.index()].captures = free.filter(|local| !self[def].params.contains(local)).collect();
    }

    /// Returns whether anything changed.
    fn annotate(&mut self, id: ExprId) -> bool {
        let expr = &self[id].expr;
        let children = expr.children();
        let level = self.level_of(expr, &children);
        let free = self.free_in(expr, &children);
        let impure = children.iter().any(|&child| self[child].impure)
            || expr.def().is_some_and(|def| self[self[def].body].impure && !self.is_drawn_once(def))
            || matches!(expr, Expr::Builtin(builtin, _) if !builtin.is_pure());
        let node = &mut self.nodes[id.index()];
        let changed = (node.level, &node.free, node.impure) != (level, &free, impure);
        (node.level, node.free, node.impure) = (level, free, impure);
        changed
    }

    fn free_in(&self, expr: &Expr, children: &[ExprId]) -> Box<[LocalId]> {
        let below = children.iter().flat_map(|&child| self[child].free.iter().copied());
        let mut free: Vec<_> = below.filter(|&local| !expr.binds(local)).collect();
        match expr {
            Expr::Local(local) | Expr::CallLocal(local, _) => free.push(*local),
            Expr::Call(def, _) | Expr::Lambda(def) => free.extend(&self[*def].captures),
            _ => {}
        }
        free.sort_unstable();
        free.dedup();
        free.into()
    }

    fn level_of(&self, expr: &Expr, children: &[ExprId]) -> Level {
        let highest = children.iter().map(|&child| self[child].level).max().unwrap_or(Level::Constant);
        match expr {
            Expr::Var(_) | Expr::Enabled { .. } => Level::State,
            Expr::Mapped(..) => highest.max(Level::State),
            Expr::Prime(_)
            | Expr::Unchanged(_)
            | Expr::MayStutter { .. }
            | Expr::MustChange { .. }
            | Expr::Compose(..) => highest.max(Level::Action),
            Expr::Always(_) | Expr::Eventually(_) | Expr::LeadsTo(..) | Expr::Fair { .. } => Level::Temporal,
            Expr::Unsupported(name) if matches!(&**name, r"\EE" | r"\AA" | "-+->") => Level::Temporal,
            Expr::Lambda(def) => self[self[*def].body].level,
            Expr::Let { local, value, body } => self[*body].level.max(self.passed_level(*value, *local, *body)),
            Expr::Call(def, _) if self[*def].recursive => highest.max(self[self[*def].body].level),
            Expr::Call(def, arguments) => {
                let Def { params, body, .. } = &self[*def];
                let passed =
                    params.iter().zip(arguments).map(|(&param, &value)| self.passed_level(value, param, *body));
                passed.fold(self[*body].level, Level::max)
            }
            _ => highest,
        }
    }

    /// What binding `local` to `value` adds to the level of `body`.
    fn passed_level(&self, value: ExprId, local: LocalId, body: ExprId) -> Level {
        match self[value].level {
            _ if !self[body].free.contains(&local) => Level::Constant,
            level if level <= Level::State || self.exposes(body, local, &mut FxHashSet::default()) => level,
            _ => Level::State,
        }
    }

    /// Whether `local` counts in `id` outside every ENABLED. `seen` has the questions already asked.
    fn exposes(&self, id: ExprId, local: LocalId, seen: &mut FxHashSet<(ExprId, LocalId)>) -> bool {
        if !self[id].free.contains(&local) || !seen.insert((id, local)) {
            return false;
        }
        let mut passes =
            |value: ExprId, name, body| self[value].free.contains(&local) && self.exposes(body, name, seen);
        match &self[id].expr {
            Expr::Enabled { .. } => false,
            Expr::Local(_) | Expr::CallLocal(..) | Expr::Lambda(_) => true,
            Expr::Let { local: name, value, body } => passes(*value, *name, *body) || self.exposes(*body, local, seen),
            Expr::Call(def, arguments) => {
                let Def { params, body, .. } = &self[*def];
                params.iter().zip(arguments).any(|(&param, &value)| passes(value, param, *body))
                    || self.exposes(*body, local, seen)
            }
            other => other.children().into_iter().any(|child| self.exposes(child, local, seen)),
        }
    }
}
