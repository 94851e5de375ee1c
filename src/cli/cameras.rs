//! `faceswarm cameras`.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use faceswarm_media::say;
use faceswarm_media::source::camera::{self, Device, Mode};

pub(crate) fn execute() -> Result<ExitCode> {
    let devices = camera::devices();
    if devices.is_empty() {
        say!("no camera is connected; `faceswarm run demo` needs none");
    }
    let mut out = std::io::stdout().lock();
    for device in &devices {
        writeln!(out, "{}: {}", device.index, device.name)?;
        match camera::modes_of(device) {
            Ok(modes) => list(device, &modes, &mut out)?,
            Err(error) => writeln!(
                out,
                "  {}",
                camera::explain(&error).unwrap_or_else(|| format!("cannot be opened: {error}"))
            )?,
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list(device: &Device, modes: &[Mode], out: &mut impl Write) -> Result<()> {
    let mut rates: BTreeMap<_, Vec<u32>> = BTreeMap::new();
    for mode in modes.iter().filter(|mode| mode.can_open()) {
        rates.entry((&mode.format, mode.size.width, mode.size.height)).or_default().push(mode.fps as u32);
    }
    if rates.is_empty() {
        writeln!(
            out,
            "  has no mode that can be opened directly; pipe it in: {}",
            camera::ffmpeg_pipe(device, modes.first())
        )?;
    }
    for ((format, width, height), mut rates) in rates {
        rates.sort_unstable_by(|one, other| other.cmp(one));
        rates.dedup();
        let rates: Vec<_> = rates.iter().map(u32::to_string).collect();
        writeln!(out, "  {format} {:>9}  {} fps", format!("{width}x{height}"), rates.join(", "))?;
    }
    Ok(())
}
