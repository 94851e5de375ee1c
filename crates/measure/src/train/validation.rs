//! Choosing the SVM's C by cross-validation.

use rayon::prelude::*;

use super::solver::{self, Example};

/// How one value of C did on the folds that it was not trained on.
#[derive(Debug, Clone, Copy)]
pub struct Trial {
    pub cost: f32,
    /// The mean share of patches misjudged.
    pub error: f64,
    pub standard_error: f64,
}

/// Trains once per cost and fold, calling `trained` after each. `folds[i]` is the fold of `examples[i]`.
pub(super) fn cross_validate(
    examples: &[Example<'_>],
    folds: &[usize],
    costs: &[f32],
    trained: impl Fn() + Sync,
) -> Vec<Trial> {
    let count = folds.iter().max().map_or(0, |last| last + 1);
    let error_on = |fold: usize, cost: f32| {
        let part = |held_out: bool| -> Vec<Example<'_>> {
            let chosen = examples.iter().zip(folds).filter(|&(_, &own)| (own == fold) == held_out);
            chosen.map(|(example, _)| *example).collect()
        };
        let error = solver::fit(&part(false), cost).error(&part(true));
        trained();
        error
    };
    let trial = |&cost: &f32| {
        let errors: Vec<f64> = (0..count).into_par_iter().map(|fold| error_on(fold, cost)).collect();
        let error = errors.iter().sum::<f64>() / count as f64;
        let variance = errors.iter().map(|each| (each - error).powi(2)).sum::<f64>() / (count - 1) as f64;
        Trial { cost, error, standard_error: (variance / count as f64).sqrt() }
    };
    costs.par_iter().map(trial).collect()
}

/// The smallest C within one standard error of the best. A smaller C gives smoother weights, and
/// so broader peaks for the swarm to find.
pub fn choose(trials: &[Trial]) -> Option<f32> {
    let best = trials.iter().min_by(|a, b| a.error.total_cmp(&b.error))?;
    let as_good = trials.iter().filter(|trial| trial.error <= best.error + best.standard_error);
    as_good.map(|trial| trial.cost).reduce(f32::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smallest_cost_that_is_as_good_as_the_best_wins() {
        let trials = [(0.01, 0.2), (0.1, 0.105), (1.0, 0.1), (10.0, 0.11)].map(|(cost, error)| Trial {
            cost,
            error,
            standard_error: 0.01,
        });
        assert_eq!(choose(&trials), Some(0.1));
    }

    #[test]
    fn a_fold_is_judged_by_a_model_that_never_saw_it() {
        // The folds contradict each other, so only a model that had seen its own fold could be right.
        let examples = [(&[1.0], true), (&[-1.0], false), (&[1.0], false), (&[-1.0], true)]
            .map(|(features, is_face)| Example { features, is_face });
        assert_eq!(cross_validate(&examples, &[0, 0, 1, 1], &[1.0], || ())[0].error, 1.0);
    }
}
