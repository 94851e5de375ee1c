//! How one video will be copied, worked out and tried before any frame is searched.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use faceswarm_files::output::{Draft, Outputs};
use image::GrayImage;

use super::encoding::Encoder;
use super::notes::notes;
use super::original::Original;
use super::raw::{RawFrame, Samples};
use super::reader::Reader;
use crate::probe::{Probe, Stream};
use crate::process::NotInstalled;
use crate::write::{Carried, Container, Encoding, Feed, Job, Writer};

pub struct Plan {
    /// What the copy lacks, or has in another form, for the user. It is known once the copy is written.
    pub notes: Vec<String>,
    original: Original,
    job: Job,
}

impl Plan {
    /// The ending of `target` gives the kind of file. `crf` is on x264's scale, whatever the codec.
    pub fn new(source: &Path, target: &Path, crf: f32, outputs: &Outputs) -> Result<Self> {
        let container = Container::named(target).with_context(|| {
            format!("cannot write a video as {}; end the name in .mp4, .mov or .mkv", target.display())
        })?;
        let cannot_read = |cause: anyhow::Error| match cause.is::<NotInstalled>() {
            true => cause,
            false => anyhow!("cannot read {} ({cause}); check that it is a whole video", source.display()),
        };
        let probe = Probe::of(source).map_err(cannot_read)?;
        let original = Original::open(source, &probe).map_err(cannot_read)?;
        let is_alpha = |stream: &Stream| stream.codec_name == "av1" && stream.pix_fmt.starts_with("gray");
        ensure!(
            is_alpha(&original.video) || !probe.streams.iter().any(is_alpha),
            "{} is an animation whose transparency cannot be read, so what it hides would show; save it as an APNG",
            source.display()
        );
        let carried = Carried::for_copy(source, &probe, &original.video, container).map_err(cannot_read)?;
        let first_second = Reader::first_second(&original).map_err(cannot_read)?;
        let rotation = (original.view.rotation)
            .filter(|rotation| {
                container.is_quicktime() && !rotation.is_mirrored() && rotation.degrees % 90 == 0
            })
            .map_or(0, |rotation| rotation.degrees);
        // A broadcast's clock starts anywhere, and a player would wait for it in any other kind of file.
        let has_own_clock = probe.format.format_name.starts_with("mpeg") && container.muxer != "mpegts";
        let offset = probe.format.start_time.filter(|_| has_own_clock).map(|start| format!("-{start}"));
        let encoding = |codec| {
            let mut options = Encoder { original: &original, container, codec, rotation }.options(crf);
            options.extend(
                offset.iter().flat_map(|offset| ["-output_ts_offset".into(), offset.replace("--", "")]),
            );
            Encoding { codec: Some(codec), options }
        };
        let Original { size, format, time_base, ref view, .. } = original;
        let mut job = Job {
            target: target.into(),
            container: Some(container),
            feed: Feed::timed(
                size,
                original.blank_frame().bytes().len(),
                format.tag(),
                time_base,
                &view.side_data,
            ),
            encodings: container.codecs_for(&original.video.codec_name).into_iter().map(encoding).collect(),
            carried: Some(carried),
            rotation,
        };
        // A folder that cannot be written to is better known now.
        drop(outputs.draft(target)?);
        job.rehearse(&first_second).with_context(|| format!("cannot write {}", target.display()))?;
        Ok(Self { notes: Vec::new(), original, job })
    }

    /// Gives `visit` the alpha of each frame, upright, with its time in seconds. Nothing, if the video has none.
    pub fn read_alpha(&self, mut visit: impl FnMut(GrayImage, f64) -> Result<()>) -> Result<()> {
        let Original { format, size, time_base: [ticks, per], .. } = self.original;
        if !format.has_alpha {
            return Ok(());
        }
        let (mut reader, mut frame) = (Reader::start(&self.original)?, self.original.blank_frame());
        while let Some(timestamp) = reader.read(&mut frame)? {
            let colours = frame.planes.iter().map(|plane| plane.width * plane.height).sum();
            let levels = match &frame.samples {
                Samples::Narrow(samples) => samples[colours..].to_vec(),
                Samples::Wide(samples) => {
                    samples[colours..].iter().map(|level| (level >> (format.bits - 8)) as u8).collect()
                }
            };
            let alpha =
                GrayImage::from_raw(size.width, size.height, levels).expect("alpha has the frame's size");
            visit(alpha, timestamp as f64 * f64::from(ticks) / f64::from(per))?;
        }
        Ok(())
    }

    /// Gives `change` each frame, upright, and writes what it leaves. Returns the copy, complete and
    /// checked, and how many frames it has.
    pub fn rewrite(
        &mut self,
        outputs: &Outputs,
        mut change: impl FnMut(&mut RawFrame) -> Result<()>,
    ) -> Result<(Draft, u64)> {
        let Self { original, job, .. } = &*self;
        let draft = outputs.draft(&job.target)?;
        let cannot_read = || format!("cannot read {}", original.path.display());
        let cannot_write = || format!("cannot write {}", job.target.display());
        let (mut reader, mut frame) = (Reader::start(original)?, original.blank_frame());
        let mut writer = Writer::start(job, draft.path()).with_context(cannot_write)?;
        while let Some(timestamp) = reader.read(&mut frame).with_context(cannot_read)? {
            change(&mut frame)?;
            frame.swap_if_big_endian();
            writer.write(frame.bytes(), timestamp).with_context(cannot_write)?;
        }
        let side_data = writer.finish().with_context(cannot_write)?;
        self.notes = notes(original, job, &reader, &side_data);
        Ok((draft, writer.frames()))
    }
}
