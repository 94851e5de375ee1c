//! What a copy lacks, or has in another form, in words for the user.

use serde_json::Value;

use super::colours::HdrLevels;
use super::original::Original;
use super::reader::Reader;
use crate::write::{Container, Job, codec};

/// `written` names the side data of the copy's video.
pub(super) fn notes(original: &Original, job: &Job, reader: &Reader, written: &[String]) -> Vec<String> {
    let (Some(carried), Some(container), Some(codec)) = (&job.carried, job.container, job.codec()) else {
        return Vec::new();
    };
    let (Original { video, format, view, .. }, mut dropped) = (original, carried.dropped.clone());
    let had = |word: &str| {
        // Apple's cameras also state that a video is flat.
        let stated = view.side_data.iter().filter(|data| data.get("type").is_none_or(|kind| kind != "2D"));
        stated
            .filter_map(|data| data.get("side_data_type").and_then(Value::as_str))
            .any(|kind| kind.contains(word))
    };
    let lost = |word: &str| had(word) && !written.iter().any(|kind| kind.contains(word));
    let hdr = HdrLevels::among(&view.side_data);
    let losses = [
        (reader.has_seen_captions(), "closed captions"),
        (format.has_alpha && !codec::holds_alpha(codec), "transparency"),
        (format.bits > 8 && !codec::holds_deep_colour(codec), "all but 8 bits of depth"),
        (!hdr.is_empty() && hdr.options(codec).is_none(), "the HDR mastering levels"),
        (
            ["DOVI", "Dolby", "SMPTE2094"].into_iter().any(had),
            "the dynamic HDR data (Dolby Vision or HDR10+)",
        ),
        (lost("Spherical"), "the 360° tag"),
        (lost("Stereo 3D"), "the 3D tag"),
        (had("ICC"), "the ICC profile"),
    ];
    dropped.extend(losses.into_iter().filter(|(is_lost, _)| *is_lost).map(|(_, what)| what.into()));
    let (texts, reasons) = (carried.texts(), Vec::from_iter(carried.reasons_to_encode()));
    let notes = [
        (!dropped.is_empty(), format!("dropped {}", dropped.join("; "))),
        (!texts.is_empty(), format!("kept its {}; check them for names and places", texts.join(", "))),
        (codec != video.codec_name, format!("its {} is written as {codec}", video.codec_name)),
        (!reasons.is_empty(), format!("its sound is encoded again, {}", reasons.join(", and "))),
        (
            view.rotation.is_some() && job.rotation == 0,
            "its rotation is applied to the pixels, in place of a tag".into(),
        ),
        (
            container.has_fixed_rate() && Container::named(&original.path) != Some(container),
            "this kind of file has one frame rate, so times may move".into(),
        ),
        (
            reader.has_moved_frames(),
            "its clock goes back, so later frames were moved on; check the sound".into(),
        ),
    ];
    notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect()
}
