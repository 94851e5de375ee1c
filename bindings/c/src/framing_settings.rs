//! What a framer may be told.

use faceswarm_core::{FramingSettings, Who};

use crate::settings::{FACESWARM_AUTO, unless_auto};
use crate::status::faceswarm_status::FACESWARM_BAD_SETTING;
use crate::status::{Failure, check_reserved, finite};

/// Whom a framer shows.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum faceswarm_who {
    /// The largest face near the middle, and one that moves before one that never has.
    FACESWARM_WHO_MAIN = 1,
    /// The main face, and each other that fits beside it.
    FACESWARM_WHO_ALL = 2,
    /// The track given to `faceswarm_framer_choose`.
    FACESWARM_WHO_CHOSEN = 3,
    /// Whoever is at the pixel `at_x`, `at_y` at `at_time`, or first comes there afterwards.
    FACESWARM_WHO_AT = 4,
}
use faceswarm_who::*;

/// How to frame. Start from faceswarm_default_framing_settings().
#[repr(C)]
pub struct faceswarm_framing_settings {
    /// A `faceswarm_who`.
    pub who: u32,
    /// The crop's width over its height. With FACESWARM_AUTO, the frame's.
    pub aspect: f32,
    /// Multiplies the speed of every pan and zoom; 0.1 to 10.
    pub speed: f32,
    /// The smallest crop is this many times smaller than the largest; 1 to 20.
    pub max_zoom: f32,
    /// For FACESWARM_WHO_AT.
    pub at_x: f32,
    pub at_y: f32,
    pub at_time: f64,
    pub reserved: [u32; 8],
}

/// The main face, in a crop of the frame's shape, at speed 1 and a zoom of up to 3.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_default_framing_settings() -> faceswarm_framing_settings {
    let FramingSettings { speed, max_zoom, .. } = FramingSettings::default();
    let (who, aspect, reserved) = (FACESWARM_WHO_MAIN as u32, FACESWARM_AUTO, [0; 8]);
    faceswarm_framing_settings { who, aspect, speed, max_zoom, at_x: 0.0, at_y: 0.0, at_time: 0.0, reserved }
}

pub fn or_default(given: Option<&faceswarm_framing_settings>) -> Result<FramingSettings, Failure> {
    let mut settings = FramingSettings::default();
    if let Some(given) = given {
        check_reserved(&given.reserved, "settings")?;
        (settings.who, settings.aspect) = (who(given)?, unless_auto(given.aspect));
        (settings.speed, settings.max_zoom) = (given.speed, given.max_zoom);
    }
    Ok(settings)
}

fn who(given: &faceswarm_framing_settings) -> Result<Who, Failure> {
    let all = [FACESWARM_WHO_MAIN, FACESWARM_WHO_ALL, FACESWARM_WHO_CHOSEN, FACESWARM_WHO_AT];
    match all.into_iter().find(|&who| who as u32 == given.who) {
        Some(FACESWARM_WHO_MAIN) => Ok(Who::Main),
        Some(FACESWARM_WHO_ALL) => Ok(Who::All),
        Some(FACESWARM_WHO_CHOSEN) => Ok(Who::Chosen),
        Some(FACESWARM_WHO_AT) => Ok(Who::At {
            x: finite("at_x", given.at_x)?,
            y: finite("at_y", given.at_y)?,
            time: finite("at_time", given.at_time)?,
        }),
        None => {
            Err(Failure(FACESWARM_BAD_SETTING, format!("who is {}, which is no faceswarm_who", given.who)))
        }
    }
}
