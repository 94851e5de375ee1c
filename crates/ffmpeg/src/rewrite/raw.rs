//! A frame in planes, at the depth that it is stored in.

/// One of ffmpeg's planar pixel formats.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct RawFormat {
    pub model: Model,
    pub bits: u8,
    pub has_alpha: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Model {
    Gray,
    /// The chroma planes are narrower and shorter by `shift` bits.
    YCbCr {
        shift: [u8; 2],
    },
    Rgb,
}

impl RawFormat {
    /// The one that loses nothing of the pixel format with this name.
    pub fn holding(name: &str) -> Self {
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let bits = [
            (16, ["16", "48", "64", "f32", "14"].as_slice()),
            (12, &["12le", "12be"]),
            (10, &["10le", "10be", "p9"]),
        ]
        .into_iter()
        .find(|(_, marks)| has(marks) && (name.ends_with("le") || name.ends_with("be")))
        .map_or(8, |(bits, _)| bits);
        let has_alpha = has(&["yuva", "gbrap", "rgba", "bgra", "argb", "abgr", "pal8", "ya8", "ya16"]);
        let model = if has(&["rgb", "bgr", "gbr", "pal8", "ya8", "ya16"]) {
            Model::Rgb
        } else if has(&["gray", "mono"]) {
            Model::Gray
        } else if has(&["444", "440"]) {
            Model::YCbCr { shift: [0, 0] }
        } else if has(&["422", "411", "nv16"]) {
            Model::YCbCr { shift: [1, 0] }
        } else {
            Model::YCbCr { shift: [1, 1] }
        };
        // ffmpeg has no 4:2:0 with alpha at 12 bits.
        let bits =
            if has_alpha && bits == 12 && model == (Model::YCbCr { shift: [1, 1] }) { 16 } else { bits };
        Self { model, bits, has_alpha }
    }

    pub fn name(self) -> String {
        let alpha = if self.has_alpha { "a" } else { "" };
        let depth = if self.bits > 8 { format!("{}le", self.bits) } else { String::new() };
        match self.model {
            Model::Gray => format!("gray{depth}"),
            Model::Rgb => format!("gbr{alpha}p{depth}"),
            Model::YCbCr { shift: [0, _] } => format!("yuv{alpha}444p{depth}"),
            Model::YCbCr { shift: [_, 0] } => format!("yuv{alpha}422p{depth}"),
            Model::YCbCr { .. } => format!("yuv{alpha}420p{depth}"),
        }
    }

    /// The four bytes by which ffmpeg's `rawvideo` decoder knows it.
    pub fn tag(self) -> [u8; 4] {
        let planes = if self.has_alpha { b'4' } else { b'3' };
        match (self.model, self.bits, self.has_alpha) {
            (Model::Gray, 8, _) => *b"Y800",
            (Model::Gray, bits, _) => [b'Y', b'1', 0, bits],
            (Model::Rgb, bits, _) => [b'G', planes, 0, bits],
            (Model::YCbCr { shift: [0, _] }, 8, false) => *b"444P",
            (Model::YCbCr { shift: [_, 0] }, 8, false) => *b"Y42B",
            (Model::YCbCr { .. }, 8, false) => *b"I420",
            (Model::YCbCr { shift: [across, down] }, bits, _) => [b'Y', planes, 10 * across + down, bits],
        }
    }
}

/// A plane's size, and its level in black.
#[derive(Debug, Clone, Copy)]
pub struct PlaneShape {
    pub width: usize,
    pub height: usize,
    pub black: f32,
}

/// The planes, one after another.
pub enum Samples {
    Narrow(Vec<u8>),
    Wide(Vec<u16>),
}

/// Upright, but with pixels of the shape that they are stored in.
pub struct RawFrame {
    /// The planes of colour. One of alpha may follow them in `samples`.
    pub planes: Vec<PlaneShape>,
    pub samples: Samples,
}

impl RawFrame {
    pub(super) fn new(format: RawFormat, [width, height]: [usize; 2], is_full_range: bool) -> Self {
        let level = |at_8_bits: u16| f32::from(at_8_bits << (format.bits - 8));
        let full = |black| PlaneShape { width, height, black };
        let planes = match format.model {
            Model::Gray => vec![full(0.0)],
            Model::Rgb => vec![full(0.0); 3],
            Model::YCbCr { shift: [across, down] } => {
                let (width, height) = (width.div_ceil(1 << across), height.div_ceil(1 << down));
                let chroma = PlaneShape { width, height, black: level(128) };
                vec![full(level(if is_full_range { 0 } else { 16 })), chroma, chroma]
            }
        };
        let alpha = usize::from(format.has_alpha) * width * height;
        let length = planes.iter().map(|plane| plane.width * plane.height).sum::<usize>() + alpha;
        let samples =
            if format.bits > 8 { Samples::Wide(vec![0; length]) } else { Samples::Narrow(vec![0; length]) };
        Self { planes, samples }
    }

    pub(super) fn bytes(&mut self) -> &mut [u8] {
        match &mut self.samples {
            Samples::Narrow(bytes) => bytes,
            Samples::Wide(words) => bytemuck::cast_slice_mut(words),
        }
    }

    /// Between the pipes' byte order and the processor's, either way.
    pub(super) fn swap_if_big_endian(&mut self) {
        if let (Samples::Wide(words), true) = (&mut self.samples, cfg!(target_endian = "big")) {
            words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pixel_format_is_held_without_loss() {
        for (stored, held) in [
            ("yuvj420p", "yuv420p"),
            ("nv12", "yuv420p"),
            ("p010le", "yuv420p10le"),
            ("yuv411p", "yuv422p"),
            ("yuv422p10le", "yuv422p10le"),
            ("yuva444p12le", "yuva444p12le"),
            ("bgra", "gbrap"),
            ("rgb48be", "gbrp16le"),
            ("gray", "gray"),
        ] {
            assert_eq!(RawFormat::holding(stored).name(), held);
        }
    }
}
