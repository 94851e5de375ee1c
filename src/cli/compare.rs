//! `faceswarm compare`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use super::identity_flags::IdentityFlags;
use super::portrait::Portraits;

const NOTES: &str = "\
It takes the large face near the middle of each photo. The status is 0 whatever the answer, and 1 if a \
photo has no face that can be known. It makes mistakes: never use it to control access or to accuse anyone.";

/// Say whether two photos show one person
#[derive(Debug, clap::Args)]
#[command(after_help = NOTES)]
pub(crate) struct Compare {
    /// A photo
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    identity: IdentityFlags,
}

#[derive(Serialize)]
struct Answer {
    similarity: f32,
    same: bool,
}

impl Compare {
    pub fn execute(&self) -> Result<ExitCode> {
        let mut portraits = Portraits::new(&self.identity.load()?);
        let exact = portraits.embed(&self.a)?.similarity(&portraits.embed(&self.b)?);
        // Rounded down, so that the number shown is on the same side of the threshold as the answer.
        let (similarity, threshold) = ((exact * 100.0 + 1e-3).floor() / 100.0, portraits.threshold());
        let same = similarity >= threshold;
        let line = if self.json {
            serde_json::to_string(&Answer { similarity, same })?
        } else {
            let verdict = if same { "Probably the same person" } else { "Probably different people" };
            format!(
                "{verdict}: the similarity is {similarity:.2}, and {threshold:.2} or more counts as the same"
            )
        };
        writeln!(std::io::stdout(), "{line}")?;
        Ok(ExitCode::SUCCESS)
    }
}
