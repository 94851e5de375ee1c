//! A temporary folder with drawn photos, and a gallery made of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use faceswarm::Pose;
use image::RgbImage;
use rusqlite::Connection;
use rusqlite::types::FromSql;

use crate::common::{Run, Stage, demo_poses, faceswarm, records, write_y4m};

pub struct TestFolder(tempfile::TempDir);

/// One of the demo's three characters, alone, posed by `take`.
pub fn photo(character: usize, take: usize) -> RgbImage {
    let mut poses = [Pose { cx: -999.0, cy: -999.0, size: 10.0, roll: 0.0 }; 3];
    let sway = |period: usize| (take * 7 % period) as f32 - period as f32 / 2.0;
    poses[character] =
        Pose { cx: 80.0 + sway(11), cy: 90.0 + sway(9), size: 72.0 + sway(13), roll: sway(31) };
    Stage::new(160, 160).picture(&poses)
}

/// The first and the last character, from left to right. The middle one looks too much like the last
/// for every network to tell them apart.
pub fn couple_photo() -> RgbImage {
    let poses = [80.0, -999.0, 240.0].map(|cx| Pose { cx, cy: 90.0, size: 80.0, roll: cx / 20.0 });
    Stage::new(320, 180).picture(&poses)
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

    /// With six photos in its gallery, which show the two of [`couple_photo`] by turns.
    pub fn with_couple() -> Self {
        let folder = Self::new();
        fs::create_dir(folder.path("photos")).unwrap();
        for take in 0..6 {
            photo(take % 2 * 2, take).save(folder.path(format!("photos/{take}.png"))).unwrap();
        }
        folder.gallery(&["add", "photos"]).succeeds();
        folder
    }

    /// With a gallery of `count` faces, which repeat those of three photos.
    pub fn with_copies(count: usize) -> Self {
        let folder = Self::with_gallery(3);
        folder.repeat_faces(count);
        folder
    }

    /// Copies the gallery's faces, in turn, until it has `count`. Each copy gets an identity of its own.
    pub fn repeat_faces(&self, count: usize) {
        let real = self.faces();
        let features = match self.column::<i32>("PRAGMA user_version")[0] {
            1 => "embedding, learned, eigen",
            _ => "resemblance, learned, eigen, randomblob(128), reliable",
        };
        let copies = format!(
            "WITH RECURSIVE n(at) AS (SELECT {real} UNION ALL SELECT at + 1 FROM n WHERE at + 1 < {count})
             INSERT INTO faces SELECT at + 1, source, time, cx, cy, size, roll, worn, {features}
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

    /// `clip.y4m`, with the three characters.
    pub fn draw_video(&self, frames: u32) {
        let stage = Stage::new(320, 240);
        let pictures = (0..frames).map(|frame| stage.picture(&demo_poses(320, 240, f64::from(frame) / 30.0)));
        write_y4m(&self.path("clip.y4m"), pictures);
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

    /// As `gallery people` lists them: a name or a number, and their files' stems, each with `?` unless it is confirmed.
    pub fn people(&self) -> Vec<String> {
        let face = |face: &serde_json::Value| {
            let stem = Path::new(face["file"].as_str().unwrap()).file_stem().unwrap().display();
            format!(" {stem}{}", if face["confirmed"] == true { "" } else { "?" })
        };
        let person = |person: &serde_json::Value| {
            let name = person["name"].as_str().map_or_else(|| person["person"].to_string(), Into::into);
            format!("{name}:{}", person["faces"].as_array().unwrap().iter().map(face).collect::<String>())
        };
        records(&self.gallery(&["people", "--json"]).succeeds().stdout).iter().map(person).collect()
    }

    /// The name of each face's file, in the order of adding.
    pub fn files(&self) -> Vec<String> {
        let paths: Vec<String> = self.column(
            "SELECT CAST(name AS TEXT) FROM faces JOIN sources ON sources.id = source ORDER BY faces.id",
        );
        paths.iter().map(|path| path.rsplit('/').next().unwrap().into()).collect()
    }
}
