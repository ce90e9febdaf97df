//! The default ranking, as pure functions. docs/methods.md gives the reasons.

use crate::syntax::Role;

/// The weight of a sequence that has no shape but mostly stands alone.
pub(super) const FORMULA: f64 = 0.4;
/// That of one which starts and ends with a content word.
pub(super) const SHAPELESS: f64 = 0.3;
/// That of all the rest, which only a lexicon can raise into the list.
pub(super) const UNLIKELY: f64 = 0.05;

/// The share of common nouns in general English.
const USUAL_NOUN_SHARE: f64 = 0.23;

/// The words in one of the equal stretches over which a unit's spread is counted.
pub(super) fn stretch_size(words: u64) -> u64 {
    words.div_ceil(128).clamp(1, 8192)
}

/// A frame that ends in an auxiliary or a pronoun, such as `it _ be`, is mostly grammar.
pub(super) fn frame_weight(span: usize, roles: &[Role]) -> f64 {
    let is_grammar = [roles[0], roles[roles.len() - 1]].contains(&Role::Other);
    0.8f64.powi(span as i32 - 3) * if is_grammar { 0.4 } else { 0.7 }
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

/// `free` is the share of a noun phrase's occurrences that no further noun adjoins, and 1 for other units.
pub(super) fn score(prior: f64, npmi: f64, stretches: u64, nesting: f64, free: f64) -> f64 {
    let independence = (1.1 - nesting).sqrt() * (0.1 + free).powf(0.25);
    prior * npmi.max(0.0).powf(0.75) * libm::log1p(stretches as f64) * independence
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
    use super::Role::{A, N, P};
    use super::*;

    #[test]
    fn factors_match_values_worked_by_hand() {
        let close = |a: f64, b: f64| assert!((a - b).abs() < 1e-6, "{a} {b}");
        // 0.0625^0.75 = 0.125, ln 8 = 2.0794415, √(1.1 − 0.85) = 0.5 and (0.1 + 0.9)^0.25 = 1.
        close(score(0.8, 0.0625, 7, 0.85, 0.9), 0.1039721);
        close(score(1.0, -0.5, 7, 0.0, 1.0), 0.0);
        close(nesting(4, 7), 0.5);
        close(nesting(1, 1), 0.0);
        close(prior(0.7, &[A, N, N], None), 0.525);
        close(prior(0.6, &[N, P, N], Some(0.9)), 0.6);
        close(prior(1.0, &[N, N], Some(1.0)), 2.56);
        close(keyness(39, 1_000_000, 6, 2_000_000), 10.0);
        assert_eq!([0, 1280, 1 << 40].map(stretch_size), [1, 10, 8192]);
    }
}
