//! The default ranking, as pure functions. docs/methods.md gives the reasons.

use mwu_grammar::{Family, Role};

/// The weight of a sequence that has no shape but mostly stands alone.
pub(super) const FORMULA: f64 = 0.4;
/// That of one which starts and ends with a content word.
pub(super) const SHAPELESS: f64 = 0.3;
/// That of all the rest, which only a lexicon can raise into the list.
pub(super) const UNLIKELY: f64 = 0.05;

/// A locution is a fragment if this share of it goes on alike: `in spite` once stands without `of`.
pub(super) const NEARLY_ALL: f64 = 0.95;
/// A verbal expression is a stump if this share of it has the same preposition or adjective, as `get rid` has `of`.
pub(super) const STUMP: f64 = 0.75;

/// Whether a final preposition that follows `count` of the `all` occurrences of an expression belongs to it, so that
/// the two are as strongly associated as the expression by itself.
pub(super) fn belongs(count: u64, all: u64) -> bool {
    5 * count >= 2 * all
}

/// The share of common nouns in general English.
const USUAL_NOUN_SHARE: f64 = 0.23;

/// The words in one of the equal stretches over which a unit's spread is counted.
pub(super) fn stretch_size(words: u64) -> u64 {
    words.div_ceil(128).clamp(1, 8192)
}

/// A frame that ends in an auxiliary or a pronoun, such as `it _ be`, is mostly grammar.
pub(super) fn frame_weight(span: usize, roles: &[Role]) -> f64 {
    let is_grammar =
        [roles[0], roles[roles.len() - 1]].iter().any(|&role| role >= Role::Refl && role != Role::F);
    0.8f64.powi(span as i32 - 3) * if is_grammar { 0.4 } else { 0.7 }
}

/// The weight of a single word as a term.
pub(super) fn word_weight(role: Role) -> Option<f64> {
    match role {
        Role::Name | Role::Person => Some(1.5),
        Role::N | Role::Foreign | Role::W => Some(0.7),
        Role::A => Some(0.5),
        _ => None,
    }
}

/// What is believed of a unit before any count: the `weight` of its shape, less for each content word past
/// the second. A noun phrase gains in a corpus that is rich in nouns, as technical prose is.
pub(super) fn prior(weight: f64, roles: &[Role], noun_share: Option<f64>) -> f64 {
    let count = |test: fn(Role) -> bool| roles.iter().filter(|&&role| test(role)).count();
    let content = count(Role::is_content);
    let odds = |share: f64| share / (1.0 - share);
    let register = match noun_share {
        Some(share) if content == roles.len() && roles[roles.len() - 1].is_noun() => {
            let nouns = count(Role::is_noun) as f64 / roles.len() as f64;
            (odds(share) / odds(USUAL_NOUN_SHARE)).clamp(0.7, 1.6).powf(2.0 * nouns)
        }
        _ => 1.0,
    };
    weight * 0.75f64.powi(content.saturating_sub(2) as i32) * register
}

/// The share of a unit's other occurrences that repeat a neighbour which `count` of its `freq` have.
pub(super) fn nesting(count: u64, freq: u64) -> f64 {
    count.saturating_sub(1) as f64 / freq.saturating_sub(1).max(1) as f64
}

/// All that the score of a unit is made of.
#[derive(Clone, Copy)]
pub(super) struct Factors {
    pub shape: f64,
    pub npmi: f64,
    /// Whether it is a verb with only particles and prepositions. Those are so common that they never seem associated.
    pub is_phrasal: bool,
    pub spread: u64,
    /// Whether it is one word, whose frequency counts already where it is weighed against general text.
    pub is_single: bool,
    pub nesting: f64,
    /// The share of a noun phrase's occurrences that no further noun adjoins, and 1 for other units.
    pub free: f64,
    /// The share of a verbal expression's occurrences in which its noun does not stand as it mostly does. An idiom keeps
    /// its number and its article, and a free combination does not.
    pub varied: f64,
}

impl Factors {
    /// What each contributes, the shape, the association, the spread, the nesting, and the last two fields.
    pub fn values(self) -> [f64; 6] {
        [
            self.shape,
            self.npmi.max(0.0).powf(if self.is_phrasal { 0.25 } else { 0.5 }),
            libm::log1p(self.spread as f64).powf(if self.is_single { 0.25 } else { 1.0 }),
            (1.1 - self.nesting).sqrt(),
            (0.1 + self.free).powf(0.25),
            (1.0 - 0.8 * self.varied).sqrt(),
        ]
    }

    pub fn score(self) -> f64 {
        self.values().iter().product()
    }
}

pub(super) fn is_phrasal(roles: &[Role]) -> bool {
    roles[0].is_verb() && roles[1..].iter().all(|&role| role == Role::Prt || role.is_preposition())
}

/// What a verbal expression's shape is multiplied by: more for a verb that adds little of its own, and less for a mere
/// participle, or for a noun that is not bare but has an article or a possessive.
pub(super) fn verb_weight(is_light: bool, is_participle: bool, is_bare: bool) -> f64 {
    [(is_light, 1.3), (is_participle, 0.75), (!is_bare, 0.75)]
        .iter()
        .filter(|factor| factor.0)
        .map(|factor| factor.1)
        .product()
}

/// What the shape of a term is multiplied by. A list or a quantity is seldom one, nor is a phrase with an article or a
/// participle, and only Romance languages build theirs with prepositions.
pub(super) fn term_weight(family: Family, roles: &[Role]) -> f64 {
    match () {
        () if roles.contains(&Role::And) || roles.contains(&Role::Num) => 0.25,
        () if roles.iter().any(|&role| role == Role::Art || role.is_verb()) => 0.5,
        () if family != Family::Romance && roles.contains(&Role::P) => 0.5,
        () if roles.len() > 1 && roles[0] == Role::A && family == Family::English => 1.5,
        () if roles.len() > 1 && roles.iter().all(|&role| role == Role::Name) => 1.4,
        () => 1.0,
    }
}

/// A term recurs in the documents of its domain, and the wording of one author does not.
pub(super) fn recurrence(documents: u64) -> f64 {
    libm::log1p(documents as f64).sqrt()
}

/// How much a phrase belongs to a domain, from its content words, each with how many times commoner it is here than in
/// general text. Symbols and codes, such as `cd` or `d-80`, are rare in general text without being terms.
pub(super) fn termhood<'a>(words: impl Iterator<Item = (&'a str, f64)>) -> f64 {
    let (mut sum, mut count, mut weight) = (0.0, 0.0, 1.0);
    for (word, ratio) in words {
        let is_short = word.chars().count() < 3 && !word.contains(mwu_corpus::is_unspaced);
        if is_short
            || word
                .contains(|c: char| c.is_numeric() || (c.is_ascii_punctuation() && !matches!(c, '-' | '\'')))
        {
            weight = 0.25;
        }
        (sum, count) = (sum + libm::log1p(ratio), count + 1.0);
    }
    weight * sum / f64::max(count, 1.0)
}

/// Whether a unit with so many English function words beside its occurrences belongs to English passages.
pub(super) fn is_untranslated(aliens: u64, freq: u64) -> bool {
    3 * aliens >= freq
}

/// Whether a row is not worth a reader's time.
pub(super) fn is_hopeless(score: f64) -> bool {
    score < 0.2
}

/// How much commoner a unit is than in a reference corpus, as Kilgarriff's simple maths has it: the ratio of
/// the frequencies per million words, each plus one.
pub(crate) fn keyness(freq: u64, words: u64, reference_freq: u64, reference_words: u64) -> f64 {
    let smoothed = |freq: u64, words: u64| 1e6 * freq as f64 / words.max(1) as f64 + 1.0;
    smoothed(freq, words) / smoothed(reference_freq, reference_words)
}

#[cfg(test)]
mod tests {
    use mwu_grammar::Role::{A, N, P};

    use super::*;

    #[test]
    fn factors_match_values_worked_by_hand() {
        let close = |a: f64, b: f64| assert!((a - b).abs() < 1e-6, "{a} {b}");
        let factors = Factors {
            shape: 0.8,
            npmi: 0.0625,
            is_phrasal: false,
            spread: 7,
            is_single: false,
            nesting: 0.85,
            free: 0.9,
            varied: 0.0,
        };
        // √0.0625 = 0.25, ln 8 = 2.0794415, √(1.1 − 0.85) = 0.5 and (0.1 + 0.9)^0.25 = 1.
        close(factors.score(), 0.2079442);
        close(Factors { is_phrasal: true, varied: 0.8, ..factors }.score(), 0.2079442 * 2.0 * 0.6);
        close(Factors { npmi: -0.5, ..factors }.score(), 0.0);
        close(termhood([("wind", 0.0), ("rotor", 7.0)].into_iter()), 2.0794415 / 2.0);
        close(nesting(4, 7), 0.5);
        close(nesting(1, 1), 0.0);
        close(prior(0.7, &[A, N, N], None), 0.525);
        close(prior(0.6, &[N, P, N], Some(0.9)), 0.6);
        close(prior(1.0, &[N, N], Some(1.0)), 2.56);
        close(keyness(39, 1_000_000, 6, 2_000_000), 10.0);
        assert_eq!([0, 1280, 1 << 40].map(stretch_size), [1, 10, 8192]);
    }
}
