//! Expressions that bind a variable to each element of a set.

use super::Env;
use crate::encode::Bit;
use crate::encode::encoder::Encoder;
use crate::encode::symbolic::{Entry, Former, Sym};
use crate::model::{Binder, Expr, ExprId, Pattern};
use itertools::Itertools;
use smallvec::SmallVec;

impl Encoder<'_> {
    pub(super) fn binder_domain(&mut self, binder: &Binder, env: &Env) -> Sym {
        match binder.domain {
            Some(domain) => self.value(domain, env),
            None => self.gap("this variable ranges over no set"),
        }
    }

    pub(super) fn bind(&mut self, binder: &Binder, element: Sym, env: &Env) -> Env {
        match &binder.pattern {
            Pattern::Single(local) => env.with(*local, element),
            Pattern::Tuple(locals) => {
                let mut items = self.items(element);
                items.resize(locals.len() + 1, (Sym::UNDEFINED, Bit::FALSE));
                self.raise(!items[locals.len() - 1].1);
                self.raise(items[locals.len()].1);
                locals.iter().zip(items).fold(env.clone(), |env, (&local, (item, _))| env.with(local, item))
            }
        }
    }

    fn test_element(&mut self, binder: &Binder, element: Sym, body: ExprId, env: &Env) -> Bit {
        let env = self.bind(binder, element, env);
        self.tail_test(body, &env)
    }

    pub(super) fn quantify(&mut self, binder: &Binder, body: ExprId, env: &Env, exists: bool) -> Bit {
        let domain = self.binder_domain(binder, env);
        let mut undecided = Bit::TRUE;
        for &(element, present) in self.members_in_order(domain).iter() {
            // A loose element may come first in the evaluator's order.
            let spared = element.is_known() && !(exists && self.scope.exhaustive);
            if self.is_halted() || (spared && undecided == Bit::FALSE) {
                continue;
            }
            let (holds, trouble) = self.isolated(|this| this.test_element(binder, element, body, env));
            let trouble = self.terms.and(present, trouble);
            self.raise_if_both(trouble, if spared { undecided } else { Bit::TRUE });
            let decides = self.terms.and(present, holds.negated_if(!exists));
            undecided = self.terms.and(undecided, !decides);
        }
        undecided.negated_if(exists)
    }

    pub(super) fn choose(&mut self, binder: &Binder, body: ExprId, env: &Env) -> Sym {
        let domain = self.binder_domain(binder, env);
        let (mut hits, mut found) = (Vec::new(), Bit::FALSE);
        for &(element, present) in self.members_in_order(domain).iter() {
            if self.is_halted() || (element.is_known() && found == Bit::TRUE) {
                continue;
            }
            let (holds, trouble) = self.isolated(|this| this.test_element(binder, element, body, env));
            let trouble = self.terms.and(present, trouble);
            self.raise_if_both(trouble, if element.is_known() { !found } else { Bit::TRUE });
            let hit = self.terms.and(present, holds);
            found = self.terms.or(found, hit);
            hits.extend((hit != Bit::FALSE).then_some((element, hit)));
        }
        self.raise(!found);
        let least = self.least(&hits);
        self.merge(&least)
    }

    pub(super) fn comprehension(&mut self, expr: ExprId, binder: &Binder, body: ExprId, env: &Env) -> Sym {
        let domain = self.binder_domain(binder, env);
        if self.is_wide(domain) {
            let closure = self.close(expr, env);
            return self.lazy(Former::Filter, &[domain, closure, self.scope.current, self.scope.next]);
        }
        self.filter(domain, |this, element| this.test_element(binder, element, body, env))
    }

    /// Whether `element` satisfies the condition of a comprehension that was not listed.
    pub fn passes_filter(&mut self, closure: Sym, (current, next): (Sym, Sym), element: Sym) -> Bit {
        let program = self.program;
        let Some((Expr::Filter(binder, body), env)) = self.open(closure).map(|(expr, env)| (&program[expr].expr, env))
        else {
            self.gap("this set cannot be described");
            return Bit::FALSE;
        };
        let env = self.bind(binder, element, &env);
        self.in_frames(current, next, |this| this.test(*body, &env))
    }

    pub(super) fn image(&mut self, binders: &[Binder], body: ExprId, env: &Env) -> Sym {
        let mut elements = Vec::new();
        self.collect_image(binders, body, env, Bit::TRUE, &mut elements);
        self.set(elements)
    }

    fn collect_image(&mut self, binders: &[Binder], body: ExprId, env: &Env, guard: Bit, image: &mut Vec<(Sym, Bit)>) {
        let Some((binder, rest)) = binders.split_first() else {
            return image.push((self.value(body, env), guard));
        };
        let domain = self.binder_domain(binder, env);
        for &(element, present) in self.members(domain).iter() {
            let guard = self.terms.and(guard, present);
            if guard != Bit::FALSE && !self.is_halted() {
                self.guarded(present, |this| {
                    let env = this.bind(binder, element, env);
                    this.collect_image(rest, body, &env, guard, image);
                });
            }
        }
    }

    pub(super) fn tabulate(&mut self, function: ExprId, binder: &Binder, env: &Env) -> Sym {
        let domain = self.binder_domain(binder, env);
        let one = self.syms.int(1);
        let is_sequence =
            self.description(domain).is_some_and(|(former, ends)| former == Former::Range && ends[0] == one);
        let members = self.members_in_order(domain);
        let entries = members.iter().map(|&(key, present)| {
            let value = self.guarded(present, |this| this.function_at(function, env, key, &[]));
            Entry { key, present, value }
        });
        let entries = entries.collect_vec();
        self.function(entries, is_sequence)
    }

    /// The body of a function constructor at `key`, applied to `further` keys.
    fn function_at(&mut self, function: ExprId, env: &Env, key: Sym, further: &[Sym]) -> Sym {
        let Expr::Function { this: name, binder, body } = &self.program[function].expr else { return self.fault() };
        let inner = self.bind(binder, key, env);
        match *name {
            Some(name) => {
                let inner = inner.with(name, self.close(function, env));
                self.recurse(*body, |this| this.applied_to(*body, &inner, further, true))
            }
            None => self.applied_to(*body, &inner, further, true),
        }
    }

    /// `expr[keys[0]][keys[1]]...`. A recursive function, one with a wide domain, one that either returns
    /// (`is_result`), and one that may fail somewhere is only evaluated at its key.
    pub(super) fn applied_to(&mut self, expr: ExprId, env: &Env, keys: &[Sym], is_result: bool) -> Sym {
        if let Expr::Apply(function, key) = self.program[expr].expr {
            let keys: SmallVec<[Sym; 4]> = [self.value(key, env)].iter().chain(keys).copied().collect();
            return self.applied_to(function, env, &keys, is_result);
        }
        let Some((&key, further)) = keys.split_first() else { return self.value(expr, env) };
        let (function, inner) = self.resolve(expr, env);
        let Expr::Function { this: name, binder, .. } = &self.program[function].expr else {
            let function = self.value(expr, env);
            return self.apply_in_turn(function, keys);
        };
        let domain = self.binder_domain(binder, &inner);
        if is_result || name.is_some() || self.is_wide(domain) {
            return self.at_point(function, &inner, domain, key, further);
        }
        if let (whole, Bit::FALSE) = self.isolated(|this| this.value(expr, env)) {
            return self.apply_in_turn(whole, keys);
        }
        // It need not have a value at its other points.
        let point = self.at_point(function, &inner, domain, key, &[]);
        self.apply_in_turn(point, further)
    }

    fn apply_in_turn(&mut self, function: Sym, keys: &[Sym]) -> Sym {
        keys.iter().fold(function, |function, &key| self.apply(function, key))
    }

    fn at_point(&mut self, function: ExprId, env: &Env, domain: Sym, key: Sym, further: &[Sym]) -> Sym {
        let keys = self.split_argument(key);
        self.map_cases(&keys, |this, key| {
            let defined = this.contains(domain, key);
            this.raise(!defined);
            if defined == Bit::FALSE { Sym::UNDEFINED } else { this.function_at(function, env, key, further) }
        })
    }
}
