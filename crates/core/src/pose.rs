//! The geometry of a face: a rotated square.

/// A rotated square in pixels. The origin is the centre of the top-left pixel and y points down.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pose {
    /// Halfway between the midpoint of the eyes and the centre of the mouth.
    pub cx: f32,
    /// See `cx`.
    pub cy: f32,
    /// The side: 2.4 times the larger of the eye distance and the eyes-to-mouth distance.
    pub size: f32,
    /// Degrees in (−180, 180], clockwise on screen, 0 when upright.
    pub roll: f32,
}

/// An upright rectangle of whole pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs)]
pub struct Rect {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

impl Pose {
    /// Maps a point of the upright face to the picture. The square runs from −0.5 to 0.5 on both axes.
    pub fn to_picture(&self, [right, down]: [f32; 2]) -> [f32; 2] {
        let (sin, cos) = self.sin_cos();
        [self.cx + self.size * (right * cos - down * sin), self.cy + self.size * (right * sin + down * cos)]
    }

    /// The inverse of [`Pose::to_picture`].
    pub fn to_face(self, [x, y]: [f32; 2]) -> [f32; 2] {
        let (sin, cos) = self.sin_cos();
        let (dx, dy) = ((x - self.cx) / self.size, (y - self.cy) / self.size);
        [dx * cos + dy * sin, dy * cos - dx * sin]
    }

    /// The corners, clockwise from the top left of the upright face. They may lie outside the picture.
    pub fn corners(&self) -> [[f32; 2]; 4] {
        [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|corner| self.to_picture(corner))
    }

    /// The pixels of a `width` by `height` picture that the square's bounding box covers, if any.
    /// It is always safe to crop to.
    pub fn clipped_bounds(&self, width: usize, height: usize) -> Option<Rect> {
        let (sin, cos) = self.sin_cos();
        let reach = 0.5 * self.size * (sin.abs() + cos.abs());
        let span = |centre: f32, limit: usize| {
            let start = (centre + 0.5 - reach).floor() as usize;
            let end = ((centre + 0.5 + reach).ceil() as usize).min(limit);
            (start < end).then(|| (start, end - start))
        };
        let ((x, width), (y, height)) = (span(self.cx, width)?, span(self.cy, height)?);
        Some(Rect { x, y, width, height })
    }

    pub(crate) fn sin_cos(&self) -> (f32, f32) {
        // Most poses that are scored are upright.
        if self.roll == 0.0 { (0.0, 1.0) } else { libm::sincosf(self.roll.to_radians()) }
    }

    /// Pixels between the two centres.
    pub fn distance(&self, other: &Pose) -> f32 {
        let (dx, dy) = (self.cx - other.cx, self.cy - other.cy);
        (dx * dx + dy * dy).sqrt()
    }

    /// How far apart two faces are, in sizes. Being twice as large counts as much as two thirds of a size.
    pub(crate) fn separation(&self, other: &Pose) -> f32 {
        let (distance, growth) = (self.distance(other), self.size - other.size);
        (distance * distance + growth * growth).sqrt() / self.size.midpoint(other.size)
    }

    /// Whether it is finite and has a size, as one from a caller or a log may not.
    pub(crate) fn is_a_place(&self) -> bool {
        [self.cx, self.cy, self.size, self.roll].iter().all(|value| value.is_finite()) && self.size > 0.0
    }

    /// Whether the two are taken for one face.
    pub fn is_same_place(&self, other: &Pose) -> bool {
        self.separation(other) < 0.5
    }
}

/// The same angle in (−180, 180].
pub fn wrap_degrees(angle: f32) -> f32 {
    if angle > -180.0 && angle <= 180.0 {
        return angle;
    }
    let turned = angle.rem_euclid(360.0);
    if turned > 180.0 { turned - 360.0 } else { turned }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positive_roll_turns_the_top_of_the_head_to_the_right() {
        let pose = Pose { cx: 10.0, cy: 20.0, size: 4.0, roll: 90.0 };
        let [x, y] = pose.to_picture([0.0, -0.5]);
        assert!((x - 12.0).abs() < 1e-5 && (y - 20.0).abs() < 1e-5);
        let [right, down] = pose.to_face([x, y]);
        assert!(right.abs() < 1e-5 && (down + 0.5).abs() < 1e-5);
    }

    #[test]
    fn angles_wrap_into_the_half_open_range() {
        assert_eq!(
            [-180.0, 180.0, 190.0, -540.0, 720.0].map(wrap_degrees),
            [180.0, 180.0, -170.0, 180.0, 0.0]
        );
    }

    #[test]
    fn bounds_stop_at_the_picture() {
        let pose = Pose { cx: 1.5, cy: 8.5, size: 6.0, roll: 0.0 };
        assert_eq!(pose.clipped_bounds(10, 10), Some(Rect { x: 0, y: 6, width: 5, height: 4 }));
        assert_eq!(Pose { cx: -9.0, ..pose }.clipped_bounds(10, 10), None);
    }
}
