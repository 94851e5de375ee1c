//! The files and live runs that faces came from. Each pass over one gets a row, and the newest that ends replaces the rest.

use anyhow::Result;
use rusqlite::params;

use super::file::Store;
use super::source_key::SourceKey;

impl Store {
    /// Whether this very file, or one with the same digest, was added to its end.
    pub(crate) fn has(&self, key: &SourceKey) -> Result<bool> {
        let query = "SELECT 1 FROM sources WHERE (name = ? AND stamp = ? OR digest = ?) AND complete";
        Ok(self.connection.prepare_cached(query)?.exists(params![key.name, key.stamp, key.digest])?)
    }

    pub(crate) fn begin_source(&self, key: &SourceKey) -> Result<i64> {
        let mut insert =
            self.connection.prepare_cached("INSERT INTO sources (name, stamp, digest) VALUES (?, ?, ?)")?;
        Ok(insert.insert(params![key.name, key.stamp, key.digest])?)
    }

    /// Only now do the faces from an interrupted pass, or from an older version of the file, give way.
    /// What was forgotten of them stays so.
    pub(crate) fn complete_source(&self, source: i64) -> Result<()> {
        const REPLACED: &str = "SELECT earlier.id FROM sources AS this JOIN sources AS earlier
            ON earlier.name = this.name AND this.stamp NOTNULL OR earlier.digest = this.digest
            WHERE this.id = ?1 AND earlier.id < ?1";
        self.follow_retagged(source)?;
        self.reunite_orphans(source)?;
        let old = self.numbers(&format!("SELECT id FROM faces WHERE source IN ({REPLACED})"), [source])?;
        self.replace_faces(&old, &self.numbers("SELECT id FROM faces WHERE source = ?", [source])?)?;
        for change in [
            "UPDATE sources SET complete = 1 WHERE id = ?1",
            &format!("UPDATE OR REPLACE places SET source = ?1 WHERE source IN ({REPLACED})"),
            &format!(
                "REPLACE INTO regions_read SELECT ?1, sidecars, 1 FROM regions_read WHERE source IN ({REPLACED})"
            ),
            &format!("DELETE FROM sources WHERE id IN ({REPLACED})"),
        ] {
            self.change(change, [source])?;
        }
        // A later pass that is under way keeps its own copy of a face, and may never end.
        let mut query = self.connection.prepare_cached(
            "SELECT faces.id, copy.id FROM sources AS this JOIN sources AS later
                ON (later.name, later.stamp) = (this.name, this.stamp) OR later.digest = this.digest
             JOIN faces AS copy ON copy.source = later.id JOIN faces ON faces.source = this.id
             WHERE this.id = ?1 AND later.id > ?1 AND copy.time = faces.time
                AND abs(copy.cx - faces.cx) + abs(copy.cy - faces.cy) < faces.size / 4",
        )?;
        let copies = query
            .query_map([source], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<Vec<_>, _>>()?;
        copies.into_iter().try_for_each(|(face, copy)| self.replace_face(face, copy))
    }

    /// A photo that is gone, and had this one's very pixels, is this one with a new name and new metadata.
    fn follow_retagged(&self, source: i64) -> Result<()> {
        let same_pixels = "id < ?1 AND id IN (SELECT twin.source FROM faces AS own
            CROSS JOIN places AS here ON here.face = own.id AND here.time ISNULL
            CROSS JOIN places AS there ON there.picture = here.picture AND there.time ISNULL
            CROSS JOIN faces AS twin ON twin.id = there.face WHERE own.source = ?1)";
        let mut gone = self.complete_sources(same_pixels, [source])?;
        gone.retain(|(_, key)| !key.is_in_place());
        let rename = "UPDATE sources SET name = (SELECT name FROM sources WHERE id = ?) WHERE id = ?";
        gone.into_iter().try_for_each(|(earlier, _)| self.change(rename, [source, earlier]))
    }

    /// False once another program has replaced the source, or forgotten it.
    pub(crate) fn source_exists(&self, source: i64) -> Result<bool> {
        Ok(self.connection.prepare_cached("SELECT 1 FROM sources WHERE id = ?")?.exists([source])?)
    }
}
