//! `faceswarm cameras`.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use faceswarm_sources::camera::{self, Mode};

use crate::cures::tell_of_source;
use crate::messages::say;

pub(crate) fn execute() -> Result<ExitCode> {
    let devices = camera::devices(tell_of_source);
    if devices.is_empty() {
        say!("no camera is connected; `faceswarm run demo` needs none");
    }
    let mut out = std::io::stdout().lock();
    for device in &devices {
        writeln!(out, "{}: {}", device.index, device.name)?;
        match if device.needs_ffmpeg { Ok(Vec::new()) } else { camera::modes_of(device) } {
            Ok(modes) => list(&modes, &mut out)?,
            Err(error) => {
                let otherwise = || format!("lists no modes ({error}); `run` will try it through ffmpeg");
                writeln!(out, "  {}", camera::explain(&error).unwrap_or_else(otherwise))?
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The modes that `run` chooses among: those that open directly, or failing them all the others.
fn list(modes: &[Mode], out: &mut impl Write) -> Result<()> {
    let needs_ffmpeg = !modes.iter().any(Mode::can_open);
    if needs_ffmpeg {
        writeln!(out, "  is opened through ffmpeg")?;
    }
    let mut rates: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for mode in modes.iter().filter(|mode| needs_ffmpeg || mode.can_open()) {
        rates.entry((&mode.format, mode.size.width, mode.size.height)).or_default().push(mode.rounded_fps());
    }
    for ((format, width, height), mut rates) in rates {
        rates.sort_unstable_by(|one, other| other.total_cmp(one));
        rates.dedup();
        let rates: Vec<_> = rates.iter().map(f64::to_string).collect();
        writeln!(out, "  {format} {:>9}  {} fps", format!("{width}x{height}"), rates.join(", "))?;
    }
    Ok(())
}
