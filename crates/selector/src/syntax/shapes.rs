//! The table of shapes: how likely a sequence of roles is to be a unit, and of which kind.

use std::sync::LazyLock;

use mwu_grammar::{Matcher, Pattern, WordClasses};
use mwu_index_core::{TagId, WordId};
use serde::{Deserialize, Serialize};

use super::{Role, Roles};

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

static TABLE: LazyLock<Vec<(Shape, Matcher)>> = LazyLock::new(|| {
    let lines = include_str!("../../data/shapes.txt").lines();
    let (mut pieces, mut table) = (Vec::new(), Vec::new());
    let no_classes = WordClasses::detect(&[], None).expect("no file is read");
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(piece) = line.split_once(" = ") {
            pieces.push(piece);
            continue;
        }
        let fields: Vec<&str> = line.split_whitespace().collect();
        let text = pieces.iter().fold(fields[2..].join(" "), |text, (name, piece)| text.replace(name, piece));
        // A slash keeps a role apart from the word class of the same name.
        let text = text.chars().fold(String::new(), |mut text, c| {
            text.extend(c.is_ascii_uppercase().then_some('/').into_iter().chain([c]));
            text
        });
        let matcher = Pattern::parse(&text).and_then(|pattern| pattern.bind(Role::NAMES, &no_classes));
        let shape = Shape { weight: fields[0].parse().expect("a weight"), kind: fields[1].parse().ok() };
        table.push((shape, matcher.expect("a pattern over roles")));
    }
    table
});

/// Looks shapes up, and remembers the answers to recent sequences.
pub(crate) struct Shapes {
    /// The roles, five bits each, with their shape.
    recent: Vec<(u64, Option<Shape>)>,
}

impl Shapes {
    const PLACE_BITS: u32 = 11;

    pub fn new() -> Self {
        Self { recent: vec![(0, None); 1 << Self::PLACE_BITS] }
    }

    #[inline]
    pub fn of(&mut self, roles: &[Role]) -> Option<Shape> {
        let find = || {
            let fits = |(_, matcher): &&(Shape, Matcher)| {
                matcher.matches(roles.iter().map(|&role| Some(role as usize)))
            };
            TABLE.iter().find(fits).map(|&(shape, _)| shape)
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
    use super::Role::*;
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
        let mut shapes = Shapes::new();
        for (roles, kind) in cases.into_iter().chain(cases) {
            assert_eq!(shapes.of(roles).and_then(|shape| shape.kind), kind, "{roles:?}");
        }
    }
}
