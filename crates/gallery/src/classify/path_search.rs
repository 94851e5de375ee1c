//! The published way to choose an SVM's C and γ in a few cross-validations.

/// log₂ C and log₂ γ.
pub(super) type Point = [f32; 2];

const START: Point = [5.0, 4.0];
const LOWEST: Point = [-5.0, -12.0];
/// A larger C changes no answer and slows the solver.
const HIGHEST: Point = [10.0, 6.0];
const FIRST_STEP: f32 = 50.0;
const HALVINGS: i32 = 3;
const ITERATIONS: u32 = 6;

/// Climbs `accuracy` by Fletcher-Reeves conjugate gradient. Returns the best point and its accuracy.
pub(super) fn climb(mut accuracy: impl FnMut(Point) -> f32) -> (Point, f32) {
    let mut at = START;
    let mut height = accuracy(at);
    // With γ too high every answer is the same, and there is no slope to follow.
    while height <= 0.5 && at[1] > LOWEST[1] {
        at[1] -= 1.0;
        height = accuracy(at);
    }
    let (mut direction, mut last_steepness) = ([0.0; 2], f32::INFINITY);
    for iteration in 1..=ITERATIONS {
        let width = (iteration as f32).powf(-0.1);
        let slope =
            [[at[0] + width, at[1]], [at[0], at[1] + width]].map(|by| (accuracy(by) - height) / width);
        let steepness = slope[0] * slope[0] + slope[1] * slope[1];
        if steepness == 0.0 {
            break;
        }
        direction = [0, 1].map(|axis| slope[axis] + steepness / last_steepness * direction[axis]);
        last_steepness = steepness;
        let mut tries = (0..=HALVINGS).map(|halving| {
            let step = FIRST_STEP / 2f32.powi(halving);
            let to =
                [0, 1].map(|axis| (at[axis] + step * direction[axis]).clamp(LOWEST[axis], HIGHEST[axis]));
            (to, accuracy(to))
        });
        let Some(better) = tries.find(|(_, there)| *there > height) else { break };
        (at, height) = better;
    }
    (at, height)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_leaves_the_plateau_and_nears_the_peak_in_few_validations() {
        let mut validations = 0;
        let (_, height) = climb(|[c, gamma]| {
            validations += 1;
            let hill = 0.95 - 0.002 * (c - 2.0).powi(2) - 0.008 * (gamma + 4.0).powi(2);
            if gamma > 1.5 { 0.0 } else { hill }
        });
        assert!(height > 0.935 && validations < 35, "{height} after {validations}");
    }

    #[test]
    fn it_ends_when_nothing_can_be_learned() {
        assert_eq!(climb(|_| 0.4).1, 0.4);
    }
}
