//! `faceswarm gallery export`: a person's photos, or everyone's names in sidecars.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use faceswarm_gallery::{self as gallery, ExportOptions, Store};

use crate::messages::say;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("form").required(true).multiple(true))]
pub(super) struct Export {
    /// Names or numbers [default, with --xmp: everyone who has a name]
    #[arg(value_name = "PERSON")]
    people: Vec<String>,
    /// Copy their photos and videos into this folder
    #[arg(long, value_name = "DIR", group = "form", requires = "people")]
    output: Option<PathBuf>,
    /// Write their confirmed faces as regions in XMP sidecars, beside the originals or the copies
    #[arg(long, group = "form")]
    xmp: bool,
}

impl Export {
    pub fn execute(self, store: &Store) -> Result<ExitCode> {
        let mut people =
            self.people.iter().map(|typed| store.person_called(typed)).collect::<Result<Vec<_>>>()?;
        people.sort_by_key(|each| each.person);
        people.dedup_by_key(|each| each.person);
        if self.people.is_empty() {
            people.extend(store.people()?.into_iter().filter(|each| each.name.is_some()));
            ensure!(!people.is_empty(), "nobody has a name yet; give one with `faceswarm gallery name`");
        }
        for each in people.iter().filter(|_| self.xmp) {
            ensure!(
                each.name.is_some(),
                "{each} has no name to write; give one with `faceswarm gallery name`"
            );
        }
        let counts = gallery::export(
            store,
            &people,
            &ExportOptions { folder: self.output.as_deref(), xmp: self.xmp },
        )?;
        say!("{counts}");
        Ok(ExitCode::from(u8::from(!counts.is_complete())))
    }
}
