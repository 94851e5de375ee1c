//! One picture's pixels, converted only on demand.

use std::sync::OnceLock;

use faceswarm_core::{GrayView, ImageView};
use image::{DynamicImage, GrayImage, RgbImage};

use super::colour::{self, Encoding};
use super::layout::Layout;

/// A decoded picture or the pixels of a frame, upright and with square pixels.
#[derive(Debug, Clone)]
pub struct Picture {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) layout: Layout,
    pub(super) encoding: Encoding,
    pub(super) luma: Vec<u8>,
    pub(super) colour: Vec<u8>,
    /// For the layouts with no luma buffer, made when it is first asked for.
    derived_luma: OnceLock<Vec<u8>>,
}

impl Default for Picture {
    /// One black pixel.
    fn default() -> Self {
        GrayImage::new(1, 1).into()
    }
}

impl Picture {
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// The pixels to search, as they lie.
    pub fn view(&self) -> ImageView<'_> {
        let (width, height, colour) = (self.width, self.height, &self.colour[..]);
        let view = match self.layout {
            Layout::Gray => Ok(self.gray().into()),
            Layout::Planar { shift } => {
                let (across, down) = Layout::chroma_size(shift, width, height);
                let plane = |start: usize| GrayView::new(&colour[start..], across, down, across);
                plane(0).and_then(|cb| ImageView::planar(self.gray(), cb, plane(across * down)?))
            }
            Layout::Nv12 => ImageView::nv12(self.gray(), colour, width.next_multiple_of(2)),
            Layout::Yuyv => ImageView::yuyv(colour, width, height, colour.len() / height),
            Layout::Rgb => ImageView::rgb(colour, width, height, 3 * width),
        };
        view.expect("decoders check their sizes")
    }

    /// Luma, as the source gave it. For RGB and YUYV that takes a pass over the pixels.
    pub fn gray(&self) -> GrayView<'_> {
        GrayView::new(self.luma(), self.width, self.height, self.width).expect("decoders check their sizes")
    }

    pub fn to_gray(&self) -> GrayImage {
        GrayImage::from_raw(self.width as u32, self.height as u32, self.luma().into())
            .expect("luma fills the picture")
    }

    /// Becomes a copy of `other`, in the buffers that it already has.
    pub fn copy_from(&mut self, other: &Self) {
        let [luma, colour] = self.reshape(other.width, other.height, other.layout, other.encoding);
        luma.copy_from_slice(&other.luma);
        colour.copy_from_slice(&other.colour);
    }

    /// Takes a new shape, and gives its `luma` and `colour` buffers for the caller to fill.
    pub fn reshape(
        &mut self,
        width: usize,
        height: usize,
        layout: Layout,
        encoding: Encoding,
    ) -> [&mut [u8]; 2] {
        (self.width, self.height, self.layout, self.encoding) = (width, height, layout, encoding);
        self.derived_luma.take();
        for (buffer, length) in
            [&mut self.luma, &mut self.colour].into_iter().zip(layout.lengths(width, height))
        {
            // Fresh zeroed pages cost nothing until they are written.
            if length > buffer.capacity() { *buffer = vec![0; length] } else { buffer.resize(length, 0) }
        }
        [&mut self.luma, &mut self.colour]
    }

    pub(super) fn luma(&self) -> &[u8] {
        match self.layout {
            Layout::Gray | Layout::Planar { .. } | Layout::Nv12 => &self.luma,
            Layout::Rgb => self
                .derived_luma
                .get_or_init(|| self.colour.as_chunks().0.iter().copied().map(colour::luma).collect()),
            Layout::Yuyv => self.derived_luma.get_or_init(|| {
                let mut luma = Vec::with_capacity(self.width * self.height);
                for row in self.colour.chunks_exact(self.colour.len() / self.height) {
                    luma.extend(
                        row.as_chunks().0[..self.width].iter().map(|&pair| u16::from_le_bytes(pair) as u8),
                    );
                }
                luma
            }),
        }
    }

    fn from_buffers((width, height): (u32, u32), layout: Layout, luma: Vec<u8>, colour: Vec<u8>) -> Self {
        let (width, height) = (width as usize, height as usize);
        Self { width, height, layout, encoding: Encoding::JPEG, luma, colour, derived_luma: OnceLock::new() }
    }
}

impl From<GrayImage> for Picture {
    fn from(gray: GrayImage) -> Self {
        Self::from_buffers(gray.dimensions(), Layout::Gray, gray.into_raw(), Vec::new())
    }
}

impl From<RgbImage> for Picture {
    fn from(rgb: RgbImage) -> Self {
        Self::from_buffers(rgb.dimensions(), Layout::Rgb, Vec::new(), rgb.into_raw())
    }
}

impl From<DynamicImage> for Picture {
    fn from(any: DynamicImage) -> Self {
        if any.color().has_color() { any.into_rgb8().into() } else { any.into_luma8().into() }
    }
}
