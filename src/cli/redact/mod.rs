//! `faceswarm redact`: one file after another, each written whole or not at all.

mod advice;
mod edit;
mod flags;
mod jobs;
mod prepare;
mod typed;
mod write;

use std::process::ExitCode;

use anyhow::Result;
use faceswarm_redact::Edits;

pub(crate) use self::flags::Redact;
use self::jobs::progress_bar;
pub(crate) use self::prepare::IS_EDITS;
use crate::signals;

impl Redact {
    pub fn execute(&self) -> Result<ExitCode> {
        let options = self.options()?;
        let is_whole = if self.edit {
            self.run_editor(&options)?
        } else {
            let edits = self.edits.as_deref().map(Edits::read).transpose()?.unwrap_or_default();
            self.write_copies(&options, edits, None, &signals::stop_flag()?, &progress_bar())?.is_whole
        };
        Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
