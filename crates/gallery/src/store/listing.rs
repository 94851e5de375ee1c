//! What a gallery holds, for people to read. It has no features and no crops.

use anyhow::Result;
use serde::Serialize;

use super::file::Store;
use super::source_key::SourceKey;

#[derive(Serialize)]
#[serde(tag = "type", rename = "source")]
pub struct SourceEntry {
    /// A path, or the name of a live run.
    pub file: String,
    pub faces: usize,
    /// `ok`, `live`, `interrupted`, `changed` or `missing`.
    pub state: &'static str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "face")]
pub struct FaceEntry {
    pub face: i64,
    pub file: String,
    pub time: Option<f64>,
    pub cx: f32,
    pub cy: f32,
    pub size: f32,
    pub roll: f32,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "class")]
pub struct ClassEntry {
    pub name: String,
    pub tpr: f32,
    pub tnr: f32,
}

fn state(key: &SourceKey, is_complete: bool) -> &'static str {
    if key.is_live() {
        return "live";
    }
    match SourceKey::file(&key.path()) {
        Err(_) => "missing",
        Ok(now) if now.stamp != key.stamp => "changed",
        Ok(_) if is_complete => "ok",
        Ok(_) => "interrupted",
    }
}

impl Store {
    /// By name.
    pub fn list_sources(&self) -> Result<Vec<SourceEntry>> {
        let query = "SELECT name, stamp, complete, (SELECT count(*) FROM faces WHERE source = sources.id)
                     FROM sources ORDER BY name, id";
        let sources = self.list(query, |row| Ok((SourceKey::stored(row)?, row.get(2)?, row.get(3)?)))?;
        let entry = |(key, is_complete, faces): (SourceKey, _, _)| SourceEntry {
            file: key.to_string(),
            faces,
            state: state(&key, is_complete),
        };
        Ok(sources.into_iter().map(entry).collect())
    }

    /// By source and time.
    pub fn list_faces(&self) -> Result<Vec<FaceEntry>> {
        let query =
            "SELECT faces.id, time, round(cx, 1), round(cy, 1), round(size, 1), round(roll, 1), name, stamp
                     FROM faces JOIN sources ON sources.id = source ORDER BY name, time, faces.id";
        self.list(query, |row| {
            let (cx, cy, size, roll) = (row.get(2)?, row.get(3)?, row.get(4)?, row.get(5)?);
            let file = SourceKey::stored(row)?.to_string();
            Ok(FaceEntry { face: row.get(0)?, file, time: row.get(1)?, cx, cy, size, roll })
        })
    }

    /// The trained ones, by name.
    pub fn list_classes(&self) -> Result<Vec<ClassEntry>> {
        self.list("SELECT name, tpr, tnr FROM classes ORDER BY name", |row| {
            Ok(ClassEntry { name: row.get(0)?, tpr: row.get(1)?, tnr: row.get(2)? })
        })
    }

    fn list<T>(
        &self,
        query: &str,
        entry: impl Fn(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.read(|| Ok(self.connection.prepare(query)?.query_map([], entry)?.collect::<Result<_, _>>()?))
    }
}
