//! Knowing a file by its content when its name has changed.

use std::collections::HashSet;

use anyhow::Result;
use rayon::prelude::*;
use rusqlite::params;

use super::file::Store;
use super::source_key::SourceKey;

/// Digests to a commit: the most that a kill can undo.
const BATCH: usize = 64;

/// What the gallery has of a file's content.
#[derive(Debug, PartialEq)]
pub(crate) enum Recognition {
    New,
    /// Under this name.
    Known,
    /// Under a name that it no longer has. The gallery now uses the new one.
    Moved,
    /// Under this other name, which it has too.
    CopyOf(String),
}

impl Store {
    /// Format 1 kept no digests. To spare a whole library from being read, only files of these sizes get one.
    pub(crate) fn fill_in_digests(&self, sizes: &HashSet<u64>) -> Result<()> {
        let mut lacking = self.complete_sources("digest ISNULL AND stamp NOTNULL", [])?;
        lacking.retain(|(_, key)| key.size().is_some_and(|size| sizes.contains(&size)) && key.is_in_place());
        let bar = (self.listener.progress)(Some(lacking.len() as u64), "files that were added before");
        for batch in lacking.chunks(BATCH) {
            // One that cannot be read stays known by its name and stamp.
            let digest = |(id, key): &(i64, SourceKey)| Some((*id, key.clone().with_digest().ok()?.digest?));
            let digests: Vec<_> = batch.par_iter().inspect(|_| bar.inc(1)).filter_map(digest).collect();
            self.write(|| {
                let mut update =
                    self.connection.prepare_cached("UPDATE sources SET digest = ?2 WHERE id = ?1")?;
                digests.into_iter().try_for_each(|row| Ok(update.execute(row).map(drop)?))
            })?;
        }
        Ok(())
    }

    /// Call it in a transaction, with a key that has its digest, after [`Self::fill_in_digests`].
    pub(crate) fn recognise(&self, key: &SourceKey) -> Result<Recognition> {
        let Some(digest) = key.digest else { return Ok(Recognition::New) };
        let mut alike = self.complete_sources("digest = ?", [digest])?;
        if alike.is_empty() {
            alike = self.moved_without_digest(key)?;
        }
        let named = alike.iter().find(|(_, stored)| stored.name == key.name);
        let Some((id, _)) = named.or_else(|| alike.iter().find(|(_, stored)| !stored.is_in_place())) else {
            return Ok(alike
                .first()
                .map_or(Recognition::New, |(_, first)| Recognition::CopyOf(first.to_string())));
        };
        self.connection
            .prepare_cached("UPDATE sources SET name = ?, stamp = ?, digest = ? WHERE id = ?")?
            .execute(params![key.name, key.stamp, digest, id])?;
        Ok(if named.is_some() { Recognition::Known } else { Recognition::Moved })
    }

    /// A file that left before its digest was taken still has its size and time of change. Unpacked
    /// archives give many files the same ones, and then the file's own name must agree too.
    fn moved_without_digest(&self, key: &SourceKey) -> Result<Vec<(i64, SourceKey)>> {
        let mut alike = self.complete_sources("digest ISNULL AND stamp = ?", [&key.stamp])?;
        let (is_alone, path) = (alike.len() == 1, key.path());
        alike.retain(|(_, stored)| {
            (is_alone || stored.path().file_name() == path.file_name()) && !stored.is_in_place()
        });
        Ok(alike)
    }

    /// Removes what was stored of the file that had this name before. Call it once every move is
    /// known, since that file may only have been renamed.
    pub(crate) fn remove_overwritten(&self, key: &SourceKey) -> Result<()> {
        let faces = "SELECT faces.id FROM faces JOIN sources ON sources.id = source WHERE";
        let old = self.numbers(&format!("{faces} name = ? AND stamp != ?"), params![key.name, key.stamp])?;
        let new = format!("{faces} name = ? AND stamp = ? OR digest = ?");
        self.replace_faces(&old, &self.numbers(&new, params![key.name, key.stamp, key.digest])?)?;
        self.change("DELETE FROM sources WHERE name = ? AND stamp != ?", params![key.name, key.stamp])
    }

    pub(super) fn complete_sources(
        &self,
        condition: &'static str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<(i64, SourceKey)>> {
        let query = format!("SELECT id, name, stamp FROM sources WHERE complete AND {condition} ORDER BY id");
        let mut query = self.connection.prepare_cached(&query)?;
        let rows = query.query_map(values, |row| Ok((row.get(0)?, SourceKey::stored(row)?)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
