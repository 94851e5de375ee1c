//! `faceswarm gallery find`: the stored faces that are most like those in photos.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use faceswarm_gallery::{self as gallery, Finding, Match};

use super::shared::{GalleryFlags, json_line, place, printable, searching};
use crate::cli::console::print;
use crate::cli::search_flags::SearchFlags;
use crate::messages::say;

#[derive(clap::Args)]
pub(super) struct Find {
    /// Photos, folders of them, or `-` for one on standard input. They are not stored
    #[arg(required = true, value_name = "PHOTO")]
    photos: Vec<PathBuf>,
    /// Matches to print for each face
    #[arg(long, value_name = "N", default_value = "10")]
    top: NonZeroUsize,
    /// Print one line of JSON for each face
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
}

impl Find {
    pub fn execute(self, flags: &GalleryFlags) -> Result<ExitCode> {
        let (store, detection) = searching(&self.search, || flags.open())?;
        let (top, mut is_cut, mut is_empty) = (self.top.get(), false, false);
        let is_complete = gallery::find(&store, &self.photos, &detection, top, |finding| {
            is_cut |= finding.matches.get(top - 1).is_some_and(|last| last.same);
            is_empty = finding.matches.is_empty();
            print(&if self.json { json_line(finding)? } else { table(finding) })
        })?;
        if is_empty {
            say!("{} has no faces yet; fill it with `faceswarm gallery add`", store.path().display());
        }
        if is_cut {
            say!(
                "the person may have more appearances than the {top} that are listed; raise --top to see them"
            );
        }
        Ok(ExitCode::from(u8::from(!is_complete)))
    }
}

fn table(Finding { query, page, cx, cy, matches, .. }: &Finding) -> String {
    let page = page.map_or_else(String::new, |page| format!(", page {page}"));
    let row = |Match { face, file, time, similarity, same }: &Match| {
        let verdict = if *same { "same" } else { "lookalike" };
        format!("  {similarity:>5.2}  {verdict:<9}  face {face:<6}  {}\n", place(file, *time))
    };
    let rows: String = matches.iter().map(row).collect();
    format!("{}{page}, the face at {cx:.0},{cy:.0}:\n{rows}", printable(query))
}
