//! A calibration in a file, since a large network takes minutes over the probes. It holds nothing of anyone's face.
//!
//! The file is a checksum, and then 32-bit floats: the scaling, the threshold, the projection and the probes.

use std::path::Path;

use anyhow::Result;
use faceswarm_core::{Embedding, IdentityModel};
use faceswarm_files::output::{Outputs, create_folder};
use ndarray::Array2;

use crate::calibration::Calibration;
use crate::network::Scaling;
use crate::projection::Projection;

const CHECKSUM_BYTES: usize = 16;

/// `None` if the file is absent or damaged.
pub(crate) fn read(path: &Path, width: usize) -> Option<Calibration> {
    let bytes = std::fs::read(path).ok()?;
    let (checksum, content) = bytes.split_at_checked(CHECKSUM_BYTES)?;
    if checksum != IdentityModel::fingerprint_of(&[content]).as_bytes() {
        return None;
    }
    let values: Vec<_> = content.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let (&[scaling, threshold], rest) = values.split_first_chunk()?;
    let (projection, probes) = rest.split_at_checked(Embedding::LEN * width)?;
    Some(Calibration {
        scaling: *Scaling::ALL.get(scaling as usize)?,
        projection: Projection(Array2::from_shape_vec((Embedding::LEN, width), projection.into()).ok()?),
        probes: probes.as_chunks().0.into(),
        threshold,
    })
}

pub(crate) fn write(
    path: &Path,
    Calibration { scaling, projection, probes, threshold }: &Calibration,
) -> Result<()> {
    let head = [f32::from(*scaling as u8), *threshold];
    let values = head.iter().chain(&projection.0).chain(probes.as_flattened());
    let content: Vec<u8> = values.flat_map(|value| value.to_le_bytes()).collect();
    path.parent().map(create_folder).transpose()?;
    Outputs::new(true)
        .write(path, &[IdentityModel::fingerprint_of(&[&content]).as_bytes(), &content].concat())
}
