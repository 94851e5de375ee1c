//! Finding the stored faces whose identity vectors are nearest to given ones, in one pass over the file.

use anyhow::Result;
use faceswarm_core::Embedding;
use faceswarm_core::identity::Measurement;
use rusqlite::OptionalExtension;

use super::encoding::Identity;
use super::file::Store;
use crate::matrix::highest;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Neighbour {
    pub face: i64,
    pub similarity: f32,
    pub is_reliable: bool,
}

pub(crate) struct Ranking {
    /// Most alike first.
    pub nearest: Vec<Neighbour>,
    /// How many faces were compared.
    pub faces: usize,
}

/// Keeps the best of a stream in a buffer that is thinned whenever it doubles.
struct Shortlist {
    kept: Vec<Neighbour>,
    count: usize,
    floor: f32,
}

impl Shortlist {
    fn offer(&mut self, neighbour: Neighbour) {
        if neighbour.similarity > self.floor {
            self.kept.push(neighbour);
            if self.kept.len() / 2 >= self.count {
                self.thin();
                self.floor = self.kept.last().map_or(f32::MAX, |last| last.similarity);
            }
        }
    }

    fn thin(&mut self) {
        self.kept = highest(self.kept.drain(..).map(|each| (each.similarity, each)), self.count);
    }
}

impl Store {
    /// The `count` nearest faces for each query.
    pub(crate) fn nearest(&self, queries: &[&Embedding], count: usize) -> Result<Vec<Ranking>> {
        let start = |query: &&Embedding| {
            let shortlist = Shortlist { kept: Vec::new(), count, floor: f32::MIN };
            Ok((Identity::from_bytes(0, &Identity::to_bytes(query))?, shortlist))
        };
        let mut searches = queries.iter().map(start).collect::<Result<Vec<_>>>()?;
        let mut faces = 0;
        self.for_each_identity(|face, identity, is_reliable| {
            faces += 1;
            for (query, shortlist) in &mut searches {
                shortlist.offer(Neighbour { face, similarity: query.similarity(identity), is_reliable });
            }
        })?;
        let finish = |(_, mut shortlist): (_, Shortlist)| {
            shortlist.thin();
            Ranking { nearest: shortlist.kept, faces }
        };
        Ok(searches.into_iter().map(finish).collect())
    }

    /// In the order of the faces' numbers.
    pub(super) fn for_each_identity(&self, mut visit: impl FnMut(i64, &Identity, bool)) -> Result<()> {
        self.check_weights()?;
        let mut query = self
            .connection
            .prepare("SELECT id, reliable, identity FROM faces INDEXED BY identities ORDER BY id")?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let face = row.get(0)?;
            visit(face, &Identity::from_bytes(face, row.get_ref(2)?.as_blob()?)?, row.get(1)?);
        }
        Ok(())
    }

    /// `None` if there is no such face, or nothing could be made of its crop.
    pub(crate) fn identity(&self, face: i64) -> Result<Option<Measurement>> {
        let query = "SELECT identity, reliable FROM faces WHERE id = ?";
        let found =
            self.connection.query_row(query, [face], |row| Ok((row.get::<_, Vec<u8>>(0)?, row.get(1)?)));
        let Some((bytes, is_reliable)) = found.optional()? else { return Ok(None) };
        let embedding = Embedding::from_values(Identity::from_bytes(face, &bytes)?.values());
        Ok(embedding.map(|embedding| Measurement { embedding, is_reliable }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortlist_ends_with_the_best_of_all_that_it_was_offered() {
        for count in [1, 7, 500, usize::MAX] {
            let mut shortlist = Shortlist { kept: Vec::new(), count, floor: f32::MIN };
            for face in (0..101).map(|turn| turn * 37 % 101) {
                shortlist.offer(Neighbour { face, similarity: -face as f32, is_reliable: true });
            }
            shortlist.thin();
            assert!(shortlist.kept.iter().map(|each| each.face).eq((0..101).take(count)), "{count}");
        }
    }
}
