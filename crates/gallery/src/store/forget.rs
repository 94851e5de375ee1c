//! Removing things so that nothing of them stays in the file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::file::Store;
use super::source_key::SourceKey;
use crate::note::Note;

/// What `forget` is to remove.
#[derive(Debug, Default)]
pub struct ForgetList {
    pub faces: Vec<i64>,
    /// Files, folders, or the names of live runs.
    pub sources: Vec<PathBuf>,
    /// By name or number. All their faces go with them.
    pub people: Vec<String>,
    pub classes: Vec<String>,
}

impl Store {
    /// Removes everything named, or nothing if any of it is not there. Returns how many faces went.
    pub fn forget(&self, list: &ForgetList) -> Result<usize> {
        let people = list.people.iter().map(|typed| Ok(self.person_called(typed)?.person));
        let people = people.collect::<Result<Vec<_>>>().context("nothing was removed")?;
        let forgotten = self.write(|| {
            let before = self.face_count()?;
            let mut deletions = Vec::new();
            let mut faces: BTreeSet<_> = list.faces.iter().copied().collect();
            for &person in &people {
                faces.extend(self.person(person)?.faces.iter().map(|each| each.face));
                deletions.push(("DELETE FROM people WHERE id = ?", person));
            }
            for face in &faces {
                ensure!(self.face_source(*face)?.is_some(), "there is no face {face}; nothing was removed");
                self.forget_places(*face)?;
                deletions.push(("DELETE FROM faces WHERE id = ?", *face));
            }
            for path in &list.sources {
                let mut sources = self.sources_under(path)?;
                if sources.is_empty() && path.is_file() {
                    sources = self.sources_with_content_of(path)?;
                }
                ensure!(
                    !sources.is_empty(),
                    "nothing was added from {}; nothing was removed",
                    path.display()
                );
                // What was forgotten of it goes too, so that it can be added anew.
                let deletes = [
                    "DELETE FROM places WHERE face ISNULL AND source ISNULL
                        AND picture IN (SELECT picture FROM places WHERE source = ?)",
                    "DELETE FROM places WHERE source = ?",
                    "DELETE FROM sources WHERE id = ?",
                ];
                deletions
                    .extend(sources.into_iter().flat_map(|source| deletes.map(|delete| (delete, source))));
            }
            deletions.into_iter().try_for_each(|(delete, id)| self.change(delete, [id]))?;
            // A name goes with the last of its faces.
            self.change("DELETE FROM people WHERE id NOT IN (SELECT person FROM members)", [])?;
            for class in &list.classes {
                let removed = self.connection.execute("DELETE FROM classes WHERE name = ?", [class])?;
                ensure!(removed > 0, "no class {class} was trained; nothing was removed");
            }
            Ok(before - self.face_count()?)
        })?;
        // Deleted rows are already overwritten. This also drops copies left when SQLite moved them.
        self.connection
            .execute_batch("VACUUM")
            .context("they were removed, but the file could not be compacted")?;
        Ok(forgotten)
    }

    fn sources_with_content_of(&self, path: &Path) -> Result<Vec<i64>> {
        let key = SourceKey::file(path)?.with_digest()?;
        let sources = self.complete_sources("digest = ?", [key.digest])?;
        for (_, stored) in &sources {
            (self.listener.tell)(Note::StoredAs { file: path.into(), name: stored.to_string() });
        }
        Ok(sources.into_iter().map(|(id, _)| id).collect())
    }

    fn sources_under(&self, path: &Path) -> Result<Vec<i64>> {
        // The file may be gone by now, so only the part of its path that remains can be resolved.
        let absolute = std::path::absolute(path)?;
        let resolve = |part: &Path| Some(part.canonicalize().ok()?.join(absolute.strip_prefix(part).ok()?));
        let file: PathBuf = absolute.ancestors().find_map(resolve).unwrap_or_default().components().collect();
        let mut query = self.connection.prepare_cached(
            "SELECT id FROM sources WHERE name IN (?1, ?2) OR substr(name, 1, length(?3)) = ?3",
        )?;
        let folder = file.join("");
        let names = [path, &file, &folder].map(|name| name.as_os_str().as_encoded_bytes());
        Ok(query.query_map(names, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }
}
