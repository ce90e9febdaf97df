//! The formulas, as pure functions of counts.

/// Normalized Expectation: an ngram's count over the mean count of its parts, each of which lacks one of
/// its `slots`.
pub fn normalized_expectation(count: u64, sum_of_parts: u64, slots: usize) -> f64 {
    count as f64 / (sum_of_parts as f64 / slots as f64)
}

/// Mutual Expectation: an ngram's probability among `total` words, times its Normalized Expectation.
pub fn mutual_expectation(count: u64, sum_of_parts: u64, slots: usize, total: u64) -> f64 {
    count as f64 / total as f64 * normalized_expectation(count, sum_of_parts, slots)
}

/// The logarithm of the combined association measure, ME(words)^α × ME(tags)^(1−α), from those of the MEs.
pub fn log_combined(log_words: f64, log_tags: f64, alpha: f64) -> f64 {
    alpha * log_words + (1.0 - alpha) * log_tags
}

/// GenLocalMaxs between an ngram and one that lacks one of its slots: whether the part wins. The whole wins
/// a tie, and two scores tie when their logarithms differ by at most 1e-12.
pub fn part_beats_whole(log_part: f64, log_whole: f64) -> bool {
    log_part > log_whole + 1e-12
}

/// Hardie's log ratio: the binary logarithm of how much commoner something is here than there. A count of 0 there is
/// taken as 0.5.
pub fn log_ratio(count: u64, words: u64, reference_count: u64, reference_words: u64) -> f64 {
    libm::log2(count as f64 / words as f64 / ((reference_count as f64).max(0.5) / reference_words as f64))
}

/// A 2×2 table: of `total` trials, `first` hold one thing, `second` hold another, and `both` hold the two.
///
/// Every measure is finite for any four counts. Overlapping occurrences, as in `ha ha ha`, can give counts
/// that no table has; a cell that would be negative is then 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Contingency {
    pub both: u64,
    pub first: u64,
    pub second: u64,
    pub total: u64,
}

impl Contingency {
    /// Both, only the first, only the second, and neither.
    fn cells(self) -> [u64; 4] {
        let (b, c) = (self.first.saturating_sub(self.both), self.second.saturating_sub(self.both));
        [self.both, b, c, self.total.saturating_sub(self.both + b).saturating_sub(c)]
    }

    /// Each cell's expected count under independence, and what the cell holds beyond that. There are none
    /// if a row or a column is empty.
    fn deviations(self) -> impl Iterator<Item = (f64, f64)> {
        let [a, b, c, d] = self.cells();
        // A table and its transpose then round alike, and so tie.
        let (b, c) = (b.min(c), b.max(c));
        let determinant = difference_of_products([a, d], [b, c]);
        let [a, b, c, d] = [a, b, c, d].map(|cell| cell as f64);
        let margins = [(a + b, a + c, 1.0), (a + b, b + d, -1.0), (c + d, a + c, -1.0), (c + d, b + d, 1.0)];
        let total = a + b + c + d;
        let deviation = move |(row, column, sign)| (row * column / total, sign * determinant / total);
        margins.into_iter().filter(move |_| determinant != 0.0).map(deviation)
    }

    /// Dunning's G², 2 Σ O ln(O / E). It is as high for repulsion as for attraction.
    pub fn log_likelihood(self) -> f64 {
        // The excesses sum to 0. Taking each from its cell's term leaves none negative, so nothing cancels.
        2.0 * self
            .deviations()
            .fold(0.0, |sum, (expected, excess)| sum + expected * divergence(excess / expected))
    }

    /// Pearson's χ², Σ (O − E)² / E, without a correction for continuity.
    pub fn chi_squared(self) -> f64 {
        self.deviations().fold(0.0, |sum, (expected, excess)| sum + excess * excess / expected)
    }

    /// (O − E) / √O for the two together, or 0 if they never are.
    pub fn t_score(self) -> f64 {
        if self.both == 0 || self.total == 0 {
            return 0.0;
        }
        let excess = difference_of_products([self.both, self.total], [self.first, self.second]);
        excess / self.total as f64 / (self.both as f64).sqrt()
    }

    /// Pointwise mutual information over −ln P(both): −1 if the two are never together, 0 if they are
    /// independent, and 1 if they are never apart.
    pub fn npmi(self) -> f64 {
        if self.both == 0 {
            return -1.0;
        }
        if self.both >= self.total {
            return 1.0;
        }
        // −ln P, in a form that stays above 0 for a count just short of a huge total.
        let surprisal = |count: u64| {
            let count = count.clamp(self.both, self.total);
            libm::log1p((self.total - count) as f64 / count as f64)
        };
        ((surprisal(self.first) + surprisal(self.second)) / surprisal(self.both) - 1.0).clamp(-1.0, 1.0)
    }

    /// Rychlý's logDice, 14 + log₂(2 × both / (first + second)). It is at most 14. If the two are never
    /// together it is −50, the least that 64-bit counts can give.
    pub fn log_dice(self) -> f64 {
        if self.both == 0 {
            return -50.0;
        }
        let [first, second] = [self.first, self.second].map(|count| count.max(self.both) as f64);
        14.0 + (2.0 * self.both as f64 / (first + second)).log2()
    }
}

/// Rounded only once, at the end.
fn difference_of_products(left: [u64; 2], right: [u64; 2]) -> f64 {
    let [left, right] = [left, right].map(|[x, y]| u128::from(x) * u128::from(y));
    if left >= right { (left - right) as f64 } else { -((right - left) as f64) }
}

/// (1 + x) ln(1 + x) − x. Near 0 its two terms cancel, so its series stands in.
fn divergence(x: f64) -> f64 {
    match x {
        ..=-1.0 => 1.0,
        -1e-3..=1e-3 => x * x * (1.0 / 2.0 - x * (1.0 / 6.0 - x * (1.0 / 12.0 - x / 20.0))),
        _ => (1.0 + x) * libm::log1p(x) - x,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// G², χ², t, NPMI and logDice.
    fn measures([both, first, second, total]: [u64; 4]) -> [f64; 5] {
        let table = Contingency { both, first, second, total };
        [table.log_likelihood(), table.chi_squared(), table.t_score(), table.npmi(), table.log_dice()]
    }

    fn assert_close(found: &[f64], wanted: &[f64]) {
        let is_close = |(found, wanted): (&f64, &f64)| (found - wanted).abs() <= 1e-8 * wanted.abs() + 1e-14;
        assert!(found.iter().zip(wanted).all(is_close), "found {found:?}, wanted {wanted:?}");
    }

    #[test]
    fn tables_match_nltk() {
        // From `BigramAssocMeasures`: NPMI by way of its `pmi`, and logDice of its `dice`.
        assert_close(
            &measures([20, 42, 20, 14_307_668]),
            &[521.0938391, 6813164.762, 4.472122827, 0.9449624808, 13.36773178],
        );
        assert_close(
            &measures([8, 15_828, 4_675, 14_307_668]),
            &[1.325389396, 1.548869207, 0.9999319895, 0.03030017187, 3.6764526],
        );
        assert_close(
            &measures([3, 500, 400, 10_000]),
            &[23.99351926, 15.84429825, -9.814954576, -0.2338737154, 6.77118131],
        );
    }

    #[test]
    fn degenerate_tables_match_values_worked_by_hand() {
        let never_apart = [100_000, 100_000, 100_000, 200_000];
        assert_close(&measures(never_apart), &[277_258.872, 200_000.0, 25_000f64.sqrt(), 1.0, 14.0]);
        assert_close(&measures([0, 5, 5, 10]), &[20.0 * 2f64.ln(), 10.0, 0.0, -1.0, -50.0]);
        assert_close(&measures([1, 4, 4, 16]), &[0.0, 0.0, 0.0, 0.0, 12.0]);
        assert_eq!(measures([7, 7, 7, 7]), [0.0, 0.0, 0.0, 1.0, 14.0]);
        // `ha ha` in `ha ha ha`: the cells are 2, 1, 1 and, in place of −1, 0.
        let log_likelihood = 2.0 * (2.0 * (8f64 / 9.0).ln() + 2.0 * (4f64 / 3.0).ln());
        let log_dice = 14.0 + (2f64 / 3.0).log2();
        assert_close(&measures([2, 3, 3, 3]), &[log_likelihood, 4.0 / 9.0, -(0.5f64.sqrt()), -1.0, log_dice]);
    }

    #[test]
    fn log_likelihood_keeps_its_digits_among_a_trillion_words() {
        // Worked with 60 decimal digits.
        let trillion = 1_000_000_000_000;
        assert_close(&measures([5, 7, 9, trillion]), &[249.47474942]);
        assert_close(
            &measures([10_000_001_000, 100_000_000_000, 100_000_000_000, trillion]),
            &[0.00012345678687],
        );
    }

    #[test]
    fn any_four_counts_give_finite_measures_within_their_bounds() {
        let counts = [0, 1, 2, 3, 1000, (1 << 32) + 1, 1_000_000_000_000, u64::MAX - 1, u64::MAX];
        for case in 0..counts.len().pow(4) {
            let table = [0, 1, 2, 3].map(|place| counts[case / counts.len().pow(place) % counts.len()]);
            let all @ [log_likelihood, chi_squared, _, npmi, log_dice] = measures(table);
            assert!(all.iter().all(|measure| measure.is_finite()), "{table:?}: {all:?}");
            assert!(log_likelihood >= 0.0 && chi_squared >= 0.0, "{table:?}: {all:?}");
            assert!(npmi.abs() <= 1.0 && (-50.0..=14.0).contains(&log_dice), "{table:?}: {all:?}");
        }
    }

    #[test]
    fn expectations_match_values_worked_by_hand() {
        // A trigram seen 4 times among 100 words, whose parts are seen 4, 8 and 12 times.
        assert_eq!(normalized_expectation(4, 24, 3), 0.5);
        assert_eq!(mutual_expectation(4, 24, 3, 100), 0.02);
        assert!((log_combined(0.04f64.ln(), 0.01f64.ln(), 0.5).exp() - 0.02).abs() < 1e-15);
    }

    #[test]
    fn counts_past_two_to_the_32_do_not_overflow() {
        assert_eq!(mutual_expectation(1 << 33, 1 << 35, 2, 1 << 36), 0.0625);
    }

    #[test]
    fn the_whole_wins_a_tie() {
        assert!(!part_beats_whole(-3.0 + 1e-13, -3.0));
        assert!(part_beats_whole(-3.0 + 1e-11, -3.0));
    }
}
