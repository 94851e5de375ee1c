//! What transparency can hide from a search, and from the user who checks the copy.

use faceswarm_core::covers::Sample;
use faceswarm_ffmpeg::rewrite::PlaneShape;
use image::{DynamicImage, ImageBuffer, Pixel, Rgb, RgbImage, RgbaImage};

/// Every way in which a viewer may show a picture: its colours alone and, unless it is opaque, on black, on
/// white, and its alpha and the negative of that. Those of one colour are left out.
pub(crate) fn renderings(page: &DynamicImage) -> impl Iterator<Item = RgbImage> + use<> {
    let mixes: [fn(u8, u8) -> u8; 4] = [
        |colour, alpha| over(0, colour, alpha),
        |colour, alpha| over(u8::MAX, colour, alpha),
        |_, alpha| alpha,
        |_, alpha| u8::MAX - alpha,
    ];
    let rgba = translucent(page);
    let others = mixes.into_iter().filter_map(move |mix| Some(render(rgba.as_ref()?, mix)));
    let has_detail = |picture: &RgbImage| picture.pixels().any(|pixel| pixel != picture.get_pixel(0, 0));
    std::iter::once(page.to_rgb8()).chain(others.filter(has_detail))
}

/// On grey, where both dark and light ink show.
pub(crate) fn on_grey(page: &DynamicImage) -> RgbImage {
    translucent(page)
        .map_or_else(|| page.to_rgb8(), |rgba| render(&rgba, |colour, alpha| over(128, colour, alpha)))
}

/// Blackens the pixels that are wholly transparent, and says whether any was not black.
pub(crate) fn clear_picture(page: &mut DynamicImage) -> bool {
    fn clear<P: Pixel<Subpixel: Sample>>(buffer: &mut ImageBuffer<P, Vec<P::Subpixel>>) -> bool {
        let (nothing, mut has_changed) = (P::Subpixel::nearest(0.0), false);
        for pixel in buffer.chunks_mut(P::CHANNEL_COUNT.into()).filter(|pixel| pixel.last() == Some(&nothing))
        {
            has_changed |= pixel.iter().any(|&sample| sample != nothing);
            pixel.fill(nothing);
        }
        has_changed
    }
    match page {
        DynamicImage::ImageLumaA8(buffer) => clear(buffer),
        DynamicImage::ImageRgba8(buffer) => clear(buffer),
        DynamicImage::ImageLumaA16(buffer) => clear(buffer),
        DynamicImage::ImageRgba16(buffer) => clear(buffer),
        _ => false,
    }
}

/// The same for one plane of a frame that is `width` by `height`. A sample of chroma may serve several pixels.
pub(crate) fn clear_plane<T: Sample>(
    plane: &mut [T],
    shape: PlaneShape,
    alpha: &[T],
    [width, height]: [usize; 2],
) {
    let (across, down) = (width.div_ceil(shape.width), height.div_ceil(shape.height));
    for (row, alphas) in plane.chunks_mut(shape.width).zip(alpha.chunks(down * width)) {
        for (x, sample) in row.iter_mut().enumerate() {
            let mut served = alphas.chunks(width).flat_map(|row| row[x * across..].iter().take(across));
            if served.all(|&alpha| alpha.into() == 0.0) {
                *sample = T::nearest(shape.black);
            }
        }
    }
}

fn translucent(page: &DynamicImage) -> Option<RgbaImage> {
    page.has_alpha().then(|| page.to_rgba8()).filter(|rgba| rgba.pixels().any(|pixel| pixel[3] < u8::MAX))
}

fn render(rgba: &RgbaImage, mix: impl Fn(u8, u8) -> u8) -> RgbImage {
    RgbImage::from_fn(rgba.width(), rgba.height(), |x, y| {
        let [colour @ .., alpha] = rgba.get_pixel(x, y).0;
        Rgb(colour.map(|level| mix(level, alpha)))
    })
}

fn over(background: u8, colour: u8, alpha: u8) -> u8 {
    let [background, colour, alpha] = [background, colour, alpha].map(u16::from);
    ((colour * alpha + background * (255 - alpha) + 127) / 255) as u8
}
