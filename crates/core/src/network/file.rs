//! Model files: safetensors whose metadata names a `kind` and a `format` version.

use std::collections::HashMap;
use std::str::FromStr;

use safetensors::{Dtype, SafeTensors};

use crate::error::Error;

/// The newest layout that this release reads. Format 2 added 8-bit networks, 3 padding and colour, and 4 gates
/// and uneven grids.
const NEWEST_FORMAT: u32 = 4;

/// A parsed file, whose tensors are still in the bytes that it borrows.
pub struct ModelFile<'a> {
    tensors: SafeTensors<'a>,
    metadata: HashMap<String, String>,
}

/// A type that tensors hold.
pub trait Element: Sized {
    /// Its name in the file.
    const DTYPE: Dtype;
    /// From little-endian bytes.
    fn decode(bytes: &[u8]) -> Vec<Self>;
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => {$(
        impl Element for $type {
            const DTYPE: Dtype = Dtype::$dtype;
            fn decode(bytes: &[u8]) -> Vec<Self> {
                bytes.as_chunks().0.iter().map(|&bytes| Self::from_le_bytes(bytes)).collect()
            }
        }
    )*};
}
elements!(i8 => I8, i16 => I16, i32 => I32, f32 => F32);

impl<'a> ModelFile<'a> {
    pub(crate) const MAX_BYTES: usize = 64 << 20;

    /// Fails if the file is damaged, too large, or of a newer format.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(Error::Model(format!("it is past the limit of {} MB", Self::MAX_BYTES >> 20)));
        }
        let damaged = |error| Error::Model(format!("it is damaged or not a safetensors file ({error})"));
        let metadata = SafeTensors::read_metadata(bytes).map_err(damaged)?.1.metadata().clone();
        let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let file = Self { tensors, metadata: metadata.unwrap_or_default() };
        match file.setting("format")? {
            1..=NEWEST_FORMAT => Ok(file),
            other => Err(Error::Model(format!(
                "it has format {other} and this release reads 1 to {NEWEST_FORMAT}; upgrade faceswarm"
            ))),
        }
    }

    /// A value of the metadata.
    pub fn text(&self, key: &str) -> Result<&str, Error> {
        self.metadata
            .get(key)
            .map(String::as_str)
            .ok_or_else(|| Error::Model(format!("its metadata lacks `{key}`")))
    }

    /// The same, parsed.
    pub fn setting<T: FromStr>(&self, key: &str) -> Result<T, Error> {
        self.text(key)?.parse().map_err(|_| unusable(key))
    }

    /// A number of the metadata that must lie in `range`.
    pub fn number(&self, key: &str, range: std::ops::RangeInclusive<f32>) -> Result<f32, Error> {
        Some(self.setting(key)?).filter(|number| range.contains(number)).ok_or_else(|| unusable(key))
    }

    /// The same for one that a file may lack.
    pub fn number_or(
        &self,
        key: &str,
        range: std::ops::RangeInclusive<f32>,
        absent: f32,
    ) -> Result<f32, Error> {
        if self.metadata.contains_key(key) { self.number(key, range) } else { Ok(absent) }
    }

    /// Whether there is such a tensor, of `T`.
    pub fn holds<T: Element>(&self, name: &str) -> bool {
        self.tensors.tensor(name).is_ok_and(|tensor| tensor.dtype() == T::DTYPE)
    }

    /// A tensor's shape and values.
    pub fn tensor<T: Element>(&self, name: &str) -> Result<(Vec<usize>, Vec<T>), Error> {
        let tensor = self.tensors.tensor(name).ok().filter(|tensor| tensor.dtype() == T::DTYPE);
        let tensor =
            tensor.ok_or_else(|| Error::Model(format!("it has no {:?} tensor `{name}`", T::DTYPE)))?;
        Ok((tensor.shape().to_vec(), T::decode(tensor.data())))
    }
}

pub fn unusable(name: &str) -> Error {
    Error::Model(format!("its `{name}` is out of range"))
}
