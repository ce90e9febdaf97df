//! The table of shapes: how likely a sequence of roles is to be a unit, and of which kind.

use std::sync::LazyLock;

use mwu_expression::Roles;
use mwu_grammar::{Family, Matcher, Pattern, Role, WordClasses};
use mwu_index_core::{TagId, WordId};
use serde::{Deserialize, Serialize};

/// What a unit does in a sentence.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Kind {
    Name,
    /// A compound noun.
    Compound,
    Verbal,
    Adverbial,
    Adjectival,
    Prepositional,
    Determiner,
    /// A unit with a gap.
    Frame,
    /// A single word, in a list of terms.
    Word,
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub weight: f64,
    pub kind: Option<Kind>,
}

/// One line of the table.
struct Line {
    /// In the order of [`Family`].
    weights: [Option<f64>; FAMILIES],
    kind: Option<Kind>,
    pattern: Matcher,
}

const FAMILIES: usize = Family::Chinese as usize + 1;

static TABLE: LazyLock<Vec<Line>> = LazyLock::new(|| {
    let lines = include_str!("../data/shapes.txt").lines();
    let (mut pieces, mut table) = (Vec::new(), Vec::new());
    let no_classes = WordClasses::detect(&[], None).expect("no file is read");
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(piece) = line.split_once(" = ") {
            pieces.push(piece);
            continue;
        }
        let fields: Vec<&str> = line.split_whitespace().collect();
        let text = pieces
            .iter()
            .fold(fields[FAMILIES + 1..].join(" "), |text, (name, piece)| text.replace(name, piece));
        // A slash keeps a role apart from the word class of the same name.
        let text = text.chars().fold(String::new(), |mut text, c| {
            text.extend(c.is_ascii_uppercase().then_some('/').into_iter().chain([c]));
            text
        });
        let matcher = Pattern::parse(&text).and_then(|pattern| pattern.bind(Role::NAMES, &no_classes));
        table.push(Line {
            weights: std::array::from_fn(|family| fields[family].parse().ok()),
            kind: fields[FAMILIES].parse().ok(),
            pattern: matcher.expect("a pattern over roles"),
        });
    }
    table
});

/// Looks shapes up, and remembers the answers to recent sequences.
pub(crate) struct Shapes {
    family: Family,
    /// The roles, five bits each, with their shape.
    recent: Vec<(u64, Option<Shape>)>,
}

impl Shapes {
    const PLACE_BITS: u32 = 11;

    pub fn new(family: Family) -> Self {
        Self { family, recent: vec![(0, None); 1 << Self::PLACE_BITS] }
    }

    #[inline]
    pub fn of(&mut self, roles: &[Role]) -> Option<Shape> {
        let family = self.family as usize;
        let find = || {
            let fits = |line: &&Line| line.pattern.matches(roles.iter().map(|&role| Some(role as usize)));
            TABLE
                .iter()
                .filter(fits)
                .find_map(|line| Some(Shape { weight: line.weights[family]?, kind: line.kind }))
        };
        if roles.len() > 12 {
            return find();
        }
        let key = roles.iter().fold(1, |key, &role| key << 5 | role as u64);
        let place =
            &mut self.recent[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - Self::PLACE_BITS)) as usize];
        if place.0 != key {
            *place = (key, find());
        }
        place.1
    }

    /// The kind of a unit in which [`WordId::NONE`] is a gap.
    pub fn kind(&mut self, roles: &Roles, words: &[WordId], tags: &[TagId]) -> Option<Kind> {
        if words.contains(&WordId::NONE) {
            return Some(Kind::Frame);
        }
        let roles: Vec<Role> = words.iter().zip(tags).map(|(&word, &tag)| roles.of(word, tag)).collect();
        self.of(&roles)?.kind
    }
}

#[cfg(test)]
mod tests {
    use mwu_grammar::Role::*;

    use super::*;

    #[test]
    fn sequences_of_roles_have_their_kinds() {
        let cases: [(&[Role], _); 9] = [
            (&[A, Name], Some(Kind::Name)),
            (&[A, N, N], Some(Kind::Compound)),
            (&[N, P, N], Some(Kind::Compound)),
            (&[Ed, Prt], Some(Kind::Verbal)),
            (&[P, Art, D, N], Some(Kind::Adverbial)),
            (&[P, N, P], Some(Kind::Prepositional)),
            (&[A, To], Some(Kind::Adjectival)),
            (&[Art, N, P], Some(Kind::Determiner)),
            (&[P, Art], None),
        ];
        let mut shapes = Shapes::new(Family::English);
        for (roles, kind) in cases.into_iter().chain(cases) {
            assert_eq!(shapes.of(roles).and_then(|shape| shape.kind), kind, "{roles:?}");
        }
    }
}
