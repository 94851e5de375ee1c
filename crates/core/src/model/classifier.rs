//! The one interface that the networks and the SVM sit behind.

use crate::kernels::{Backend, Chroma, Contrast, DEPTH, Grid, Tones};
use crate::network::Activations;
use crate::pose::Pose;

/// The patch that a classifier looks at, centred on a face's square.
#[derive(Debug, Clone)]
pub(crate) struct PatchShape {
    pub grid: Grid,
    /// The patch's side in face sizes, if its grid were even.
    pub span: f32,
    pub has_colour: bool,
}

impl PatchShape {
    /// For a network that takes this height, width and depth, if that is a square that the kernels can sample.
    pub fn of_input([height, width, depth]: [usize; 3], has_colour: bool, span: f32) -> Option<Self> {
        let (side, wanted_depth, most) = if has_colour {
            (height.checked_mul(2)?, DEPTH, Grid::MAX_SIDE)
        } else {
            (height, 1, Grid::MAX_NORMALISED_SIDE)
        };
        let is_square = height == width && side.is_multiple_of(4) && (8..=most).contains(&side);
        (is_square && depth == wanted_depth).then(|| Self { grid: Grid::new(side), span, has_colour })
    }

    /// Picture pixels from one sample to the next.
    pub fn step(&self, pose: &Pose) -> f32 {
        pose.size * self.span / self.grid.side() as f32
    }
}

/// A batch of patches, laid end to end.
pub(crate) struct Patches<'a> {
    /// [`Grid::padded_len`] samples for each.
    pub luma: &'a mut [i16],
    /// One for each 2×2 samples, if the shape has colour.
    pub chroma: &'a mut [Chroma],
}

impl Patches<'_> {
    /// As a colour network takes patches of this `side`.
    pub fn encode(&self, backend: Backend, kind: Tones, side: usize, inputs: &mut [u8]) {
        let blocks = side * side / 4;
        let patches = self.luma.chunks(4 * blocks).zip(self.chroma.chunks(blocks));
        for ((luma, chroma), out) in patches.zip(inputs.as_chunks_mut().0.chunks_mut(blocks)) {
            backend.encode(kind, side, luma, chroma, out);
        }
    }

    /// As a grey network takes patches of `len` samples, each standardised as a whole.
    pub fn encode_grey<V>(&self, len: usize, inputs: &mut [V], encode: impl Fn(Contrast, i16) -> V) {
        for (patch, out) in self.luma.chunks(len).zip(inputs.chunks_mut(len)) {
            let contrast = Contrast::of([patch]);
            out.iter_mut().zip(patch).for_each(|(out, &sample)| *out = encode(contrast, sample));
        }
    }

    /// Swaps left and right in patches of this `side`, which is a multiple of 4.
    pub fn mirror(&mut self, side: usize) {
        self.luma.chunks_mut(side).for_each(<[i16]>::reverse);
        self.chroma.chunks_mut(side / 2).for_each(<[_]>::reverse);
    }
}

/// The buffers that one thread's classifiers share.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub bytes: Activations<u8>,
    pub words: Activations<i16>,
    /// What a gated network's trunk gave, and the cells that its gate passed.
    pub features: Vec<u8>,
    pub passed: Vec<usize>,
}

/// Scores patches in batches. An output depends on its own patch alone, so batches may be split freely.
pub(crate) trait PatchClassifier: Sync {
    type Output: Copy + Default + Send;

    fn shape(&self) -> &PatchShape;

    /// About how long one patch takes, in nanoseconds. It sets the batch size and when threads pay.
    fn cost(&self) -> usize;

    /// There is a patch for each output. They may be overwritten.
    fn classify(
        &self,
        backend: Backend,
        patches: Patches<'_>,
        scratch: &mut Scratch,
        outputs: &mut [Self::Output],
    );
}
