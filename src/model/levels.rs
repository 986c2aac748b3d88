//! Level checking: which expressions may be primed, and what may stand under a temporal operator.

use super::*;
use rustc_hash::FxHashSet;

impl Level {
    /// With its article, for messages.
    pub fn describe(self) -> &'static str {
        match self {
            Level::Constant => "a constant",
            Level::State => "a state-level expression",
            Level::Action => "an action",
            Level::Temporal => "a temporal formula",
        }
    }
}

impl Program {
    pub(super) fn level_errors(&self) -> Vec<Diagnostic> {
        self.nodes.iter().filter_map(|node| self.level_error(node)).collect()
    }

    fn level_error(&self, node: &Node) -> Option<Diagnostic> {
        let blame = |id: ExprId, message: &str| {
            Diagnostic::new(message).label(self[id].span, format!("this is {}", self[id].level.describe()))
        };
        let at_most = |id: ExprId, limit, message| (self[id].level > limit).then(|| blame(id, message));
        let is_action = |id: &ExprId| self[*id].level == Level::Action;
        match &node.expr {
            Expr::Prime(inner) => at_most(*inner, Level::State, "only a state-level expression can be primed"),
            Expr::Unchanged(inner) => at_most(*inner, Level::State, "UNCHANGED needs a state-level expression"),
            Expr::Mapped(_, value) => at_most(*value, Level::State, "a variable must be replaced by a state function"),
            Expr::Enabled { action, .. } => at_most(*action, Level::Action, "ENABLED needs an action"),
            Expr::MayStutter { action, subscript } | Expr::MustChange { action, subscript } => {
                at_most(*subscript, Level::State, "a subscript must be a state-level expression")
                    .or_else(|| at_most(*action, Level::Action, "only an action can take a subscript"))
            }
            Expr::Always(inner) if is_action(inner) && !self.may_be_subscripted(*inner, true) => {
                Some(blame(*inner, "`[]` of an action must allow stuttering").help("write `[][A]_vars`"))
            }
            Expr::Eventually(inner) if is_action(inner) && !self.may_be_subscripted(*inner, false) => {
                Some(blame(*inner, "`<>` of an action must rule out stuttering").help("write `<><<A>>_vars`"))
            }
            Expr::LeadsTo(a, b) => {
                [*a, *b].into_iter().find(is_action).map(|action| blame(action, "`~>` cannot take an action"))
            }
            Expr::And(_) | Expr::Or(_) | Expr::Implies(..) if node.level == Level::Temporal => {
                let action = node.expr.children().into_iter().find(is_action)?;
                Some(blame(action, "an action cannot be combined with a temporal formula").help("write `[][A]_vars`"))
            }
            Expr::Call(def, arguments) => {
                let Def { name, params, body, .. } = &self[*def];
                let mut actions = params.iter().zip(arguments).filter(|(_, argument)| is_action(argument));
                let (_, &twice) = actions.find(|(param, _)| self.primes(*body, **param, &mut FxHashSet::default()))?;
                Some(blame(twice, &format!("`{}` primes this argument, which has a prime already", name.text)))
            }
            _ => None,
        }
    }

    /// False only if the action is certainly not `[A]_v` (when `stutters`) or `<<A>>_v`.
    fn may_be_subscripted(&self, id: ExprId, stutters: bool) -> bool {
        match &self[id].expr {
            Expr::MayStutter { .. } => stutters,
            Expr::MustChange { .. } => !stutters,
            Expr::Local(_) | Expr::CallLocal(..) | Expr::Let { .. } => true,
            Expr::Call(def, _) => self[*def].recursive || self.may_be_subscripted(self[*def].body, stutters),
            _ => false,
        }
    }

    fn primes(&self, id: ExprId, local: LocalId, seen: &mut FxHashSet<ExprId>) -> bool {
        let node = &self[id];
        if node.level < Level::Action || !node.free.contains(&local) || !seen.insert(id) {
            return false;
        }
        match &node.expr {
            Expr::Prime(inner) | Expr::Unchanged(inner) => matches!(self[*inner].expr, Expr::Local(_)),
            Expr::Call(def, arguments) => self[*def].params.iter().zip(arguments).any(|(&param, &argument)| {
                self.primes(argument, local, seen)
                    || matches!(self[argument].expr, Expr::Local(passed) if passed == local)
                        && self.primes(self[*def].body, param, seen)
            }),
            other => other.children().into_iter().any(|child| self.primes(child, local, seen)),
        }
    }
}
