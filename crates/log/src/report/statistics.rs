//! Means and percentiles of millions of timings, in constant memory.

/// Each bin is this much wider than the last, so a percentile is right to 1%.
const GROWTH: f32 = 1.02;
const LEAST_MS: f32 = 1e-3;
/// Reaches past a minute.
const BINS: usize = 950;

#[derive(Debug, Clone)]
pub(super) struct Histogram {
    bins: Vec<u64>,
    pub total: MeanAndMax,
}

/// The mean and the greatest of some values.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct MeanAndMax {
    sum: f64,
    count: u64,
    pub most: f32,
}

impl MeanAndMax {
    pub fn add(&mut self, value: f32) {
        self.merge(Self { sum: value.into(), count: 1, most: value });
    }

    pub fn merge(&mut self, other: Self) {
        *self = Self {
            sum: self.sum + other.sum,
            count: self.count + other.count,
            most: self.most.max(other.most),
        };
    }

    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }
}

impl Default for Histogram {
    fn default() -> Self {
        Self { bins: vec![0; BINS], total: MeanAndMax::default() }
    }
}

impl Histogram {
    pub fn add(&mut self, ms: f32) {
        self.bins[((ms / LEAST_MS).log(GROWTH).round() as usize).min(BINS - 1)] += 1;
        self.total.add(ms);
    }

    /// The time that `percent` of the values do not exceed.
    pub fn percentile(&self, percent: u64) -> f64 {
        let mut seen = 0;
        let reached = self.bins.iter().position(|count| {
            seen += count;
            100 * seen >= percent * self.total.count
        });
        (LEAST_MS * GROWTH.powi(reached.unwrap_or(0) as i32)).min(self.total.most).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_right_to_one_percent() {
        let mut histogram = Histogram::default();
        (1..=1000).for_each(|step| histogram.add(step as f32 / 10.0));
        for percent in [1, 50, 95, 100] {
            assert!((histogram.percentile(percent) / percent as f64 - 1.0).abs() < 0.0101, "{percent}");
        }
    }
}
