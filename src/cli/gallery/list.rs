//! `faceswarm gallery list`: what a gallery holds.

use anyhow::Result;
use faceswarm_gallery::{ClassEntry, FaceEntry, SourceEntry, Store};
use serde::Serialize;

use super::shared::{json_line, place, printable};
use crate::cli::console::print;
use crate::messages::say;

#[derive(clap::Args)]
pub(super) struct List {
    /// List each face, with the number that `forget --face` takes, instead
    #[arg(long)]
    faces: bool,
    /// Print one line of JSON for each entry
    #[arg(long)]
    json: bool,
}

impl List {
    pub fn execute(self, store: &Store) -> Result<()> {
        if self.faces {
            let header = format!("{:>7}  {:>11}  {:>5}  Source\n", "Face", "Centre", "Size");
            self.print(
                &header,
                &store.list_faces()?,
                |FaceEntry { face, file, time, cx, cy, size, .. }| {
                    format!(
                        "{face:>7}  {:>11}  {size:>5.0}  {}\n",
                        format!("{cx:.0},{cy:.0}"),
                        place(file, *time)
                    )
                },
            )?;
        } else {
            let header = format!("{:>7}  {:<11}  Source\n", "Faces", "State");
            self.print(&header, &store.list_sources()?, |SourceEntry { file, faces, state }| {
                format!("{faces:>7}  {state:<11}  {}\n", printable(file))
            })?;
            let header = format!("\n{:>7}  {:<11}  Trained class\n", "TPR %", "TNR %");
            self.print(&header, &store.list_classes()?, |ClassEntry { name, tpr, tnr }| {
                format!("{:>7.1}  {:<11.1}  {}\n", 100.0 * tpr, 100.0 * tnr, printable(name))
            })?;
        }
        let faces = store.face_count()?;
        say!("{} holds {faces} face{}", store.path().display(), if faces == 1 { "" } else { "s" });
        Ok(())
    }

    fn print<T: Serialize>(&self, header: &str, entries: &[T], row: impl Fn(&T) -> String) -> Result<()> {
        if self.json || entries.is_empty() {
            return print(&entries.iter().map(json_line).collect::<Result<String>>()?);
        }
        print(&format!("{header}{}", entries.iter().map(row).collect::<String>()))
    }
}
