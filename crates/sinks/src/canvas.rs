//! Anti-aliased lines, dots and text on screen pixels.

use faceswarm_core::covers::span;
use faceswarm_pictures::pixels::{pack, unpack};
use faceswarm_sources::Frame;
use image::RgbImage;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

/// Pixels are `0x00RRGGBB`. Anything drawn past the edge is clipped.
#[derive(Default)]
pub struct Canvas {
    pub(super) pixels: Vec<u32>,
    pub(super) width: usize,
    pub(super) height: usize,
}

impl Canvas {
    pub fn from_rgb(picture: &RgbImage) -> Self {
        let pixels = picture.as_chunks().0.iter().copied().map(pack).collect();
        Self { pixels, width: picture.width() as usize, height: picture.height() as usize }
    }

    pub fn to_rgb(&self) -> RgbImage {
        unpack(&self.pixels, self.width, self.height)
    }

    /// The largest size of its shape that fits in `width` by `height`.
    pub(super) fn size_to_fit(&self, width: usize, height: usize) -> (usize, usize) {
        (
            (height * self.width / self.height).clamp(1, width),
            (width * self.height / self.width).clamp(1, height),
        )
    }

    pub(super) fn load_frame(&mut self, frame: &Frame, mirrored: bool) {
        (self.width, self.height) = (frame.width(), frame.height());
        frame.picture.paint(&mut self.pixels, mirrored);
    }

    /// A line with round ends. With both ends in one place it is a dot.
    pub(super) fn line(
        &mut self,
        [x0, y0]: [f32; 2],
        [x1, y1]: [f32; 2],
        thickness: f32,
        colour: u32,
        opacity: f32,
    ) {
        let reach = thickness / 2.0 + 0.5;
        let (dx, dy) = (x1 - x0, y1 - y0);
        let per_length_squared = 1.0 / (dx * dx + dy * dy).max(1e-6);
        for y in span(y0.min(y1) - reach, y0.max(y1) + reach, self.height) {
            // Only the stretch of the line that passes near this row.
            let x_at = |y: f32| x0 + dx * ((y - y0) / dy).clamp(0.0, 1.0);
            let (from, to) =
                if dy.abs() < 1e-3 { (x0, x1) } else { (x_at(y as f32 - reach), x_at(y as f32 + reach)) };
            for x in span(from.min(to) - reach, from.max(to) + reach, self.width) {
                let (px, py) = (x as f32 - x0, y as f32 - y0);
                let along = ((px * dx + py * dy) * per_length_squared).clamp(0.0, 1.0);
                let distance = ((px - along * dx).powi(2) + (py - along * dy).powi(2)).sqrt();
                self.blend(x, y, colour, (reach - distance).clamp(0.0, 1.0) * opacity);
            }
        }
    }

    /// Text on a dark plate, `scale` times 16 pixels high. `anchor` says which point of the plate goes
    /// at `place`, from `[0, 0]` for its top left to `[1, 1]`. It is moved to stay in the picture. Gives its right edge.
    pub(super) fn label(
        &mut self,
        text: &str,
        place: [f32; 2],
        anchor: [f32; 2],
        scale: usize,
        colour: u32,
    ) -> usize {
        let (font, zoom) =
            if scale < 2 { (RasterHeight::Size16, 1) } else { (RasterHeight::Size32, scale / 2) };
        let (advance, height) = (get_raster_width(FontWeight::Regular, font) * zoom, font.val() * zoom);
        let width = advance * (text.chars().count() + 1);
        let left = ((place[0] - anchor[0] * width as f32) as usize).min(self.width.saturating_sub(width));
        let top = ((place[1] - anchor[1] * height as f32) as usize).min(self.height.saturating_sub(height));
        let rows = top..(top + height).min(self.height);
        for y in rows.clone() {
            (left..(left + width).min(self.width)).for_each(|x| self.blend(x, y, 0, 0.6));
        }
        let glyph = |letter| get_raster(letter, FontWeight::Regular, font);
        for (position, glyph) in
            text.chars().filter_map(|letter| glyph(letter).or_else(|| glyph('?'))).enumerate()
        {
            let start = left + advance / 2 + position * advance;
            for y in rows.clone() {
                let inked = glyph.raster()[(y - top) / zoom].iter().enumerate().filter(|&(_, &ink)| ink > 0);
                for (column, &ink) in inked {
                    let first = start + column * zoom;
                    (first..(first + zoom).min(self.width))
                        .for_each(|x| self.blend(x, y, colour, f32::from(ink) / 255.0));
                }
            }
        }
        left + width
    }

    pub(super) fn blend(&mut self, x: usize, y: usize, colour: u32, share: f32) {
        let pixel = &mut self.pixels[y * self.width + x];
        let share = (share * 256.0) as u32;
        let mix = |mask: u32| (((*pixel & mask) * (256 - share) + (colour & mask) * share) >> 8) & mask;
        *pixel = mix(0xff00ff) | mix(0x00ff00);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_between_two_rows_is_shared_by_them() {
        let mut canvas = Canvas::from_rgb(&RgbImage::new(9, 4));
        canvas.line([-20.0, 1.5], [20.0, 1.5], 1.0, 0xff, 1.0);
        assert_eq!([0, 1, 2, 3].map(|y| canvas.pixels[y * 9 + 4]), [0, 127, 127, 0]);
    }
}
