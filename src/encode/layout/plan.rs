//! Chooses a representation for each shape, and gives it its bits.

use super::{Body, Cell, Field, Layout, Number, Selector, Slot};
use crate::encode::encoder::Limits;
use crate::encode::shapes::{FunctionShape, SetShape, Shape};
use crate::encode::word::digit_count;
use crate::encode::{Claim, Fact, Place, Target};
use crate::model::VarId;
use crate::threshold::threshold;
use crate::value::Value;
use itertools::Itertools;

/// The most integers that get a bit each. A solver propagates best on those; a circuit pays for every bit.
const ONE_HOT_FOR_CIRCUIT: usize = threshold(20, 2);
const ONE_HOT_FOR_SOLVER: usize = threshold(40, 3);
/// Once integers are unbounded, a place with more values than this is taken to grow.
const FEW_INTEGERS: usize = threshold(12, 2);
/// A slot costs a solver about as much as this many candidates do.
const CANDIDATES_PER_SLOT: usize = threshold(200, 0);
/// With fewer candidates than this, a bit for each is always the easier.
const MANY_CANDIDATES: usize = threshold(4000, 3);
/// A universe that a solver has outgrown this often is taken to be endless.
const ENDLESS_MISSES: u32 = 16;

struct Planner {
    layout: Layout,
    target: Target,
    widest_word: usize,
    unbounded: bool,
    /// Whether the bits being given out are those of a slot.
    in_slot: Option<Place>,
}

enum Kind<'s> {
    Atom(Value),
    Word,
    Integer,
    Set(&'s SetShape),
    Function(&'s FunctionShape),
}

impl Layout {
    /// Sets `unbounded` if some integer should be.
    pub(in crate::encode) fn plan(shapes: &[Shape], limits: &Limits, unbounded: &mut bool) -> Layout {
        let Limits { target, widest_word, .. } = *limits;
        let mut planner =
            Planner { layout: Layout::default(), target, widest_word, unbounded: *unbounded, in_slot: None };
        let root = |index| Place { variable: VarId(index), path: Vec::new() };
        let cells = (0..).zip(shapes).map(|(index, shape)| planner.cell(shape, &root(index), None)).collect();
        if std::mem::replace(unbounded, planner.unbounded) != planner.unbounded {
            return Layout::plan(shapes, limits, unbounded);
        }
        Layout { cells, cell_count: planner.layout.cell_count, ..planner.layout }
    }
}

impl Planner {
    fn bit(&mut self, fact: Fact) -> u32 {
        let bit = self.layout.facts.len() as u32;
        self.layout.flips.push((Some(bit), fact.clone()));
        self.layout.facts.push(self.in_slot.as_ref().map_or(fact, |place| place.claim(Claim::Opaque(bit))));
        self.layout.when_clear.push(None);
        bit
    }

    fn number_kind(&mut self, shape: &Shape) -> Option<Kind<'static>> {
        if self.target == Target::Circuit {
            return (shape.ints.len() > ONE_HOT_FOR_CIRCUIT && word_digits(shape) < 62).then_some(Kind::Word);
        }
        let (is_many, grows) =
            (shape.ints.len() > ONE_HOT_FOR_SOLVER, shape.int_misses > 0 || shape.ints.len() > FEW_INTEGERS);
        let is_big = shape.atoms.iter().any(|atom| matches!(atom, Value::Big(_)));
        self.unbounded |= is_big || (is_many && word_digits(shape) > self.widest_word);
        match self.unbounded && (grows || is_big) {
            true => Some(Kind::Integer),
            false => is_many.then_some(Kind::Word),
        }
    }

    /// `owner` is the bit that is set exactly when the place exists, unless it always does.
    fn cell(&mut self, shape: &Shape, place: &Place, owner: Option<u32>) -> Cell {
        let number = self.number_kind(shape);
        let is_covered = |atom: &Value| matches!((atom, &number), (Value::Big(_), Some(Kind::Integer)));
        let ints = shape.ints.iter().filter(|_| number.is_none()).map(|&n| Value::Int(n));
        let atoms = shape.atoms.iter().filter(|atom| !is_covered(atom)).cloned().chain(ints);
        let mut kinds = atoms.map(Kind::Atom).collect_vec();
        kinds.extend(
            number
                .into_iter()
                .chain(shape.set.as_ref().map(Kind::Set))
                .chain(shape.function.as_ref().map(Kind::Function)),
        );
        if kinds.is_empty() {
            kinds.push(Kind::Atom(Value::Bool(false)));
        }

        let facts = kinds.iter().map(|kind| place.claim(kind.claim())).collect_vec();
        // Two model values keep a bit each for a solver, whose lemmas are copied by permuting bits.
        let are_names =
            self.target == Target::Solver && kinds.iter().all(|kind| matches!(kind, Kind::Atom(Value::Model(_))));
        let selectors = match &kinds[..] {
            [_] => {
                self.layout.flips.push((owner, facts[0].clone()));
                vec![Selector::Always]
            }
            [Kind::Atom(_), _] if !are_names => {
                let bit = self.bit(facts[1].clone());
                self.layout.flips.extend([owner, Some(bit)].map(|bit| (bit, facts[0].clone())));
                self.layout.when_clear[bit as usize] = self.in_slot.is_none().then(|| facts[0].clone());
                vec![Selector::Clear(bit), Selector::Set(bit)]
            }
            _ => facts.into_iter().map(|fact| Selector::Set(self.bit(fact))).collect(),
        };
        let alternatives = selectors.into_iter().zip(kinds).map(|(selector, kind)| {
            let owner = if let Selector::Set(bit) = selector { Some(bit) } else { owner };
            (selector, self.body(kind, shape, place, owner))
        });
        let alternatives = alternatives.collect();
        self.layout.cell_count += 1;
        Cell { id: self.layout.cell_count - 1, alternatives }
    }

    fn body(&mut self, kind: Kind, shape: &Shape, place: &Place, owner: Option<u32>) -> Body {
        match kind {
            Kind::Atom(value) => Body::Atom(value),
            Kind::Word => {
                let sign = shape.ints.first().is_some_and(|&low| low < 0).then(|| self.bit(place.claim(Claim::Sign)));
                let digits =
                    (0..word_digits(shape) as u32).map(|position| self.bit(place.claim(Claim::Digit(position))));
                let digits = digits.collect_vec();
                self.note_number(Number::Word { place: place.clone(), sign, digits: digits.clone() });
                Body::Word { sign, digits }
            }
            Kind::Integer => {
                let slot = self.layout.int_count as u32;
                self.layout.int_count += 1;
                self.note_number(Number::Unbounded { place: place.clone(), slot });
                Body::Integer(slot)
            }
            Kind::Set(set) if self.needs_slots(shape, set.elements.len(), set.longest) => {
                self.slots(shape, Shape::of(&set.elements), None, set.longest, place)
            }
            Kind::Set(set) => {
                let first = self.layout.facts.len() as u32;
                let elements = set.elements.iter().sorted().cloned().collect_vec();
                elements.iter().for_each(|element| _ = self.bit(place.claim(Claim::Contains(element.clone()))));
                Body::Set { elements: elements.into_iter().collect(), first }
            }
            Kind::Function(function)
                if !function.only_sequences
                    && function.entries.keys().all(|key| !matches!(key, Value::Str(_)))
                    && self.needs_slots(shape, function.entries.len(), function.longest) =>
            {
                self.slots(
                    shape,
                    Shape::of(function.entries.keys()),
                    Some(function.all_values()),
                    function.longest,
                    place,
                )
            }
            Kind::Function(function) => {
                let fields = function.entries.iter().sorted_by_key(|&(key, _)| key).map(|(key, shape)| {
                    let place = place.at(key);
                    let is_optional = function.required.binary_search(key).is_err();
                    let present = is_optional.then(|| self.bit(place.claim(Claim::Exists)));
                    Field { key: key.clone(), present, cell: self.cell(shape, &place, present.or(owner)) }
                });
                Body::Function { fields: fields.collect(), is_sequence: function.only_sequences }
            }
        }
    }

    fn note_number(&mut self, number: Number) {
        self.layout.integers.extend(self.in_slot.is_none().then_some(number));
    }

    fn needs_slots(&self, shape: &Shape, candidates: usize, longest: usize) -> bool {
        let is_sparse = candidates > (CANDIDATES_PER_SLOT * (longest + 1)).max(MANY_CANDIDATES);
        let is_endless = shape.misses >= if self.unbounded { ENDLESS_MISSES / 4 } else { ENDLESS_MISSES };
        self.target == Target::Solver && (is_sparse || (is_endless && candidates > 2 * longest))
    }

    fn slots(&mut self, shape: &Shape, mut key: Shape, value: Option<Shape>, longest: usize, place: &Place) -> Body {
        key.inherit_misses(shape.misses.div_ceil(ENDLESS_MISSES / 2));
        key.generalize();
        let outer = self.in_slot.clone();
        self.in_slot.get_or_insert_with(|| place.clone());
        let slots = (0..longest.max(1) + shape.misses.checked_ilog2().unwrap_or(0) as usize).map(|_| Slot {
            present: self.bit(place.claim(Claim::Exists)),
            key: self.cell(&key, place, None),
            value: value.as_ref().map(|value| self.cell(value, place, None)),
        });
        let slots = slots.collect();
        self.in_slot = outer;
        Body::Slots(slots)
    }
}

fn word_digits(shape: &Shape) -> usize {
    shape.ints.first().into_iter().chain(shape.ints.last()).map(|&end| digit_count(end.into())).max().unwrap_or(0)
}

impl Kind<'_> {
    fn claim(&self) -> Claim {
        match self {
            Kind::Atom(value) => Claim::Equals(value.clone()),
            Kind::Word | Kind::Integer => Claim::IsInteger,
            Kind::Set(_) => Claim::IsSet,
            Kind::Function(_) => Claim::IsFunction,
        }
    }
}
