//! A named rectangle, and how it turns with its picture.

use anyhow::{Result, ensure};
use image::metadata::Orientation;
use unicode_normalization::UnicodeNormalization;

/// Programs draw a face's box from the brows to the chin, or round the whole head, but no more unlike than this.
const MOST_AREA_RATIO: f32 = 9.0;

/// A face's name, middle and sides. They are shares of the picture as a viewer shows it, from its top left corner.
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    pub name: String,
    pub cx: f32,
    pub cy: f32,
    pub width: f32,
    pub height: f32,
}

impl Region {
    /// For each of `these`, which of `those` is on the same face. None is used twice, and the nearest pair first.
    pub fn pair(these: &[Self], those: &[Self]) -> Vec<Option<usize>> {
        let mut pairs = Vec::new();
        for (i, this) in these.iter().enumerate() {
            pairs.extend(those.iter().enumerate().filter_map(|(j, that)| Some((this.distance(that)?, i, j))));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut partners, mut is_taken) = (vec![None; these.len()], vec![false; those.len()]);
        for (_, i, j) in pairs {
            if partners[i].is_none() && !is_taken[j] {
                (partners[i], is_taken[j]) = (Some(j), true);
            }
        }
        partners
    }

    /// `None` unless each holds the other's middle, and they are of like size.
    fn distance(&self, other: &Self) -> Option<f32> {
        let across = (self.cx - other.cx).abs() / self.width.min(other.width);
        let down = (self.cy - other.cy).abs() / self.height.min(other.height);
        let growth = (self.width * self.height / (other.width * other.height)).ln().abs();
        (across <= 0.5 && down <= 0.5 && growth <= MOST_AREA_RATIO.ln())
            .then(|| across.hypot(down) + growth / 8.0)
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { name, cx, cy, width, height } = self;
        let is_finite = [cx, cy, width, height].iter().all(|number| number.is_finite());
        ensure!(is_finite && width.min(*height) > 0.0, "the face of {name:?} has no place or size");
        Ok(())
    }

    /// From the stored picture, to which XMP refers, to the one that is shown.
    pub(crate) fn shown(&self, orientation: Orientation) -> Self {
        let (x, y) = (self.cx, self.cy);
        let (cx, cy) = match orientation {
            Orientation::NoTransforms => (x, y),
            Orientation::FlipHorizontal => (1.0 - x, y),
            Orientation::Rotate180 => (1.0 - x, 1.0 - y),
            Orientation::FlipVertical => (x, 1.0 - y),
            Orientation::Rotate90FlipH => (y, x),
            Orientation::Rotate90 => (1.0 - y, x),
            Orientation::Rotate270FlipH => (1.0 - y, 1.0 - x),
            Orientation::Rotate270 => (y, 1.0 - x),
        };
        let (width, height) =
            if is_sideways(orientation) { (self.height, self.width) } else { (self.width, self.height) };
        Self { name: self.name.clone(), cx, cy, width, height }
    }

    pub(crate) fn stored(&self, orientation: Orientation) -> Self {
        self.shown(match orientation {
            Orientation::Rotate90 => Orientation::Rotate270,
            Orientation::Rotate270 => Orientation::Rotate90,
            its_own_inverse => its_own_inverse,
        })
    }
}

/// One spelling for names that look the same. XML cannot hold most control characters, so they become spaces.
pub(crate) fn plain_name(name: &str) -> String {
    let is_blank = |letter| matches!(letter, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{a0}' | '\u{fffe}' | '\u{ffff}');
    name.replace(is_blank, " ").trim().nfc().collect()
}

pub(crate) fn is_sideways(orientation: Orientation) -> bool {
    orientation.to_exif() >= 5
}

/// Every face once, as the earliest source has it.
pub(crate) fn merged(sources: Vec<Vec<Region>>) -> Vec<Region> {
    let mut faces = Vec::new();
    for source in sources {
        let partners = Region::pair(&source, &faces);
        faces.extend(source.into_iter().zip(partners).filter(|pair| pair.1.is_none()).map(|pair| pair.0));
    }
    faces
}
