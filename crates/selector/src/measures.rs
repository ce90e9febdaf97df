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

#[cfg(test)]
mod tests {
    use super::*;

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
