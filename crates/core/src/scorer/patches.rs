//! Samples and classifies batches of patches, on as many threads as pay.

#[cfg(feature = "rayon")]
use rayon::prelude::*;

use super::pyramid::{BuildMode, Pyramid};
use crate::image_view::ImageView;
use crate::kernels::{Backend, Placement};
use crate::model::classifier::{PatchClassifier, PatchShape, Scratch};
use crate::pose::Pose;

/// A patch is read from the level where its samples lie between this and twice this many pixels apart.
const LEAST_STEP: f32 = 0.8;
/// From this size of face, even the finest patch has its samples 4 pixels apart.
const SKIMMED_SIZE: f32 = 104.0;
/// Work per batch: enough to share each weight among several patches, and little enough to stay in cache.
const BATCH_NANOS: usize = 16_000;
/// Patches that the widest kernel works on at once.
const TILE: usize = 7;
/// Work below which waking another thread costs more than it saves.
#[cfg(feature = "rayon")]
const THREAD_NANOS: usize = 400_000;

/// The buffers that scoring reuses from frame to frame.
#[derive(Debug)]
pub(crate) struct Scorer {
    backend: Backend,
    pyramid: Pyramid,
    placements: Vec<(usize, Placement)>,
    /// One for each thread that may be used.
    workers: Vec<Worker>,
    evaluations: u64,
    trace: Option<Vec<Pose>>,
}

#[derive(Debug, Default)]
struct Worker {
    patches: Vec<i16>,
    scratch: Scratch,
}

/// A frame that is being searched.
pub(crate) struct FrameScorer<'a> {
    scorer: &'a mut Scorer,
    frame: ImageView<'a>,
}

impl Scorer {
    pub fn new(backend: Backend, threads: usize) -> Self {
        let workers = (0..threads.max(1)).map(|_| Worker::default()).collect();
        Self {
            backend,
            pyramid: Pyramid::default(),
            placements: Vec::new(),
            workers,
            evaluations: 0,
            trace: None,
        }
    }

    /// Also remembers each frame's poses, for [`Self::trace`].
    pub fn tracing(self) -> Self {
        Self { trace: Some(Vec::new()), ..self }
    }

    pub fn begin<'a>(&'a mut self, frame: ImageView<'a>) -> FrameScorer<'a> {
        self.pyramid.start(&frame);
        self.evaluations = 0;
        self.trace.iter_mut().for_each(Vec::clear);
        FrameScorer { scorer: self, frame }
    }

    /// PatchClassifier calls since [`Self::begin`].
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// The poses scored since [`Self::begin`].
    pub fn trace(&self) -> &[Pose] {
        self.trace.as_deref().unwrap_or_default()
    }
}

impl<'a> FrameScorer<'a> {
    pub fn image(&self) -> ImageView<'a> {
        self.frame
    }

    pub fn backend(&self) -> Backend {
        self.scorer.backend
    }

    /// Says that no smaller face is looked for. Large faces need only some of the frame's rows.
    pub fn expect_at_least(&mut self, size: f32) {
        self.scorer.pyramid.mode = BuildMode::Skimming(if size >= SKIMMED_SIZE { 2 } else { 4 });
    }

    /// Says that the whole frame will be searched.
    pub fn expect_everywhere(&mut self) {
        self.scorer.pyramid.mode = BuildMode::Eager;
    }

    /// Replaces `outputs` with one for each pose.
    pub fn score<C: PatchClassifier>(
        &mut self,
        classifier: &C,
        poses: &[Pose],
        outputs: &mut Vec<C::Output>,
    ) {
        self.scorer.evaluations += poses.len() as u64;
        self.scorer.trace.iter_mut().for_each(|trace| trace.extend_from_slice(poses));
        self.scorer.placements.clear();
        for pose in poses {
            let placement = self.place(classifier.shape(), pose);
            self.scorer.placements.push(placement);
        }
        outputs.clear();
        outputs.resize(poses.len(), C::Output::default());

        let Scorer { backend, pyramid, placements, workers, .. } = &mut *self.scorer;
        let (backend, pyramid, frame) = (*backend, &*pyramid, self.frame);
        let grid = &classifier.shape().grid;
        let affordable = (BATCH_NANOS / classifier.cost()).clamp(1, 4 * TILE);
        let batch = affordable.min(4).max(affordable / TILE * TILE);
        let work = |worker: &mut Worker, placements: &[(usize, Placement)], outputs: &mut [C::Output]| {
            worker.patches.resize(worker.patches.len().max(batch * grid.padded_len()), 0);
            for (placements, outputs) in placements.chunks(batch).zip(outputs.chunks_mut(batch)) {
                let patches = &mut worker.patches[..placements.len() * grid.padded_len()];
                for (&(level, placement), patch) in
                    placements.iter().zip(patches.chunks_mut(grid.padded_len()))
                {
                    backend.sample(pyramid.level(&frame, level), placement, grid, patch);
                }
                classifier.classify(backend, patches, &mut worker.scratch, outputs);
            }
        };
        #[cfg(feature = "rayon")]
        if let threads @ 2.. = (poses.len() * classifier.cost() / THREAD_NANOS).min(workers.len()) {
            let share = poses.len().div_ceil(threads);
            return (workers
                .par_iter_mut()
                .zip(placements.par_chunks(share))
                .zip(outputs.par_chunks_mut(share)))
            .for_each(|((worker, placements), outputs)| work(worker, placements, outputs));
        }
        work(&mut workers[0], placements, outputs);
    }

    /// Chooses the level for a patch, and builds the part of it that the patch reads.
    fn place(&mut self, shape: &PatchShape, pose: &Pose) -> (usize, Placement) {
        let Scorer { backend, pyramid, .. } = &mut *self.scorer;
        let step = shape.step(pose);
        let level = (((step / LEAST_STEP) as u32).max(1).ilog2() as usize).min(pyramid.depth());
        let zoom = 1.0 / (1 << level) as f32;
        let (sin, cos) = pose.sin_cos();
        let centre = [pose.cx, pose.cy].map(|c| (c + 0.5) * zoom - 0.5);
        if !pyramid.is_whole(level) {
            let reach = (0.5 * shape.span * pose.size * zoom * (sin.abs() + cos.abs())).min(1e3) + 1.0;
            let region = centre.map(|c| (c - reach) as u16 as usize..(c + reach + 2.0) as u16 as usize);
            pyramid.build(*backend, &self.frame, level, region);
        }
        (level, Placement::new(centre, [step * zoom * cos, step * zoom * sin]))
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::gray_view::GrayView;
    use crate::kernels::Grid;

    /// A checksum of the patch.
    struct Digest(PatchShape);

    impl PatchClassifier for Digest {
        type Output = i64;

        fn shape(&self) -> &PatchShape {
            &self.0
        }

        fn cost(&self) -> usize {
            5_000
        }

        fn classify(&self, _: Backend, patches: &mut [i16], _: &mut Scratch, outputs: &mut [i64]) {
            for (patch, output) in patches.chunks(256).zip(outputs) {
                *output = patch.iter().zip(1..).map(|(&sample, place)| i64::from(sample) * place).sum();
            }
        }
    }

    #[test]
    fn a_verdict_depends_on_neither_threads_nor_other_poses_nor_the_last_frame() {
        let mut rng = rand_pcg::Pcg32::seed_from_u64(2);
        let pixels: Vec<u8> = (0..2 * 517 * 301).map(|_| rng.random()).collect();
        let [frame, other] =
            [0, 517 * 301].map(|start| GrayView::new(&pixels[start..], 517, 301, 517).unwrap().into());
        let mut draw = |low: f32, high: f32| rng.random_range(low..high);
        let poses: Vec<_> = (0..400)
            .map(|_| Pose {
                cx: draw(-99., 620.),
                cy: draw(-99., 400.),
                size: draw(2., 7.).exp(),
                roll: draw(-180., 180.),
            })
            .collect();
        let digest = Digest(PatchShape { grid: Grid::new(16), span: 1.5 });
        let (mut together, mut alone) = (Vec::new(), Vec::new());
        let mut scorer = Scorer::new(Backend::best(), 2);
        scorer.begin(frame).score(&digest, &poses, &mut together);
        assert_eq!(scorer.evaluations(), 400);
        for (pose, output) in poses.iter().zip(together) {
            scorer.begin(other).score(&digest, &poses[..40], &mut alone);
            scorer.begin(frame).score(&digest, &[*pose], &mut alone);
            assert_eq!(alone, [output], "{pose:?}");
        }
    }
}
