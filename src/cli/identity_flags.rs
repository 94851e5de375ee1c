//! The flag that every command which knows people shares.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use faceswarm_core::{IdentityModel, Model};

#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct IdentityFlags {
    /// Tell people apart with this network, in place of the built-in one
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

fn read(path: &Path) -> Result<IdentityModel> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the loader to refuse it.
    File::open(path)?.take(Model::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(IdentityModel::from_bytes(&bytes)?)
}
