//! The operator symbols: their spellings and precedence ranges.

use rustc_hash::FxHashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixity {
    Prefix,
    Infix,
    /// Infix, and may be chained without parentheses.
    LeftAssociative,
    Postfix,
}

/// One operator binds tighter than another when its whole range lies above the other's.
#[derive(Debug, PartialEq, Eq)]
pub struct Operator {
    /// The canonical spelling, which is the only one in syntax trees.
    pub name: &'static str,
    pub fixity: Fixity,
    pub low: u8,
    pub high: u8,
}

/// Fixity, range, and operators. An operator is its spellings, canonical first, separated by spaces.
const TABLE: &[(Fixity, u8, u8, &[&str])] = {
    use Fixity::{Infix, LeftAssociative, Postfix, Prefix};
    &[
        (Prefix, 4, 4, &[r"~ \lnot \neg ¬"]),
        (Prefix, 4, 15, &["ENABLED", "UNCHANGED", "[] □", "<> ◇ ⋄"]),
        (Prefix, 10, 13, &["SUBSET", "UNION", "DOMAIN"]),
        (Prefix, 12, 12, &["-."]),
        (Infix, 1, 1, &["=> ⇒ ⟹"]),
        (Infix, 2, 2, &[r"<=> \equiv ≡ ⇔ ⟺", "~> ↝ ⇝", "-+-> ⇸ ⥅"]),
        (LeftAssociative, 3, 3, &[r"/\ \land ∧", r"\/ \lor ∨"]),
        (Infix, 5, 5, &["=", "# /= ≠", "<", ">", r"<= =< \leq ≤", r">= \geq ≥", r"\in ∈", r"\notin ∉"]),
        (Infix, 5, 5, &[r"\subseteq ⊆", r"\subset ⊂", r"\supseteq ⊇", r"\supset ⊃", ":= ≔", "::= ⩴"]),
        (Infix, 5, 5, &[r"\sqsubseteq ⊑", r"\sqsubset ⊏", r"\sqsupseteq ⊒", r"\sqsupset ⊐"]),
        (Infix, 5, 5, &["|- ⊢", "-| ⊣", "|= ⊨", "=| ⫤", r"\ll ≪", r"\gg ≫", r"\propto ∝"]),
        (Infix, 5, 5, &[r"\prec ≺", r"\preceq ⪯", r"\succ ≻", r"\succeq ⪰", r"\sim ∼", r"\simeq ≃"]),
        (Infix, 5, 5, &[r"\approx ≈", r"\asymp ≍", r"\cong ≅", r"\doteq ≐"]),
        (LeftAssociative, 5, 14, &[r"\cdot ⋅"]),
        (LeftAssociative, 6, 6, &["@@"]),
        (Infix, 7, 7, &[":>", "<:"]),
        (Infix, 8, 8, &[r"\"]),
        (LeftAssociative, 8, 8, &[r"\cup \union ∪", r"\cap \intersect ∩"]),
        (Infix, 9, 9, &[".. ‥", "... …"]),
        (Infix, 9, 13, &["!! ‼"]),
        (LeftAssociative, 9, 13, &["##", "$", "$$", "?? ⁇", r"\sqcap ⊓", r"\sqcup ⊔", r"\uplus ⊎"]),
        (Infix, 9, 14, &[r"\wr ≀"]),
        (LeftAssociative, 10, 10, &["+", "++", r"(+) \oplus ⊕"]),
        (Infix, 10, 11, &["%"]),
        (LeftAssociative, 10, 11, &["%%", "|", "|| ‖"]),
        (LeftAssociative, 10, 13, &[r"\X \times ×"]),
        (LeftAssociative, 11, 11, &["-", "--", r"(-) \ominus ⊖"]),
        (Infix, 13, 13, &["/", "//", r"\div ÷", r"(/) \oslash ⊘"]),
        (LeftAssociative, 13, 13, &["*", "**", "&", "&&", r"\o \circ ∘", r"(.) \odot ⊙", r"(\X) \otimes ⊗"]),
        (LeftAssociative, 13, 13, &[r"\bigcirc ◯", r"\bullet ●", r"\star ⋆"]),
        (Infix, 14, 14, &["^", "^^"]),
        (Postfix, 15, 15, &["'", "^+ ⁺", "^*", "^#"]),
    ]
};

static BY_SPELLING: LazyLock<FxHashMap<&'static str, Operator>> = LazyLock::new(|| {
    let mut operators = FxHashMap::default();
    for &(fixity, low, high, row) in TABLE {
        for spellings in row {
            let name = spellings.split(' ').next().unwrap_or(spellings);
            operators.extend(spellings.split(' ').map(|spelling| (spelling, Operator { name, fixity, low, high })));
        }
    }
    operators
});

impl Operator {
    pub fn find(spelling: &str) -> Option<&'static Operator> {
        BY_SPELLING.get(spelling)
    }

    pub fn is_infix(&self) -> bool {
        matches!(self.fixity, Fixity::Infix | Fixity::LeftAssociative)
    }

    pub fn arity(&self) -> usize {
        if self.is_infix() { 2 } else { 1 }
    }
}
