//! Samples and classifies batches of patches, on as many threads as pay.

#[cfg(feature = "rayon")]
use rayon::join;

use super::cells::Cells;
use super::pyramid::{BuildMode, Pyramid};
use super::sampler::{Footprint, Sampler, TILE_SIDE};
use crate::flight::Flight;
use crate::image_view::ImageView;
use crate::kernels::{Backend, Chroma, Grid};
use crate::model::classifier::{PatchClassifier, Patches, Scratch};
use crate::model::stage::Stage;
use crate::observation::Observation;
use crate::pose::Pose;

/// From this size of face, even the finest patch has its samples 4 pixels apart.
const LARGE_FACE: f32 = 104.0;
/// Work per batch: enough to share each weight among several patches, and little enough to stay in cache.
const BATCH_NANOS: usize = 16_000;
/// Patches that the widest kernel works on at once.
const TILE: usize = 7;
/// Work below which waking another thread costs more than it saves.
const THREAD_NANOS: usize = 400_000;
/// A cell of a convolutional pass costs about a patch over this.
const SHARING: usize = 6;

/// The buffers that scoring reuses from frame to frame.
#[derive(Debug)]
pub(crate) struct Scorer {
    backend: Backend,
    pyramid: Pyramid,
    tile: Grid,
    footprints: Vec<Footprint>,
    /// The poses of cells that are scored one by one.
    cells: Vec<Pose>,
    /// One for each thread that may be used.
    workers: Vec<Worker>,
    evaluations: u64,
    trace: Option<Vec<Pose>>,
    pub flight: Flight,
}

#[derive(Debug, Default)]
struct Worker {
    luma: Vec<i16>,
    chroma: Vec<Chroma>,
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
            tile: Grid::new(TILE_SIDE),
            footprints: Vec::with_capacity(1024),
            cells: Vec::with_capacity(1024),
            workers,
            evaluations: 0,
            trace: None,
            flight: Flight::default(),
        }
    }

    /// Also remembers each frame's poses, for [`Self::trace`].
    pub fn tracing(self) -> Self {
        Self { trace: Some(Vec::with_capacity(2048)), ..self }
    }

    pub fn begin<'a>(&'a mut self, frame: ImageView<'a>) -> FrameScorer<'a> {
        self.pyramid.start(&frame);
        self.evaluations = 0;
        self.trace.iter_mut().for_each(Vec::clear);
        self.flight.copy_from(Flight::NONE);
        FrameScorer { scorer: self, frame }
    }

    /// Poses and cells scored since [`Self::begin`].
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// The poses scored since [`Self::begin`], but not the cells.
    pub fn trace(&self) -> &[Pose] {
        self.trace.as_deref().unwrap_or_default()
    }
}

impl<'a> FrameScorer<'a> {
    pub fn image(&self) -> ImageView<'a> {
        self.frame
    }

    pub fn flight(&mut self) -> &mut Flight {
        &mut self.scorer.flight
    }

    pub fn evaluations(&self) -> u64 {
        self.scorer.evaluations
    }

    /// Does `work` that is no part of the search, and so leaves no count and no trace.
    pub fn aside(&mut self, work: impl FnOnce(&mut Self)) {
        let (evaluations, trace) = (self.scorer.evaluations, self.scorer.trace.take());
        work(self);
        (self.scorer.evaluations, self.scorer.trace) = (evaluations, trace);
    }

    /// Says that no smaller face is looked for. Large faces need only some of the frame's rows.
    pub fn expect_at_least(&mut self, size: f32) {
        self.scorer.pyramid.mode = BuildMode::RowsRead(if size >= LARGE_FACE { 2 } else { 4 });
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
        outputs.clear();
        outputs.resize(poses.len(), C::Output::default());
        self.scorer.trace.iter_mut().for_each(|trace| trace.extend_from_slice(poses));
        self.score_patches(classifier, poses, outputs);
    }

    pub fn score_one<C: PatchClassifier>(&mut self, classifier: &C, pose: Pose) -> C::Output {
        let mut output = [C::Output::default()];
        self.scorer.trace.iter_mut().for_each(|trace| trace.push(pose));
        self.score_patches(classifier, &[pose], &mut output);
        output[0]
    }

    /// Replaces `outputs` with one for each cell, in one pass a rectangle if the network allows.
    /// `least_score` gives the score that is of use, for a size of face. A cell that is plainly below gets none.
    pub fn scan(
        &mut self,
        stage: &Stage,
        rectangles: &[Cells],
        least_score: impl Fn(f32) -> f32 + Sync,
        outputs: &mut Vec<Observation>,
    ) {
        outputs.clear();
        outputs.resize(rectangles.iter().map(Cells::len).sum(), Observation::default());
        let Some(stride) = stage.stride() else {
            let mut poses = std::mem::take(&mut self.scorer.cells);
            poses.extend(rectangles.iter().flat_map(Cells::poses));
            self.score_patches(stage, &poses, outputs);
            poses.clear();
            self.scorer.cells = poses;
            return;
        };
        self.prepare(rectangles, outputs.len(), |cells, pyramid| {
            Footprint::of_cells(stage.shape(), stride, cells, pyramid)
        });
        let Scorer { backend, pyramid, tile, footprints, workers, .. } = &mut *self.scorer;
        let (sampler, side) =
            (Sampler { backend: *backend, image: &self.frame, pyramid }, stage.shape().grid.side());
        let grid = |region: &Footprint| region.extent.map(|samples| (samples - side) / stride + 1);
        let cells = |region: &Footprint| grid(region).iter().product();
        share_out(
            workers,
            footprints,
            outputs,
            (cells, stage.cost() / SHARING),
            &|worker, regions, mut outputs| {
                for region in regions {
                    let own = outputs.split_off_mut(..cells(region)).expect("each cell has an output");
                    let [width, height] = region.extent.map(|samples| samples / 2);
                    let fill = |input: &mut [u8]| sampler.encode_region(region, tile, input);
                    stage.scan(
                        [height, width],
                        fill,
                        least_score(region.face_size),
                        &mut worker.scratch,
                        own,
                    );
                }
            },
        );
    }

    fn score_patches<C: PatchClassifier>(
        &mut self,
        classifier: &C,
        poses: &[Pose],
        outputs: &mut [C::Output],
    ) {
        let shape = classifier.shape();
        self.prepare(poses, poses.len(), |pose, pyramid| Footprint::of_patch(shape, pose, pyramid));
        let Scorer { backend, pyramid, footprints, workers, .. } = &mut *self.scorer;
        let (sampler, len) =
            (Sampler { backend: *backend, image: &self.frame, pyramid }, shape.grid.padded_len());
        let affordable = (BATCH_NANOS / classifier.cost()).clamp(1, 4 * TILE);
        let (batch, blocks) =
            (affordable.min(4).max(affordable / TILE * TILE), usize::from(shape.has_colour) * len / 4);
        share_out(
            workers,
            footprints,
            outputs,
            (|_| 1, classifier.cost()),
            &|Worker { luma, chroma, scratch }, footprints, outputs| {
                luma.resize(luma.len().max(batch * len), 0);
                chroma.resize(chroma.len().max(batch * blocks), [0; 2]);
                for (footprints, outputs) in footprints.chunks(batch).zip(outputs.chunks_mut(batch)) {
                    let patches = Patches {
                        luma: &mut luma[..outputs.len() * len],
                        chroma: &mut chroma[..outputs.len() * blocks],
                    };
                    for (index, footprint) in footprints.iter().enumerate() {
                        sampler.luma(footprint, &shape.grid, &mut patches.luma[index * len..][..len]);
                        if shape.has_colour {
                            sampler.chroma(
                                footprint,
                                &shape.grid,
                                &mut patches.chroma[index * blocks..][..blocks],
                            );
                        }
                    }
                    classifier.classify(sampler.backend, patches, scratch, outputs);
                }
            },
        );
    }

    /// Notes each item's footprint, and builds the pyramid under it, which threads could not do side by side.
    fn prepare<T>(&mut self, items: &[T], evaluations: usize, footprint: impl Fn(&T, &Pyramid) -> Footprint) {
        let Scorer { backend, pyramid, footprints, .. } = &mut *self.scorer;
        footprints.clear();
        footprints.extend(items.iter().map(|item| footprint(item, pyramid)));
        footprints.iter().for_each(|footprint| footprint.prepare(*backend, &self.frame, pyramid));
        self.scorer.evaluations += evaluations as u64;
    }
}

/// Has `work` fill `outputs`, halving the job for as long as there are workers and each gets enough of it.
/// `outputs_of` says how many outputs a footprint has, and each takes `nanos`.
fn share_out<O: Send>(
    workers: &mut [Worker],
    footprints: &[Footprint],
    outputs: &mut [O],
    (outputs_of, nanos): (impl Fn(&Footprint) -> usize + Copy + Sync, usize),
    work: &(impl Fn(&mut Worker, &[Footprint], &mut [O]) + Sync),
) {
    let threads =
        (outputs.len().saturating_mul(nanos) / THREAD_NANOS).min(workers.len()).min(footprints.len());
    if threads < 2 {
        return work(&mut workers[0], footprints, outputs);
    }
    let (mut split, mut count) = (0, 0);
    while split + 1 < footprints.len() && count < outputs.len() / threads * (threads / 2) {
        (split, count) = (split + 1, count + outputs_of(&footprints[split]));
    }
    let (workers, footprints, outputs) = (
        workers[..threads].split_at_mut(threads / 2),
        footprints.split_at(split),
        outputs.split_at_mut(count),
    );
    join(
        || share_out(workers.0, footprints.0, outputs.0, (outputs_of, nanos), work),
        || share_out(workers.1, footprints.1, outputs.1, (outputs_of, nanos), work),
    );
}

#[cfg(not(feature = "rayon"))]
fn join(first: impl FnOnce(), second: impl FnOnce()) {
    first();
    second();
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::gray_view::GrayView;
    use crate::model::classifier::PatchShape;
    use crate::model::{Kind, Model};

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

        fn classify(&self, _: Backend, patches: Patches<'_>, _: &mut Scratch, outputs: &mut [i64]) {
            for (patch, output) in patches.luma.chunks(256).zip(outputs) {
                *output = patch.iter().zip(1..).map(|(&sample, place)| i64::from(sample) * place).sum();
            }
        }
    }

    #[test]
    fn an_output_depends_on_neither_threads_nor_other_poses_nor_the_last_frame() {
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
        let digest = Digest(PatchShape { grid: Grid::new(16), span: 1.5, has_colour: false });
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

    #[test]
    fn one_pass_over_cells_gives_what_each_of_their_patches_does() {
        let model =
            Model::from_bytes(include_bytes!("../../../../tests/fixtures/guided-format-4.safetensors"))
                .unwrap();
        let Kind::Cascade(cascade) = model.kind() else { panic!("the model is a cascade") };
        let shade =
            |i: usize| 128.0 + 90.0 * ((i / 3 % 300) as f32 / 9.0).sin() * ((i / 900) as f32 / 13.0).cos();
        let pixels: Vec<u8> = (0..900 * 200).map(|i| shade(i) as u8).collect();
        let image = ImageView::rgb(&pixels, 300, 200, 900).unwrap();
        // Samples exactly 2 pixels apart, so that a region and a patch round their positions alike.
        let shape = cascade.proposal.shape();
        let size = 2.0 * shape.grid.side() as f32 / shape.span;
        let origin = Pose { cx: 7.5, cy: 11.5, size, roll: 0.0 };
        let cells =
            Cells { origin, pitch: (size * cascade.proposal.pitch()).round(), columns: 1..19, rows: 2..7 };
        let mut scorer = Scorer::new(model.backend(), 1);
        assert!(cascade.proposal.stride().is_some());
        let alone: Vec<_> =
            cells.poses().map(|pose| scorer.begin(image).score_one(&cascade.proposal, pose).score).collect();
        let mut scan = |least: f32| {
            let mut together = Vec::new();
            scorer.begin(image).scan(
                &cascade.proposal,
                std::slice::from_ref(&cells),
                |_| least,
                &mut together,
            );
            together.iter().map(|cell| cell.score).collect::<Vec<_>>()
        };
        assert_eq!(scan(f32::MIN), alone);
        // The gate stops some cells, and changes no other's score.
        let gated = scan(alone.iter().sum::<f32>() / alone.len() as f32);
        let passed = gated.iter().zip(&alone).filter(|(gated, alone)| gated == alone).count();
        assert_eq!(passed, gated.iter().filter(|score| score.is_finite()).count());
        assert!((1..alone.len()).contains(&passed), "{passed}");
    }
}
