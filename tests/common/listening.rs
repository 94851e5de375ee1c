//! Making and hearing beeps, and an ffmpeg that goes wrong.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

/// ffmpeg's input options for sound that is silent but when `when` holds of its time `t`.
pub fn beep(seconds: f64, when: &str) -> String {
    format!("-f lavfi -i aevalsrc='sin(3000*t)/2*({when})':s=48000:d={seconds}")
}

/// The times at which the first sound track of `input` turns loud.
#[track_caller]
pub fn beeps(scratch: &Scratch, input: &str) -> Vec<f64> {
    scratch
        .ffmpeg(&format!("-y {input} -map 0:a:0 -af aresample=8000:async=1:first_pts=0 -ac 1 -f s8 heard"));
    let samples = std::fs::read(scratch.path("heard")).unwrap();
    let hundredths =
        samples.chunks(80).map(|chunk| chunk.iter().any(|&sample| (sample as i8).unsigned_abs() > 10));
    let is_loud: Vec<_> = [false].into_iter().chain(hundredths).collect();
    (0..)
        .zip(is_loud.windows(2))
        .filter(|(_, pair)| pair[1] && !pair[0])
        .map(|(n, _)| f64::from(n) / 100.0)
        .collect()
}

#[track_caller]
pub fn assert_beeps(scratch: &Scratch, input: &str, times: &[f64]) {
    let heard = beeps(scratch, input);
    let agree = heard.len() == times.len()
        && heard.iter().zip(times).all(|(heard, time)| (heard - time).abs() < 0.045);
    assert!(agree, "{input} beeps at {heard:?}, and not at {times:?}");
}

/// A value for `PATH` whose ffmpeg reads `to` wherever its arguments say `from`.
pub fn path_with_altered_ffmpeg(scratch: &Scratch, from: &str, to: &str) -> String {
    scratch
        .write("bin/ffmpeg", format!("#!/bin/bash\nPATH=${{PATH#*:}} exec ffmpeg \"${{@/{from}/{to}}}\"\n"));
    std::fs::set_permissions(scratch.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap())
}
