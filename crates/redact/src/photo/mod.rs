//! A still picture, read and written again with its format, depth, transparency and colour profile.
//! The copy is made from the pixels, so nothing else of the file reaches it but a panorama's projection.

mod heif;
mod jpeg;
mod metadata;
mod panorama;
mod tiff;
mod webp;

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail};
use faceswarm_files::output::Outputs;
use faceswarm_files::walk;
use faceswarm_pictures::picture::heif::is_heif;
use faceswarm_pictures::picture::{Pages, common, is_jpeg_name};
use faceswarm_pictures::pixels::Picture;
use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{ColorType, DynamicImage, ImageDecoder, ImageEncoder, ImageFormat, ImageReader};

use self::metadata::Metadata;
use crate::transparency;

/// How a picture is stored.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Format {
    Common(ImageFormat),
    Heic,
    Avif,
}

pub(crate) struct Photo {
    /// Upright, at 8 or 16 bits.
    pub pages: Vec<DynamicImage>,
    /// What the copy lacks, or has in another form, for the user.
    pub notes: Vec<String>,
    format: Format,
    profile: Option<Vec<u8>>,
    orientation: Orientation,
    metadata: Metadata,
}

impl Photo {
    /// The ending of `target` gives the copy's format, unless it is the source's own ending.
    pub fn read(source: &Path, mut pages: Pages, target: &Path) -> Result<Self> {
        // The pages are decoded first, since that checks the limits and names any damage.
        let searched: Vec<Picture> = pages.by_ref().collect::<Result<_>>()?;
        let bytes = std::fs::read(source).with_context(|| format!("cannot read {}", source.display()))?;
        let stored = match image::guess_format(&bytes) {
            Ok(ImageFormat::Avif) => Format::Avif,
            _ if is_heif(&bytes) => Format::Heic,
            guessed => Format::Common(guessed.unwrap_or(ImageFormat::Tiff)),
        };
        let format =
            if Format::named(target) == Format::named(source) { Some(stored) } else { Format::named(target) };
        let format = format.with_context(|| {
            format!("cannot write a picture as {}; end the name in .jpg or .png", target.display())
        })?;
        let (metadata, orientation) = (Metadata::of(&bytes), Orientation::NoTransforms);
        let mut photo =
            Self { pages: Vec::new(), notes: Vec::new(), format, profile: None, orientation, metadata };
        photo.notes.extend(photo.metadata.note());
        match stored {
            Format::Common(stored) => photo.decode(&bytes, stored, searched),
            _ => (photo.pages, photo.profile) = heif::decode(bytes, &mut photo.notes)?,
        }
        photo.fit_to_format();
        Ok(photo)
    }

    /// Whether the left and right edges of a page meet. One of the shape of a whole sphere may have lost its tag.
    pub fn wraps(&self, page: &DynamicImage) -> bool {
        self.metadata.panorama.as_ref().map_or(page.width() == 2 * page.height(), |panorama| panorama.wraps())
    }

    pub fn write(&mut self, target: &Path, outputs: &Outputs) -> Result<()> {
        // Only now, so that a log serves for a copy of any format.
        if !self.format.holds_alpha() {
            for page in &mut self.pages {
                let is_deep = is_deep(page);
                *page = converted(std::mem::take(page), false, false, is_deep);
            }
        }
        let bytes = self.encode().with_context(|| format!("cannot write {}", target.display()))?;
        outputs.write(target, &bytes)
    }

    /// The first page comes from the decoder that keeps depth and transparency, where that can read it.
    fn decode(&mut self, bytes: &[u8], stored: ImageFormat, searched: Vec<Picture>) {
        let mut reader = ImageReader::with_format(Cursor::new(bytes), stored);
        reader.limits(common::limits());
        let mut exact = reader.into_decoder().ok().and_then(|mut decoder| {
            self.profile = decoder.icc_profile().ok().flatten();
            self.orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
            if stored == ImageFormat::Jpeg {
                let is_gray = decoder.color_type() == ColorType::L8;
                return searched.first().filter(|_| is_gray).map(|gray| gray.to_gray().into());
            }
            let mut page = DynamicImage::from_decoder(decoder).ok()?;
            page.apply_orientation(self.orientation);
            Some(page)
        });
        if searched.len() > 1 || (exact.is_none() && stored != ImageFormat::Jpeg) {
            let which = if exact.is_some() { "its later pages are" } else { "it is" };
            self.notes.push(format!("{which} written as plain 8-bit colour"));
        }
        let is_same_size = |page: &DynamicImage, picture: &Picture| {
            (page.width() as usize, page.height() as usize) == (picture.width(), picture.height())
        };
        let page = |picture: Picture| {
            exact
                .take()
                .filter(|page| is_same_size(page, &picture))
                .unwrap_or_else(|| picture.into_rgb().into())
        };
        self.pages = searched.into_iter().map(page).collect();
    }

    /// Gives up, and says so, whatever the copy's format cannot hold.
    fn fit_to_format(&mut self) {
        use ImageFormat::{Bmp, Gif, Png, Pnm, Tiff};
        let holds_depth = matches!(self.format, Format::Common(Png | Tiff | Pnm));
        let mut dropped = Vec::new();
        if self.pages.len() > 1 && self.format != Format::Common(Tiff) {
            self.pages.truncate(1);
            dropped.push("every picture but the first");
        }
        for page in &mut self.pages {
            let (is_deep, has_alpha) = (is_deep(page), page.has_alpha());
            dropped.extend((is_deep && !holds_depth).then_some("all but 8 bits of depth"));
            dropped.extend((has_alpha && !self.format.holds_alpha()).then_some("transparency"));
            let needs_colour =
                self.format == Format::Common(Gif) || (has_alpha && self.format == Format::Common(Tiff));
            *page = converted(std::mem::take(page), needs_colour, has_alpha, is_deep && holds_depth);
            dropped.extend(
                transparency::clear_picture(page).then_some("the colours under its transparent pixels"),
            );
        }
        // A profile's colour space is named from its 16th byte on.
        let space: &[u8] = if self.pages[0].color().has_color() { b"RGB " } else { b"GRAY" };
        let holds_profile = !matches!(self.format, Format::Common(Bmp | Gif | Pnm));
        if self.profile.take_if(|profile| !holds_profile || profile.get(16..20) != Some(space)).is_some() {
            dropped.push("its colour profile, which does not fit the copy");
        }
        dropped.extend((self.metadata.panorama.is_some() && !holds_profile).then_some("its 360° tag"));
        self.notes.extend((!dropped.is_empty()).then(|| format!("dropped {}", dropped.join("; "))));
    }

    fn encode(&self) -> Result<Vec<u8>> {
        let (page, profile, mut bytes) = (&self.pages[0], self.profile.as_deref(), Vec::new());
        match self.format {
            Format::Common(ImageFormat::Jpeg) => {
                return jpeg::encode(page, self.orientation, profile, &self.metadata);
            }
            Format::Common(ImageFormat::Tiff) => {
                return tiff::encode(&self.pages, profile, self.metadata.xmp());
            }
            Format::Common(ImageFormat::Png) | Format::Heic | Format::Avif => {
                with_profile(page, profile, PngEncoder::new(&mut bytes))?;
                bytes = self.metadata.add_to_png(bytes)?;
            }
            Format::Common(ImageFormat::WebP) => return webp::encode(page, profile, self.metadata.xmp()),
            Format::Common(ImageFormat::Pnm) => with_profile(page, None, pnm_encoder(page, &mut bytes))?,
            Format::Common(format @ (ImageFormat::Bmp | ImageFormat::Gif)) => {
                page.write_to(Cursor::new(&mut bytes), format)?
            }
            Format::Common(_) => {
                bail!("pictures of that kind cannot be written; end the name in .jpg or .png")
            }
        }
        match self.format {
            Format::Common(_) => Ok(bytes),
            heif => heif::encode(&bytes, heif == Format::Avif),
        }
    }
}

impl Format {
    fn holds_alpha(self) -> bool {
        !matches!(self, Self::Common(ImageFormat::Jpeg | ImageFormat::Pnm))
    }

    fn named(path: &Path) -> Option<Self> {
        match ImageFormat::from_path(path) {
            _ if is_jpeg_name(path) => Some(Self::Common(ImageFormat::Jpeg)),
            _ if walk::has_extension(path, &["heic", "heif", "hif"]) => Some(Self::Heic),
            Ok(ImageFormat::Avif) => Some(Self::Avif),
            format => format.ok().filter(|_| walk::is_picture(path)).map(Self::Common),
        }
    }
}

fn is_deep(page: &DynamicImage) -> bool {
    page.color().bytes_per_pixel() > page.color().channel_count()
}

fn converted(page: DynamicImage, needs_colour: bool, has_alpha: bool, is_deep: bool) -> DynamicImage {
    match (needs_colour || page.color().has_color(), has_alpha, is_deep) {
        (false, false, false) => page.into_luma8().into(),
        (false, false, true) => page.into_luma16().into(),
        (false, true, false) => page.into_luma_alpha8().into(),
        (false, true, true) => page.into_luma_alpha16().into(),
        (true, false, false) => page.into_rgb8().into(),
        (true, false, true) => page.into_rgb16().into(),
        (true, true, false) => page.into_rgba8().into(),
        (true, true, true) => page.into_rgba16().into(),
    }
}

fn with_profile(page: &DynamicImage, profile: Option<&[u8]>, mut encoder: impl ImageEncoder) -> Result<()> {
    if let Some(profile) = profile {
        encoder.set_icc_profile(profile.into())?;
    }
    Ok(encoder.write_image(page.as_bytes(), page.width(), page.height(), page.color().into())?)
}

/// Left to itself it writes PAM, which few programs read.
fn pnm_encoder<'a>(page: &DynamicImage, bytes: &'a mut Vec<u8>) -> impl ImageEncoder + use<'a> {
    use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding::Binary};
    let encoder = PnmEncoder::new(bytes);
    match page.color() {
        ColorType::L8 => encoder.with_subtype(PnmSubtype::Graymap(Binary)),
        ColorType::Rgb8 => encoder.with_subtype(PnmSubtype::Pixmap(Binary)),
        _ => encoder,
    }
}
