//! Choices in an action: one branch for each element while they are few, and otherwise inputs for the solver.

use super::{Branch, Env, Mode};
use crate::encode::Bit;
use crate::encode::encoder::Encoder;
use crate::encode::symbolic::{Entry, Former, Numeric, Sym};
use crate::encode::word::{Word, digit_count};
use crate::model::{Builtin, Expr, ExprId};
use crate::threshold::threshold;
use itertools::Itertools;

/// A described set with more elements than this is left to the solver.
const FEW_ELEMENTS: usize = threshold(24, 2);
/// A listed set with more elements than this is too, unless its elements are there only sometimes.
const MANY_ELEMENTS: usize = threshold(256, 2);
/// Within a conjunction, more branches than this become one.
const MANY_BRANCHES: usize = threshold(128, 2);
/// A range with more elements than this is chosen from as a word, or as an integer.
const NARROW_RANGE: i128 = threshold(64, 2);

impl Encoder<'_> {
    /// The elements of `domain`, each with the branch that chooses it.
    pub(super) fn elements(&mut self, domain: ExprId, env: &Env, branch: Branch) -> Vec<(Sym, Branch)> {
        if self.may_choose(&branch)
            && let Some((element, inside)) =
                self.within(&branch, domain, env, |this| this.wide_choice(domain, env, &branch))
        {
            return self.chosen(element, inside, branch);
        }
        let set = self.within(&branch, domain, env, |this| this.value(domain, env));
        self.each_member(set, branch)
    }

    fn each_member(&mut self, set: Sym, branch: Branch) -> Vec<(Sym, Branch)> {
        let members = self.guarded(branch.guard, |this| this.members_in_order(set));
        members.iter().filter_map(|&(element, present)| Some((element, self.restrict(&branch, present)?))).collect()
    }

    fn chosen(&mut self, element: Sym, inside: Bit, mut branch: Branch) -> Vec<(Sym, Branch)> {
        branch.chosen.push(element);
        branch.has_inputs = true;
        Vec::from_iter(self.restrict(&branch, inside).map(|branch| (element, branch)))
    }

    /// As [`Self::elements`], for `SUBSET whole`.
    pub(super) fn subsets(&mut self, whole: ExprId, env: &Env, branch: Branch) -> Vec<(Sym, Branch)> {
        let whole = self.within(&branch, whole, env, |this| this.value(whole, env));
        let subsets = self.lazy(Former::PowerSet, &[whole]);
        if !self.may_choose(&branch) {
            return self.each_member(subsets, branch);
        }
        let (subset, inside) = self.guarded(branch.guard, |this| this.any_element(subsets));
        self.chosen(subset, inside, branch)
    }

    /// An element chosen by inputs, if `domain` is too wide to expand.
    fn wide_choice(&mut self, domain: ExprId, env: &Env, branch: &Branch) -> Option<(Sym, Bit)> {
        let few = if branch.assigns_unprimed() { 1 } else { FEW_ELEMENTS };
        // Sets are taken apart before they are evaluated, as the evaluator lists those that it can.
        let (expr, inner) = self.resolve(domain, env);
        let set = match &self.program[expr].expr {
            Expr::Filter(binder, body) => {
                let base = binder.domain?;
                let (set, _) = self.isolated(|this| this.value(base, &inner));
                if self.is_wide(set) || (self.description(set).is_some() && self.size(set) > MANY_ELEMENTS) {
                    let (element, inside) = self.wide_choice(base, &inner, branch)?;
                    let passes = self.guarded(inside, |this| {
                        let inner = this.bind(binder, element, &inner);
                        this.test(*body, &inner)
                    });
                    return Some((element, self.terms.and(inside, passes)));
                }
                self.value(domain, env)
            }
            _ => self.formed(domain, env),
        };
        let is_formed = self.cases(set).iter().any(|&(case, _)| self.description(case).is_some());
        let size = self.size(set);
        let is_wide =
            size > few && (is_formed || branch.assigns_unprimed() || (set.is_known() && size > MANY_ELEMENTS));
        is_wide.then(|| self.any_element(set))
    }

    /// A set as the description that it is written as.
    fn formed(&mut self, set: ExprId, env: &Env) -> Sym {
        let (expr, inner) = self.resolve(set, env);
        let program = self.program;
        match &program[expr].expr {
            Expr::Builtin(Builtin::PowerSet, operands) => {
                let base = self.value(operands[0], &inner);
                self.lazy(Former::PowerSet, &[base])
            }
            Expr::Builtin(Builtin::FunctionSet, operands) => {
                let operands = [self.value(operands[0], &inner), self.formed(operands[1], &inner)];
                self.lazy(Former::FunctionSet, &operands)
            }
            Expr::RecordSet(fields) => {
                let names = fields.iter().map(|(name, _)| self.syms.known(name)).collect();
                let sets = fields.iter().map(|&(_, set)| self.formed(set, &inner)).collect_vec();
                self.lazy(Former::Fields(names), &sets)
            }
            _ => self.value(set, env),
        }
    }

    fn input(&mut self) -> Bit {
        let leaf = self.terms.fresh_input();
        self.terms.bool_leaf(leaf)
    }

    /// `count` conditions on new inputs. Exactly one holds, and any can.
    fn selectors(&mut self, count: usize) -> Vec<Bit> {
        let mut selectors = vec![Bit::TRUE];
        while selectors.len() < count {
            let input = self.input();
            for index in 0..selectors.len().min(count - selectors.len()) {
                selectors.push(self.terms.and(selectors[index], input));
                selectors[index] = self.terms.and(selectors[index], !input);
            }
        }
        selectors
    }

    /// A value that the inputs can make any element of `set`, and whether they have made it one.
    fn any_element(&mut self, set: Sym) -> (Sym, Bit) {
        let cases = self.cases(set);
        if cases.iter().any(|&(case, _)| self.description(case).is_some()) && cases.len() > 1 {
            return self.any_element_of(&cases);
        }
        let Some((former, operands)) = self.description(set) else { return self.any_member(set) };
        let element = match former {
            Former::Nat | Former::Int => self.any_integer(),
            Former::Range => match self.bounds(operands[0]).zip(self.bounds(operands[1])) {
                Some(((low, _), (_, high))) if high - low < NARROW_RANGE => return self.any_member(set),
                Some(((low, _), (_, high)))
                    if digit_count(high - low) <= self.limits.widest_word && !self.lessons.unbounded =>
                {
                    let digits = (0..digit_count(high - low)).map(|_| self.input()).collect_vec();
                    let offset = Word::from_digits(&mut self.terms, Bit::FALSE, &digits);
                    let word = self.terms.add_words(&offset, &Word::constant(low));
                    self.number(Numeric::Word(word))
                }
                _ => self.any_integer(),
            },
            Former::PowerSet => return (self.filter(operands[0], |this, _| this.input()), Bit::TRUE),
            Former::FunctionSet => {
                let members = self.members(operands[0]);
                let keys = self.distinct(&members);
                return self.any_function(keys.into_iter().map(|(key, present)| (key, present, operands[1])).collect());
            }
            Former::Fields(keys) => {
                return self
                    .any_function(keys.iter().zip(&*operands).map(|(&key, &set)| (key, Bit::TRUE, set)).collect());
            }
            Former::Union => return self.any_element_of_either(operands[0], operands[1]),
            Former::Intersection | Former::Difference | Former::Filter => {
                let (element, inside) = self.any_element(operands[0]);
                let passes = self.guarded(inside, |this| this.contains(set, element));
                return (element, self.terms.and(inside, passes));
            }
            Former::Strings | Former::Seq => {
                return (self.gap("the elements of this set have no bound on their size"), Bit::FALSE);
            }
        };
        (element, self.contains(set, element))
    }

    fn any_element_of_either(&mut self, a: Sym, b: Sym) -> (Sym, Bit) {
        let first = self.input();
        self.any_element_of(&[(a, first), (b, !first)])
    }

    fn any_element_of(&mut self, sets: &[(Sym, Bit)]) -> (Sym, Bit) {
        let choices = sets.iter().map(|&(set, guard)| (self.guarded(guard, |this| this.any_element(set)), guard));
        let (elements, insides): (Vec<_>, Vec<_>) =
            choices.map(|((element, inside), guard)| ((element, guard), (inside, guard))).unzip();
        (self.merge(&elements), self.pick(&insides))
    }

    fn any_member(&mut self, set: Sym) -> (Sym, Bit) {
        let members = self.members_in_order(set);
        let choices = members.iter().zip(self.selectors(members.len()));
        let (elements, insides): (Vec<_>, Vec<_>) =
            choices.map(|(&(element, present), selected)| ((element, selected), (present, selected))).unzip();
        (self.merge(&elements), self.pick(&insides))
    }

    fn any_integer(&mut self) -> Sym {
        self.allow_unbounded();
        let leaf = self.terms.fresh_input();
        let term = self.terms.int_leaf(leaf);
        self.number(Numeric::Term(term))
    }

    /// Each field is a key, whether it is in the domain, and the set that its value comes from.
    fn any_function(&mut self, fields: Vec<(Sym, Bit, Sym)>) -> (Sym, Bit) {
        let (mut entries, mut all_inside) = (Vec::new(), Bit::TRUE);
        for (key, present, range) in fields {
            let (value, inside) = self.guarded(present, |this| this.any_element(range));
            entries.push(Entry { key, present, value });
            let inside = self.terms.implies(present, inside);
            all_inside = self.terms.and(all_inside, inside);
        }
        (self.function(entries, false), all_inside)
    }

    /// Lets inputs choose among the branches so far, so that the next conjunct does not multiply them.
    pub(super) fn collapse_if_many(&mut self, branches: &mut Vec<Branch>) {
        let Some(first) = branches.first() else { return };
        let many = if first.assigns_unprimed() { 1 } else { MANY_BRANCHES };
        if branches.len() > many && self.may_choose(first) && branches.iter().all(|branch| branch.is_level_with(first))
        {
            *branches = Vec::from_iter(self.collapse(branches));
        }
    }

    /// One branch for several that are level with each other.
    pub fn collapse(&mut self, branches: &[Branch]) -> Option<Branch> {
        let selected = branches.iter().zip(self.selectors(branches.len()));
        let selected =
            selected.filter_map(|(branch, selector)| Some((self.restrict(branch, selector)?, selector))).collect_vec();
        (!selected.is_empty()).then(|| Branch { has_inputs: true, ..self.join(&selected) })
    }

    /// The states that satisfy all of `predicates`, if their conjuncts give every variable a set to range over.
    pub fn satisfying(&mut self, predicates: &[ExprId]) -> Result<Vec<Branch>, usize> {
        let mut pending = Vec::new();
        predicates.iter().for_each(|&predicate| self.conjuncts(predicate, &Env::default(), &mut pending));
        let mut branches = vec![self.start(Mode::Invariant)];
        // A conjunct that reads a variable too early raises trouble, and is put off.
        while let Some(variable) =
            branches.iter().find_map(|branch| branch.values.iter().position(|&value| value == Sym::UNASSIGNED))
        {
            let unassigned = |branches: &[Branch]| {
                branches
                    .iter()
                    .map(|branch| branch.values.iter().filter(|&&value| value == Sym::UNASSIGNED).count())
                    .max()
            };
            let advanced = pending.iter().find_map(|(conjunct, env)| {
                let (mut next, gaps) = (Vec::new(), self.gaps.len());
                let (_, trouble) = self.isolated(|this| {
                    branches.iter().for_each(|branch| this.walk(*conjunct, env, branch.clone(), &mut next))
                });
                self.gaps.truncate(gaps);
                self.collapse_if_many(&mut next);
                (trouble == Bit::FALSE && unassigned(&next) < unassigned(&branches)).then_some(next)
            });
            branches = advanced.ok_or(variable)?;
        }
        Ok(branches)
    }

    fn conjuncts(&mut self, expr: ExprId, env: &Env, out: &mut Vec<(ExprId, Env)>) {
        let (expr, env) = self.resolve(expr, env);
        match &self.program[expr].expr {
            Expr::And(parts) => parts.iter().for_each(|&part| self.conjuncts(part, &env, out)),
            _ => out.push((expr, env)),
        }
    }
}
