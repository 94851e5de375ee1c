//! A temporary folder with drawn photos, and a gallery made of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use faceswarm::Pose;
use image::RgbImage;
use rusqlite::Connection;
use rusqlite::types::FromSql;

use crate::common::{Run, Stage, faceswarm};

pub struct Studio(tempfile::TempDir);

/// One of the demo's three characters, alone, posed by `take`.
pub fn photo(character: usize, take: usize) -> RgbImage {
    let mut poses = [Pose { cx: -999.0, cy: -999.0, size: 10.0, roll: 0.0 }; 3];
    let sway = |period: usize| (take * 7 % period) as f32 - period as f32 / 2.0;
    poses[character] =
        Pose { cx: 80.0 + sway(11), cy: 90.0 + sway(9), size: 72.0 + sway(13), roll: sway(31) };
    Stage::new(160, 160).picture(&poses)
}

impl Studio {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `count` photos, `photos/N.png` of character N modulo 3, in its gallery.
    pub fn with_gallery(count: usize) -> Self {
        let studio = Self::new();
        studio.shoot(count);
        studio.gallery(&["add", "photos"]).succeeds();
        assert_eq!(studio.faces(), count);
        studio
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn shoot(&self, count: usize) {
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

/// Fails if `done` does not come true within a minute.
#[track_caller]
pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !done() {
        assert!(start.elapsed().as_secs() < 60, "timed out waiting for {what}");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}
