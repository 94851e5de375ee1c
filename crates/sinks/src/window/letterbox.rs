//! Fitting a canvas to a window of another size.

use crate::canvas::Canvas;

/// Its buffers are reused from frame to frame.
#[derive(Default)]
pub(super) struct Letterbox {
    fitted: Canvas,
    /// Where in a row of the canvas each column comes from.
    columns: Vec<usize>,
}

impl Letterbox {
    /// The canvas at the largest size that fits `width` by `height`, by nearest pixels, centred on black.
    pub fn fit<'a>(&'a mut self, canvas: &'a Canvas, width: usize, height: usize) -> &'a Canvas {
        if (width, height) == (canvas.width, canvas.height) || width == 0 || height == 0 {
            return canvas;
        }
        let (across, down) = canvas.size_to_fit(width, height);
        self.columns.clear();
        self.columns.extend((0..across).map(|x| (2 * x + 1) * canvas.width / (2 * across)));
        let fitted = &mut self.fitted;
        (fitted.width, fitted.height) = (width, height);
        fitted.pixels.clear();
        fitted.pixels.resize((height - down) / 2 * width, 0);
        for y in 0..down {
            let row = &canvas.pixels[(2 * y + 1) * canvas.height / (2 * down) * canvas.width..];
            let start = fitted.pixels.len();
            fitted.pixels.resize(start + (width - across) / 2, 0);
            fitted.pixels.extend(self.columns.iter().map(|&x| row[x]));
            fitted.pixels.resize(start + width, 0);
        }
        fitted.pixels.resize(width * height, 0);
        fitted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_canvas_keeps_its_shape_and_is_centred() {
        let (canvas, mut letterbox) =
            (Canvas { pixels: vec![1, 2], width: 2, height: 1 }, Letterbox::default());
        assert_eq!(letterbox.fit(&canvas, 6, 2).pixels, [0, 1, 1, 2, 2, 0].repeat(2));
        assert_eq!(letterbox.fit(&canvas, 2, 3).pixels, [0, 0, 1, 2, 0, 0]);
        assert_eq!(letterbox.fit(&canvas, 1, 1).pixels, [2]);
        assert_eq!(letterbox.fit(&canvas, 0, 5).pixels, [1, 2]);
    }
}
