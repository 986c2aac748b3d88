//! The facts of a VIEW's value.

use super::encoder::Encoder;
use super::symbolic::{Form, Numeric, Sym};
use super::{Bit, Claim, Fact, Place, View};
use crate::model::{ExprId, VarId};

/// The most values that one element or key of a view can take.
const ELEMENT_LIMIT: usize = 1 << 12;

impl Encoder<'_> {
    pub(super) fn view(&mut self, view: ExprId) -> View {
        let mut facts = Vec::new();
        let (_, trouble) = self.isolated(|this| {
            let value = this.closed_value(view);
            this.span = Some(this.program[view].span);
            this.facts(value, &Place { variable: VarId(0), path: Vec::new() }, Bit::TRUE, &mut facts);
        });
        facts.retain(|&(_, holds)| holds != Bit::FALSE);
        View { facts, trouble }
    }

    fn facts(&mut self, value: Sym, place: &Place, live: Bit, facts: &mut Vec<(Fact, Bit)>) {
        for (case, guard) in self.cases(value) {
            let live = self.terms.and(live, guard);
            match self.syms.form(case) {
                Form::Known(value) | Form::Described(value) => facts.push((place.claim(Claim::Equals(value)), live)),
                Form::Number(Numeric::Word(word)) if word.is_modest() => {
                    facts.push((place.claim(Claim::IsInteger), live));
                    facts.push((place.claim(Claim::Sign), self.terms.and(live, word.sign())));
                    for position in 0..word.digit_count() {
                        let digit = word.digit(&mut self.terms, position);
                        facts.push((place.claim(Claim::Digit(position as u32)), self.terms.and(live, digit)));
                    }
                }
                Form::Set(members) => {
                    facts.push((place.claim(Claim::IsSet), live));
                    let mut known = super::symbolic::Cases::new();
                    members
                        .iter()
                        .for_each(|&(element, present)| known.extend(self.known_cases(element, live, present)));
                    self.normalize(&mut known);
                    for (element, present) in known {
                        facts.extend(
                            self.syms
                                .value(element)
                                .map(|element| (place.claim(Claim::Contains(element.clone())), present)),
                        );
                    }
                }
                Form::Function(table) if !table.has_loose_keys() => {
                    facts.push((place.claim(Claim::IsFunction), live));
                    for entry in table.entries.iter() {
                        let live = self.terms.and(live, entry.present);
                        if let Some(place) = self.syms.value(entry.key).map(|key| place.at(key)) {
                            self.facts(entry.value, &place, live, facts);
                        }
                    }
                }
                _ => self.gap_if(live, "this view holds a value that has no fixed parts"),
            }
        }
    }

    fn known_cases(&mut self, element: Sym, live: Bit, present: Bit) -> Vec<(Sym, Bit)> {
        let live = self.terms.and(live, present);
        let cases = self.alternatives(element, ELEMENT_LIMIT).unwrap_or_else(|| {
            self.gap_if(live, "an element of this view can take too many values");
            Default::default()
        });
        cases.into_iter().map(|(case, guard)| (case, self.terms.and(live, guard))).collect()
    }
}
