//! A temporary folder with drawn photos, and a gallery made of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use faceswarm::Pose;
use image::RgbImage;
use rusqlite::Connection;
use rusqlite::types::FromSql;

use crate::common::{Run, Stage, faceswarm};

pub struct TestFolder(tempfile::TempDir);

/// One of the demo's three characters, alone, posed by `take`.
pub fn photo(character: usize, take: usize) -> RgbImage {
    let mut poses = [Pose { cx: -999.0, cy: -999.0, size: 10.0, roll: 0.0 }; 3];
    let sway = |period: usize| (take * 7 % period) as f32 - period as f32 / 2.0;
    poses[character] =
        Pose { cx: 80.0 + sway(11), cy: 90.0 + sway(9), size: 72.0 + sway(13), roll: sway(31) };
    Stage::new(160, 160).picture(&poses)
}

impl TestFolder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `count` photos, `photos/N.png` of character N modulo 3, in its gallery.
    pub fn with_gallery(count: usize) -> Self {
        let folder = Self::new();
        folder.draw_photos(count);
        folder.gallery(&["add", "photos"]).succeeds();
        assert_eq!(folder.faces(), count);
        folder
    }

    /// With a gallery of `count` faces, which repeat those of three photos.
    pub fn with_copies(count: usize) -> Self {
        let folder = Self::with_gallery(3);
        folder.repeat_faces(count);
        folder
    }

    /// Copies the gallery's faces, in turn, until it has `count`.
    pub fn repeat_faces(&self, count: usize) {
        let real = self.faces();
        let copies = format!(
            "WITH RECURSIVE n(at) AS (SELECT {real} UNION ALL SELECT at + 1 FROM n WHERE at + 1 < {count})
             INSERT INTO faces SELECT at + 1, source, time, cx, cy, size, roll, worn, embedding, learned, eigen
             FROM n JOIN faces ON id = at % {real} + 1;
             INSERT INTO crops SELECT id, jpeg FROM faces JOIN crops ON face = (id - 1) % {real} + 1 WHERE id > {real}"
        );
        self.database().execute_batch(&copies).unwrap();
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn draw_photos(&self, count: usize) {
        fs::create_dir_all(self.path("photos")).unwrap();
        for number in 0..count {
            photo(number % 3, number).save(self.path(format!("photos/{number}.png"))).unwrap();
        }
    }

    pub fn faceswarm(&self) -> Command {
        let mut command = faceswarm();
        command.current_dir(self.0.path());
        command
    }

    pub fn gallery(&self, arguments: &[&str]) -> Command {
        let mut command = self.faceswarm();
        command.arg("gallery").args(arguments);
        command
    }

    pub fn bytes(&self) -> Vec<u8> {
        fs::read(self.path("faceswarm.gallery")).unwrap()
    }

    pub fn database(&self) -> Connection {
        Connection::open(self.path("faceswarm.gallery")).unwrap()
    }

    pub fn column<T: FromSql>(&self, query: &str) -> Vec<T> {
        let database = self.database();
        let mut statement = database.prepare(query).unwrap();
        statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    pub fn faces(&self) -> usize {
        self.column("SELECT count(*) FROM faces")[0]
    }

    /// The name of each face's file, in the order of adding.
    pub fn files(&self) -> Vec<String> {
        let paths: Vec<String> = self.column(
            "SELECT CAST(name AS TEXT) FROM faces JOIN sources ON sources.id = source ORDER BY faces.id",
        );
        paths.iter().map(|path| path.rsplit('/').next().unwrap().into()).collect()
    }
}
