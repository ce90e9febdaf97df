//! Logistic regression that starts from a belief, and leaves it only as far as the examples demand.
//!
//! Learning libraries shrink weights towards zero, which with a few dozen examples loses what the default
//! ranking knows. Here each weight has a mean and a firmness of its own.

/// What is believed of a weight before any example.
#[derive(Clone, Copy)]
pub(super) struct Belief {
    pub mean: f64,
    /// The inverse of its variance.
    pub firmness: f64,
}

pub(super) fn dot(weights: &[f64], features: &[f32]) -> f64 {
    weights.iter().zip(features).map(|(weight, &feature)| weight * f64::from(feature)).sum()
}

/// The most probable weights, by Newton's method. The same examples in the same order give the same bits.
pub(super) fn fit<const N: usize>(examples: &[([f32; N], bool)], beliefs: &[Belief; N]) -> [f64; N] {
    let loss = |weights: &[f64; N]| {
        let softplus = |x: f64| x.max(0.0) + libm::log1p((-x.abs()).exp());
        let errors = examples.iter().map(|(x, y)| softplus(if *y { -1.0 } else { 1.0 } * dot(weights, x)));
        let doubts =
            weights.iter().zip(beliefs).map(|(w, belief)| belief.firmness * (w - belief.mean).powi(2) / 2.0);
        errors.chain(doubts).sum::<f64>()
    };
    let mut weights = beliefs.map(|belief| belief.mean);
    let mut current = loss(&weights);
    for _ in 0..50 {
        let mut gradient: [f64; N] =
            std::array::from_fn(|i| beliefs[i].firmness * (weights[i] - beliefs[i].mean));
        let mut hessian = vec![[0.0; N]; N];
        (0..N).for_each(|i| hessian[i][i] = beliefs[i].firmness);
        for (features, label) in examples {
            let p = 1.0 / (1.0 + (-dot(&weights, features)).exp());
            let x = features.map(f64::from);
            for i in (0..N).filter(|&i| x[i] != 0.0) {
                gradient[i] += (p - f64::from(*label)) * x[i];
                let scale = p * (1.0 - p) * x[i];
                hessian[i].iter_mut().zip(&x).for_each(|(cell, x)| *cell += scale * x);
            }
        }
        let step = solve(hessian, gradient);
        // Far from the optimum a whole step can overshoot.
        let tried =
            |halvings| -> [f64; N] { std::array::from_fn(|i| weights[i] - step[i] * 0.5f64.powi(halvings)) };
        let better = (0..60).map(tried).map(|next| (next, loss(&next))).find(|&(_, loss)| loss < current);
        let Some((next, lower)) = better else { break };
        weights = next;
        if std::mem::replace(&mut current, lower) - lower < 1e-4 {
            break;
        }
    }
    weights
}

/// Gaussian elimination. The matrix is positive definite, so it needs no pivoting.
fn solve<const N: usize>(mut matrix: Vec<[f64; N]>, mut right: [f64; N]) -> [f64; N] {
    for pivot in 0..N {
        let row = matrix[pivot];
        for other in (0..N).filter(|&other| other != pivot) {
            let factor = matrix[other][pivot] / row[pivot];
            matrix[other].iter_mut().zip(&row).for_each(|(cell, above)| *cell -= factor * above);
            right[other] -= factor * right[pivot];
        }
    }
    std::array::from_fn(|i| right[i] / matrix[i][i])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_examples_give_their_log_odds_and_none_give_the_belief() {
        // One in five without the feature, and three in four with it.
        let groups = [(0.0, true, 200), (0.0, false, 800), (1.0, true, 750), (1.0, false, 250)];
        let examples: Vec<_> =
            groups.iter().flat_map(|&(x, y, count)| std::iter::repeat_n(([1.0, x], y), count)).collect();
        let beliefs = [Belief { mean: 9.0, firmness: 1e-6 }; 2];
        let [intercept, slope] = fit(&examples, &beliefs);
        assert!((intercept - 0.25f64.ln()).abs() < 1e-3 && (slope - 12f64.ln()).abs() < 1e-3);
        assert_eq!(fit(&[], &beliefs), [9.0; 2]);
    }
}
