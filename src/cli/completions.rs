//! `faceswarm completions`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap_complete::Shell;

const EXAMPLES: &str = "\
Examples:
  faceswarm completions bash > ~/.local/share/bash-completion/completions/faceswarm
  faceswarm completions fish > ~/.config/fish/completions/faceswarm.fish";

/// Print tab completions for a shell
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Completions {
    /// The shell to write them for
    shell: Shell,
}

impl Completions {
    pub fn execute(&self, mut program: clap::Command) -> Result<ExitCode> {
        // The generator panics if a write fails, so it gets a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "faceswarm", &mut script);
        std::io::stdout().write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}
