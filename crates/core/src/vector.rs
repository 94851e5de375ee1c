//! Sums over rows of floats that vectorise, and that keep one order of additions on every target.

/// The sum of `term` over the pairs of values.
#[inline]
pub(crate) fn sum_of(first: &[f32], second: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<8>(), second.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (first, second) in first.iter().zip(second) {
        sums = std::array::from_fn(|lane| sums[lane] + term(first[lane], second[lane]));
    }
    let rest = first_rest.iter().zip(second_rest).map(|(&first, &second)| term(first, second));
    sums.into_iter().chain(rest).sum()
}

#[inline]
pub(crate) fn dot(first: &[f32], second: &[f32]) -> f32 {
    sum_of(first, second, |first, second| first * second)
}
