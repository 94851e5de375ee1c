//! The classes that the user trained.

use anyhow::{Context, Result};
use rusqlite::params;

use super::file::Store;
use crate::classify::{AttributeClassifier, Rates};
use crate::weights::{self, WeightsWriter};

impl Store {
    pub(crate) fn save_class(
        &self,
        name: &str,
        classifier: &AttributeClassifier,
        rates: Rates,
    ) -> Result<()> {
        let mut writer = WeightsWriter::default();
        classifier.write(&mut writer, "");
        let insert = "INSERT OR REPLACE INTO classes (name, tpr, tnr, classifier) VALUES (?, ?, ?, ?)";
        self.connection.execute(insert, params![name, rates.tpr, rates.tnr, writer.finish()?])?;
        Ok(())
    }

    pub(crate) fn classes(&self) -> Result<Vec<(String, AttributeClassifier)>> {
        let mut query = self.connection.prepare("SELECT name, classifier FROM classes ORDER BY name")?;
        let rows = query.query_and_then([], |row| {
            let (name, bytes): (String, Vec<u8>) = (row.get(0)?, row.get(1)?);
            let classifier = weights::parse(&bytes).and_then(|file| AttributeClassifier::read(&file, ""));
            let classifier = classifier.with_context(|| format!("the class {name} cannot be read"))?;
            Ok((name, classifier))
        })?;
        rows.collect()
    }
}
