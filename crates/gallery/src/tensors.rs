//! Named matrices in safetensors, for the SVD bases and the classifiers.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

const FORMAT: &str = "1";

#[derive(Default)]
pub(super) struct Writer(BTreeMap<String, (Dtype, Vec<usize>, Vec<u8>)>);

impl Writer {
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

pub(super) struct Reader<'a>(SafeTensors<'a>);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let (_, header) = SafeTensors::read_metadata(bytes)?;
        match header.metadata().as_ref().and_then(|entries| entries.get("format")) {
            Some(format) if format == FORMAT => Ok(Self(SafeTensors::deserialize(bytes)?)),
            Some(format) => {
                bail!("it is in format {format}, but this release reads {FORMAT}; upgrade faceswarm")
            }
            None => bail!("it states no format"),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.tensor(name).is_ok()
    }

    pub fn vector(&self, name: &str) -> Result<Array1<f32>> {
        let tensor = self.0.tensor(name)?;
        ensure!(tensor.dtype() == Dtype::F32, "{name} is not a vector of floats");
        Ok(tensor.data().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect())
    }

    pub fn matrix(&self, name: &str, columns: usize) -> Result<Array2<f32>> {
        let (tensor, scales) = (self.0.tensor(name)?, self.vector(&format!("{name}.scale"))?);
        let values: Vec<f32> = tensor.data().iter().map(|&byte| f32::from(byte as i8)).collect();
        let matrix = Array2::from_shape_vec((values.len() / columns, columns), values)
            .ok()
            .filter(|matrix| matrix.shape() == tensor.shape() && scales.len() == columns)
            .with_context(|| format!("{name} is not a matrix of {columns} columns"))?;
        Ok(matrix * scales)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matrix_comes_back_to_within_a_step_of_its_column() {
        let values = ndarray::array![[100.0, -0.01], [-33.0, 0.004]];
        let mut writer = Writer::default();
        writer.matrix("m", values.view());
        let bytes = writer.finish().unwrap();
        let reader = Reader::new(&bytes).unwrap();
        assert!((reader.matrix("m", 2).unwrap() / values).iter().all(|ratio| (ratio - 1.0).abs() < 0.01));
        assert!(reader.matrix("m", 4).is_err());
    }

    #[test]
    fn a_newer_format_is_refused() {
        let header = HashMap::from([("format".to_owned(), "2".to_owned())]);
        let tensor = TensorView::new(Dtype::I8, vec![1], &[0]).unwrap();
        let bytes = safetensors::serialize([("m", tensor)], Some(header)).unwrap();
        assert!(Reader::new(&bytes).err().unwrap().to_string().contains("format 2"));
    }
}
