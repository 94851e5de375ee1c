//! A proposal network in three parts. Neighbouring cells share the trunk. The head, which is most of the work,
//! runs only where the far smaller gate foresees a score of use.

use super::classifier::Scratch;
use crate::error::Error;
use crate::kernels::{Backend, Value};
use crate::network::file::{ModelFile, unusable};
use crate::network::{Network, to_real};

/// Cells that go through the head together: four of the widest kernel's tiles.
const BATCH: usize = 28;

#[derive(Debug)]
pub(super) struct Gated {
    trunk: Network<u8>,
    gate: Network<u8>,
    head: Network<u8>,
    /// Turns the gate's logit into the score that the head is unlikely to exceed.
    offset: f32,
}

impl Gated {
    /// If the file has a gate for the network `whole`, which is called `name`.
    pub fn load(
        backend: Backend,
        file: &ModelFile<'_>,
        name: &str,
        whole: &Network<u8>,
    ) -> Result<Option<Self>, Error> {
        let (shared, key) = (format!("{name}.shared"), format!("{name}.gate"));
        if file.text(&shared).is_err() {
            return Ok(None);
        }
        let (trunk, head) = whole.split_at(file.setting(&shared)?).ok_or_else(|| unusable(&shared))?;
        let gate = Network::load_for(backend, file, &key)?;
        let fits = gate.input_shape() == head.input_shape()
            && [&gate, &head].iter().all(|part| part.stride() == Some(1) && part.output_extent() == [1, 1]);
        let offset = file.number(&format!("{key}.offset"), -100.0..=100.0)?;
        fits.then_some(Some(Self { trunk, gate, head, offset })).ok_or_else(|| unusable(&key))
    }

    /// Gives `visit` the number and the outputs of each cell that may reach `least_score`, in an input of `extent`.
    pub fn scan(
        &self,
        extent: [usize; 2],
        fill: impl FnOnce(&mut [u8]),
        least_score: f32,
        Scratch { bytes, features, passed, .. }: &mut Scratch,
        mut visit: impl FnMut(usize, &[i16]),
    ) {
        let [window_rows, window_columns, depth] = self.head.input_shape();
        features.clear();
        features.extend(
            self.trunk.run_on(extent, 1, bytes, fill).iter().map(|&value| u8::saturated(value.into())),
        );
        let stride = self.trunk.stride().expect("only a convolutional network is scanned");
        let columns = (extent[1] - self.trunk.input_shape()[1]) / stride + 1;
        let width = columns + window_columns - 1;
        let logits = self.gate.run_on([features.len() / depth / width, width], 1, bytes, |input| {
            input.copy_from_slice(features)
        });
        let logits = logits.iter().step_by(self.gate.output_len());
        passed.clear();
        passed.reserve(logits.len());
        passed.extend(
            logits
                .zip(0..)
                .filter(|&(&logit, _)| to_real(logit) + self.offset >= least_score)
                .map(|(_, cell)| cell),
        );
        for cells in passed.chunks(BATCH) {
            let outputs = self.head.run_on([window_rows, window_columns], cells.len(), bytes, |windows| {
                let mut lines = windows.chunks_mut(window_columns * depth);
                for cell in cells {
                    for (row, line) in (cell / columns..).zip(lines.by_ref().take(window_rows)) {
                        line.copy_from_slice(
                            &features[(row * width + cell % columns) * depth..][..line.len()],
                        );
                    }
                }
            });
            cells
                .iter()
                .zip(outputs.chunks(self.head.output_len()))
                .for_each(|(&cell, outputs)| visit(cell, outputs));
        }
    }
}
