//! HEIC and AVIF: read by libheif, and written by its `heif-enc` program.

use std::io::ErrorKind;
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow, ensure};
use faceswarm_pictures::picture::heif::{Heif, meta_box};
use image::DynamicImage;

const QUALITY: &str = "75";

/// Every picture, and the colour profile.
pub(super) fn decode(file: Vec<u8>, notes: &mut Vec<String>) -> Result<(Vec<DynamicImage>, Option<Vec<u8>>)> {
    let meta = meta_box(&file).unwrap_or_default();
    let profile =
        boxes(meta, b"colr").find_map(|colour| colour.strip_prefix(b"prof").or(colour.strip_prefix(b"rICC")));
    let profile = profile.map(<[u8]>::to_vec);
    // After the version and the flags come the count of channels and the bits of each.
    let is_deep = boxes(meta, b"pixi").any(|pixels| pixels.get(5).is_some_and(|&bits| bits > 8));
    // Primaries and a transfer curve other than those of sRGB, of BT.709 and "not given".
    let is_wide = boxes(meta, b"colr").any(|colour| match colour {
        [b'n', b'c', b'l', b'x', 0, primaries, 0, curve, ..] => {
            !matches!((primaries, curve), (1 | 2, 1 | 2 | 6 | 13))
        }
        _ => false,
    });
    notes.extend(is_deep.then(|| "dropped all but 8 bits of depth".into()));
    notes.extend(
        (is_wide && profile.is_none()).then(|| "dropped its wide-gamut or HDR tag; check the colours".into()),
    );
    let heif = Heif::new(file)?;
    let page = |index| {
        let page = heif.decode(index, true)?.into_rgba8();
        let is_opaque = page.pixels().all(|pixel| pixel[3] == u8::MAX);
        Ok(if is_opaque { DynamicImage::from(page).into_rgb8().into() } else { page.into() })
    };
    Ok(((0..heif.count()).map(page).collect::<Result<_>>()?, profile))
}

/// From a PNG, whose transparency and profile are taken over.
pub(super) fn encode(png: &[u8], as_avif: bool) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let (from, to) =
        (folder.path().join("in.png"), folder.path().join(if as_avif { "out.avif" } else { "out.heic" }));
    std::fs::write(&from, png)?;
    let mut command = Command::new("heif-enc");
    command
        .args(as_avif.then_some("--avif"))
        .args(["-q", QUALITY, "-o"])
        .args([&to, &from])
        .stdin(Stdio::null());
    let ended = command.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!(
            "HEIC and AVIF are written by the heif-enc program; install it (`sudo apt install libheif-examples` or `brew install libheif`), or end the name in .jpg"
        ),
        _ => anyhow!("cannot start heif-enc: {error}"),
    })?;
    ensure!(ended.status.success(), "heif-enc failed: {}", String::from_utf8_lossy(&ended.stderr).trim());
    Ok(std::fs::read(to)?)
}

/// The contents of each box of this kind, at any depth.
fn boxes<'a>(meta: &'a [u8], kind: &'a [u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    meta.windows(8).enumerate().filter(|(_, head)| head.ends_with(kind)).filter_map(|(at, head)| {
        let length = u32::from_be_bytes(*head.first_chunk()?) as usize;
        meta.get(at + 8..at.checked_add(length)?)
    })
}
