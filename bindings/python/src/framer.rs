//! `faceswarm.Framer`, and the `Crop` that it gives.

use std::num::NonZeroUsize;

use faceswarm_core::{FramingSettings, Who};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::value_error;
use crate::face::{self, Face};
use crate::numbers::{finite, whole};
use crate::shared::Shared;

/// An upright rectangle inside the frame, in pixels from its top left corner. They are not rounded.
#[pyclass(module = "faceswarm", frozen, eq, get_all)]
#[derive(PartialEq)]
pub struct Crop {
    /// From the frame's left edge.
    left: f64,
    /// From the frame's top edge.
    top: f64,
    /// At most the frame's width.
    width: f64,
    /// At most the frame's height.
    height: f64,
}

#[pymethods]
impl Crop {
    fn __repr__(&self) -> String {
        let Self { left, top, width, height } = self;
        format!("Crop(left={left:.1}, top={top:.1}, width={width:.1}, height={height:.1})")
    }
}

/// Steers a steady crop that follows a tracker's faces, as a camera operator would.
///
/// who: "main", the default, is the largest face near the middle, and one that moves before one that never has.
///     "all" adds each other that fits beside it. "chosen" is the track given to choose(). A tuple (x, y, time)
///     is whoever is at that pixel at that time, or first comes there afterwards.
/// aspect: the crop's width over its height. By default the frame's.
/// speed: multiplies the speed of every pan and zoom, 0.1 to 10.
/// max_zoom: the smallest crop is this many times smaller than the largest, 1 to 20.
#[pyclass(module = "faceswarm", frozen)]
pub struct Framer(Shared<faceswarm_core::Framer>);

#[pymethods]
impl Framer {
    #[new]
    #[pyo3(signature = (*, who=None, aspect=None, speed=1.0, max_zoom=3.0))]
    fn new(who: Option<&Bound<'_, PyAny>>, aspect: Option<f32>, speed: f32, max_zoom: f32) -> PyResult<Self> {
        let mut settings = FramingSettings::default();
        settings.who = who.map_or(Ok(settings.who), parse_who)?;
        (settings.aspect, settings.speed, settings.max_zoom) = (aspect, speed, max_zoom);
        Ok(Self(Shared::new(faceswarm_core::Framer::new(&settings).map_err(value_error)?)))
    }

    /// The part to show of the next frame, given a tracker's faces and the time that it was given.
    ///
    /// width, height: the frame's.
    /// is_new_shot: the tracker's. The crop then jumps, where otherwise it glides.
    #[pyo3(signature = (faces, width, height, time, is_new_shot=false))]
    fn aim(
        &self,
        py: Python<'_>,
        faces: Vec<PyRef<'_, Face>>,
        width: i128,
        height: i128,
        time: f64,
        is_new_shot: bool,
    ) -> PyResult<Crop> {
        let (faces, time) = (face::tracked(&faces)?, finite("time", time)?);
        let extent = [side("width", width)?, side("height", height)?];
        let faceswarm_core::Crop { left, top, width, height } =
            self.0.with(py, |framer| framer.aim(&faces, extent, time, is_new_shot));
        Ok(Crop { left, top, width, height })
    }

    /// For who="chosen": the id of the track to show from now on, and then any other track of its person.
    fn choose(&self, py: Python<'_>, track: Option<i128>) -> PyResult<()> {
        let track = track.map(|track| whole("track", track)).transpose()?;
        self.0.with(py, |framer| framer.choose(track));
        Ok(())
    }

    /// Call it before the first frame after the source has stalled. No time passes in a gap.
    fn note_gap(&self, py: Python<'_>) {
        self.0.with(py, |framer| framer.note_gap());
    }

    /// The id of the main face that it shows, if any.
    #[getter]
    fn shown(&self, py: Python<'_>) -> Option<u64> {
        self.0.with(py, |framer| framer.shown())
    }
}

fn parse_who(who: &Bound<'_, PyAny>) -> PyResult<Who> {
    match (who.extract::<String>().as_deref(), who.extract::<[f64; 3]>()) {
        (Ok("main"), _) => Ok(Who::Main),
        (Ok("all"), _) => Ok(Who::All),
        (Ok("chosen"), _) => Ok(Who::Chosen),
        (_, Ok(at @ [x, y, time])) if at.iter().all(|value| value.is_finite()) => {
            Ok(Who::At { x: x as f32, y: y as f32, time })
        }
        _ => Err(PyValueError::new_err(format!(
            "who is {who:?}, but must be \"main\", \"all\", \"chosen\" or finite numbers (x, y, time)"
        ))),
    }
}

fn side(name: &str, pixels: i128) -> PyResult<usize> {
    let side = NonZeroUsize::new(whole(name, pixels)?).map(NonZeroUsize::get);
    side.ok_or_else(|| PyValueError::new_err(format!("{name} is 0, but must be at least 1")))
}
