//! How the SVD bases and the classifiers lay out their vectors and matrices in a model file.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};
use faceswarm_core::network::ModelFile;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use safetensors::Dtype;
use safetensors::tensor::TensorView;

const FORMAT: &str = "1";

#[derive(Default)]
pub(super) struct WeightsWriter(BTreeMap<String, (Dtype, Vec<usize>, Vec<u8>)>);

impl WeightsWriter {
    pub fn vector(&mut self, name: &str, values: &[f32]) {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.0.insert(name.into(), (Dtype::F32, vec![values.len()], bytes));
    }

    /// Takes one byte a value, with a scale for each column.
    pub fn matrix(&mut self, name: &str, values: ArrayView2<'_, f32>) {
        let scales = values.fold_axis(Axis(0), 1e-12f32, |most, value| most.max(value.abs())) / 127.0;
        let bytes = (&values / &scales).iter().map(|value| value.round() as i8 as u8).collect();
        self.0.insert(name.into(), (Dtype::I8, values.shape().to_vec(), bytes));
        self.vector(&format!("{name}.scale"), &scales.to_vec());
    }

    pub fn finish(&self) -> Result<Vec<u8>> {
        let views = self
            .0
            .iter()
            .map(|(name, (kind, shape, bytes))| Ok((name, TensorView::new(*kind, shape.clone(), bytes)?)))
            .collect::<Result<Vec<_>>>()?;
        Ok(safetensors::serialize(views, Some(HashMap::from([("format".into(), FORMAT.into())])))?)
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<ModelFile<'_>> {
    let file = ModelFile::parse(bytes)?;
    let format = file.text("format")?;
    ensure!(format == FORMAT, "it is in format {format}, but this release reads {FORMAT}; upgrade faceswarm");
    Ok(file)
}

pub(super) fn vector(file: &ModelFile<'_>, name: &str) -> Result<Array1<f32>> {
    Ok(file.tensor(name)?.1.into())
}

pub(super) fn matrix(file: &ModelFile<'_>, name: &str, columns: usize) -> Result<Array2<f32>> {
    let ((shape, bytes), scales) = (file.tensor::<i8>(name)?, vector(file, &format!("{name}.scale"))?);
    let matrix = Array2::from_shape_vec((bytes.len() / columns, columns), bytes)
        .ok()
        .filter(|matrix| matrix.shape() == shape && scales.len() == columns)
        .with_context(|| format!("{name} is not a matrix of {columns} columns"))?;
    Ok(matrix.mapv(f32::from) * scales)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matrix_comes_back_to_within_a_step_of_its_column() {
        let values = ndarray::array![[100.0, -0.01], [-33.0, 0.004]];
        let mut writer = WeightsWriter::default();
        writer.matrix("m", values.view());
        let bytes = writer.finish().unwrap();
        let file = parse(&bytes).unwrap();
        assert!((matrix(&file, "m", 2).unwrap() / values).iter().all(|ratio| (ratio - 1.0).abs() < 0.01));
        assert!(matrix(&file, "m", 4).is_err());
    }

    #[test]
    fn a_newer_format_is_refused() {
        let header = HashMap::from([("format".to_owned(), "2".to_owned())]);
        let tensor = TensorView::new(Dtype::I8, vec![1], &[0]).unwrap();
        let bytes = safetensors::serialize([("m", tensor)], Some(header)).unwrap();
        assert!(parse(&bytes).err().unwrap().to_string().contains("format 2"));
    }
}
