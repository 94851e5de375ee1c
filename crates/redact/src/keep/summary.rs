//! Who was spared where, and who nearly was, over a whole run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::decision::{Decision, Decisions};

#[derive(Default)]
pub(super) struct Summary {
    /// The tracks under each heading.
    spared: BTreeMap<String, Vec<String>>,
    pub near: BTreeMap<String, Vec<String>>,
    /// Whose portraits spared someone.
    used: BTreeSet<String>,
}

impl Summary {
    /// A track that `is_edited` has had the user's last word.
    pub fn add(&mut self, source: &Path, decisions: &Decisions, is_edited: impl Fn(u64) -> bool) {
        for (id, Decision { spared, is_whole, likeness }) in
            decisions.0.iter().filter(|(id, _)| !is_edited(**id))
        {
            let part = if *is_whole || spared.is_empty() { "" } else { " in part" };
            let mut line = format!("  {}: track {id}{part}", source.display());
            let (lists, heading) = match likeness {
                None => (&mut self.spared, "spared by its number:".into()),
                Some((who, similarity)) => {
                    line += &format!(", similarity {similarity:.2}");
                    if spared.is_empty() {
                        (&mut self.near, format!("hidden, though perhaps {who}:"))
                    } else {
                        self.used.insert(who.clone());
                        (&mut self.spared, format!("spared as {who}:"))
                    }
                }
            };
            lists.entry(heading).or_default().push(line);
        }
    }

    pub fn lines<'a>(&self, people: impl Iterator<Item = &'a String>) -> Vec<String> {
        let lists = self.spared.iter().chain(&self.near);
        let mut lines: Vec<_> =
            lists.flat_map(|(heading, tracks)| [heading].into_iter().chain(tracks)).cloned().collect();
        let unused = people.filter(|who| !self.used.contains(*who));
        lines.extend(unused.map(|who| format!("nobody was spared as {who}")));
        lines
    }
}
