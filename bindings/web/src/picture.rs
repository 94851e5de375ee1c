//! Pixels in the module's memory, which JavaScript writes in place.

use faceswarm_core::{Error, GrayView, ImageView};
use wasm_bindgen::prelude::*;

use crate::error::RangeError;

#[wasm_bindgen]
#[derive(Clone, Copy, Default)]
pub enum Format {
    #[default]
    Gray,
    Rgb,
    Bgr,
    Rgba,
    Bgra,
    I420,
    Nv12,
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Picture {
    pub(crate) bytes: Vec<u8>,
    format: Format,
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) stride: usize,
}

#[wasm_bindgen]
impl Picture {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes room for `len` bytes, and gives their address.
    pub fn reshape(
        &mut self,
        format: Format,
        width: usize,
        height: usize,
        stride: usize,
        len: usize,
    ) -> Result<*mut u8, RangeError> {
        self.bytes.try_reserve_exact(len.saturating_sub(self.bytes.len())).map_err(|_| {
            RangeError::new(&format!("no memory for a {width}x{height} picture; scale it down"))
        })?;
        self.bytes.resize(len, 0);
        (self.format, self.width, self.height, self.stride) = (format, width, height, stride);
        Ok(self.bytes.as_mut_ptr())
    }
}

impl Picture {
    pub(crate) fn view(&self) -> Result<ImageView<'_>, Error> {
        let Self { ref bytes, format, width, height, stride } = *self;
        let luma = || GrayView::new(bytes, width, height, stride);
        let from = |start: usize| bytes.get(start..).unwrap_or_default();
        let (half_width, half_height) = (width.div_ceil(2), height.div_ceil(2));
        let chroma = |plane: usize| {
            let start = stride * height + plane * half_width * half_height;
            GrayView::new(from(start), half_width, half_height, half_width)
        };
        match format {
            Format::Gray => luma().map(ImageView::from),
            Format::Rgb => ImageView::rgb(bytes, width, height, stride),
            Format::Bgr => ImageView::bgr(bytes, width, height, stride),
            Format::Rgba => ImageView::rgba(bytes, width, height, stride),
            Format::Bgra => ImageView::bgra(bytes, width, height, stride),
            Format::I420 => ImageView::planar(luma()?, chroma(0)?, chroma(1)?),
            Format::Nv12 => ImageView::nv12(luma()?, from(stride * height), 2 * half_width),
        }
    }
}
