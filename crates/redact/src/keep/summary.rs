//! Who was spared where, and who nearly was, over a whole run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::fate::{Fate, Fates};

#[derive(Default)]
pub(super) struct Summary {
    /// The tracks under each heading.
    spared: BTreeMap<String, Vec<String>>,
    near: BTreeMap<String, Vec<String>>,
    /// The photos that spared someone.
    used: BTreeSet<String>,
}

impl Summary {
    pub fn add(&mut self, source: &Path, fates: &Fates) {
        for (id, Fate { spared, is_whole, likeness }) in &fates.0 {
            let part = if *is_whole || spared.is_empty() { "" } else { " in part" };
            let mut line = format!("  {}: track {id}{part}", source.display());
            let (lists, heading) = match likeness {
                None => (&mut self.spared, "spared by --keep-id:".into()),
                Some((photo, similarity)) => {
                    line += &format!(", similarity {similarity:.2}");
                    if spared.is_empty() {
                        (&mut self.near, format!("hidden, though perhaps the person in {photo}:"))
                    } else {
                        self.used.insert(photo.clone());
                        (&mut self.spared, format!("spared as the person in {photo}:"))
                    }
                }
            };
            lists.entry(heading).or_default().push(line);
        }
    }

    pub fn lines<'a>(&self, photos: impl Iterator<Item = &'a String>, log: Option<&Path>) -> Vec<String> {
        let lists = self.spared.iter().chain(&self.near);
        let mut lines: Vec<_> =
            lists.flat_map(|(heading, tracks)| [heading].into_iter().chain(tracks)).cloned().collect();
        let unused = photos.filter(|photo| !self.used.contains(*photo));
        lines.extend(unused.map(|photo| format!("nobody was spared as the person in {photo}")));
        if !self.near.is_empty() {
            lines.push(format!(
                "to spare one that you have checked on a --review page, {}",
                how_to_spare(log)
            ));
        }
        lines
    }
}

/// `log` is the one that has this run's track numbers.
pub(crate) fn how_to_spare(log: Option<&Path>) -> String {
    match log {
        Some(log) => format!("run again with --replay {} --keep-id N", log.display()),
        None => "run again with --log LOG, and give that run's number to --replay LOG --keep-id N".into(),
    }
}
