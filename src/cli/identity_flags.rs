//! The flag that every command which knows people shares.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use faceswarm_core::{IdentityModel, Model};

#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct IdentityFlags {
    /// Tell people apart with this network, in place of the built-in one: a 112x112 recogniser in ONNX, or faceswarm's own kind
    #[arg(long, value_name = "FILE")]
    identity_model: Option<PathBuf>,
}

impl From<&Path> for IdentityFlags {
    fn from(file: &Path) -> Self {
        Self { identity_model: Some(file.into()) }
    }
}

impl IdentityFlags {
    /// The model's file, unless it is built in. It is an input, which no output may replace.
    pub fn file(&self) -> Option<&Path> {
        self.identity_model.as_deref()
    }

    /// It may work in parallel, so size rayon's pool first.
    pub fn load(&self) -> Result<IdentityModel> {
        let Some(path) = self.file().filter(|file| *file != "default") else {
            return Ok(IdentityModel::default());
        };
        let name = path.display().to_string();
        Ok(read(path).with_context(|| format!("--identity-model cannot use {name}"))?.named(&name))
    }
}

/// The setting by which a log says whose judgements it holds. The built-in model has none.
pub(crate) const LOGGED_AS: &str = "identity_model";

pub(crate) fn logged(model: &IdentityModel) -> Option<(String, serde_json::Value)> {
    (!model.is_built_in()).then(|| (LOGGED_AS.into(), model.fingerprint().into()))
}

/// The content decides the format, not the name.
fn read(path: &Path) -> Result<IdentityModel> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    // A safetensors file has a length of eight bytes, and then JSON.
    file.by_ref().take(9).read_to_end(&mut bytes)?;
    ensure!(!bytes.is_empty(), "the file is empty");
    if !matches!(bytes[..], [.., 0, 0, 0, 0, b'{']) {
        return read_onnx(file, bytes);
    }
    // One byte past the limit is enough for the loader to refuse it.
    file.take(Model::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(IdentityModel::from_bytes(&bytes)?)
}

#[cfg(feature = "onnx")]
fn read_onnx(rest: File, mut bytes: Vec<u8>) -> Result<IdentityModel> {
    use etcetera::BaseStrategy;
    use faceswarm_onnx::{MAX_BYTES, Note};

    use crate::messages::say;

    ensure!(rest.metadata()?.len() <= MAX_BYTES as u64, "it is past the limit of 1 GiB");
    rest.take(MAX_BYTES as u64).read_to_end(&mut bytes)?;
    let folders = etcetera::choose_base_strategy().ok();
    let cache = folders.map(|folders| folders.cache_dir().join("faceswarm").join("calibrations"));
    faceswarm_onnx::load(bytes, cache.as_deref(), |note| match note {
        Note::Calibrating { faces } => {
            say!("calibrating the identity model on {faces} faces, which is done only once")
        }
        Note::NotKept(error) => {
            say!("the calibration is not kept, and will be made again next time: {error:#}")
        }
        Note::Failed(error) => say!("the identity model failed on a face, which stays unknown: {error:#}"),
    })
}

#[cfg(not(feature = "onnx"))]
fn read_onnx(_: File, _: Vec<u8>) -> Result<IdentityModel> {
    anyhow::bail!("it is not a safetensors file, and this faceswarm was built without the `onnx` feature")
}
