//! Tells a hard cut from motion, by how suddenly a coarse copy of the frame stops resembling the last.

/// One minus the correlation with the last frame, above which a frame may be a cut.
const LEAST_DISSIMILARITY: f32 = 0.45;
/// It must also be this many times what frames have lately had, since a fast pan has as much on every frame.
const SUDDENNESS: f32 = 2.2;
/// And this share of the cells must have changed by this many grey levels, since a face that hides changes few.
const LEAST_CHANGED: f32 = 0.6;
const CHANGE: f32 = 10.0;
/// A frame whose deviation is below this, in grey levels, resembles nothing and is passed over.
const FLAT: f32 = 2.0;

#[derive(Debug, Default)]
pub(super) struct CutDetector {
    /// Of the last frame that was not flat.
    previous: Vec<f32>,
    recent_dissimilarity: f32,
}

impl CutDetector {
    pub fn restart(&mut self) {
        self.previous.clear();
        self.recent_dissimilarity = 0.0;
    }

    /// `levels` are the grey levels of the same places in every frame.
    pub fn is_cut(&mut self, levels: &[f32]) -> bool {
        let moments = |levels: &[f32]| {
            let mean = mean_of(levels, levels, |level, _| level);
            (mean, mean_of(levels, levels, |level, _| (level - mean) * (level - mean)).sqrt())
        };
        let (mean, deviation) = moments(levels);
        if levels.is_empty() || deviation < FLAT {
            return false;
        }
        let mut is_cut = false;
        if self.previous.len() == levels.len() {
            let (old_mean, old_deviation) = moments(&self.previous);
            let covariance = mean_of(levels, &self.previous, |new, old| (new - mean) * (old - old_mean));
            let dissimilarity = 1.0 - covariance / (deviation * old_deviation);
            is_cut = dissimilarity > LEAST_DISSIMILARITY.max(SUDDENNESS * self.recent_dissimilarity)
                && mean_of(levels, &self.previous, |new, old| f32::from((new - old).abs() > CHANGE))
                    > LEAST_CHANGED;
            self.recent_dissimilarity = dissimilarity.max(0.5 * self.recent_dissimilarity);
        }
        levels.clone_into(&mut self.previous);
        is_cut
    }
}

/// Summed in eight lanes, which lets the compiler vectorise it.
fn mean_of(first: &[f32], second: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<8>(), second.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (first, second) in first.iter().zip(second) {
        sums = std::array::from_fn(|lane| sums[lane] + term(first[lane], second[lane]));
    }
    let rest = first_rest.iter().zip(second_rest).map(|(&first, &second)| term(first, second));
    sums.into_iter().chain(rest).sum::<f32>() / (8 * first.len() + first_rest.len()) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cuts(frame: impl Fn(usize, f32) -> f32) -> Vec<usize> {
        let mut detector = CutDetector::default();
        (0..20)
            .filter(|&n| detector.is_cut(&(0..603).map(|x| frame(n, x as f32)).collect::<Vec<_>>()))
            .collect()
    }

    #[test]
    fn a_new_picture_is_a_cut_even_after_black_frames() {
        let shot = |n: usize, x: f32| 120.0 + 80.0 * (x / [9.0, 23.0][n / 10]).sin();
        assert_eq!(cuts(shot), [10]);
        assert_eq!(cuts(|n, x| if (8..12).contains(&n) { 0.0 } else { shot(n, x) }), [12]);
    }

    #[test]
    fn a_quickening_pan_a_light_switched_on_and_something_that_hides_are_not() {
        assert_eq!(cuts(|n, x| 120.0 + 80.0 * ((x + 0.6 * (n * n) as f32) / 9.0).sin()), [0; 0]);
        assert_eq!(cuts(|n, x| (120.0 + 80.0 * (x / 9.0).sin()) * [0.2, 1.0][n / 10]), [0; 0]);
        assert_eq!(cuts(|n, x| 100.0 + x / 50.0 + if n < 10 && x < 150.0 { 90.0 } else { 0.0 }), [0; 0]);
    }
}
