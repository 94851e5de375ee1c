//! `faceswarm.Event`.

use faceswarm_core::Event::{Arrive, Leave, Occupied, Vacant};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::fields;

/// A change in who is in view, from Visits. It has the fields of faceswarm's events.
#[pyclass(module = "faceswarm", frozen, eq)]
#[derive(PartialEq)]
pub struct Event {
    /// "arrive" or "leave"; "occupied" before the first arrival in an empty scene, and "vacant" after the last
    /// departure.
    #[pyo3(get, name = "type")]
    kind: &'static str,
    /// The first track of the visit that begins or ends.
    #[pyo3(get)]
    id: Option<u64>,
    /// Its person, if that is known.
    #[pyo3(get)]
    person: Option<u64>,
    /// For "leave": from the first sighting to the last.
    #[pyo3(get)]
    seconds: Option<f64>,
}

pub fn list(events: Vec<faceswarm_core::Event>) -> Vec<Event> {
    let flatten = |event| match event {
        Occupied => Event { kind: "occupied", id: None, person: None, seconds: None },
        Arrive { id, person } => Event { kind: "arrive", id: Some(id), person, seconds: None },
        Leave { id, person, seconds } => {
            Event { kind: "leave", id: Some(id), person, seconds: Some(seconds) }
        }
        Vacant => Event { kind: "vacant", id: None, person: None, seconds: None },
    };
    events.into_iter().map(flatten).collect()
}

#[pymethods]
impl Event {
    /// The fields, for pandas or JSON. Those that are None are left out.
    fn to_dict<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyDict>> {
        fields::present(this.as_any(), &["type", "id", "person", "seconds"])
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        let shown: Vec<_> =
            Self::to_dict(this)?.iter().map(|(name, value)| format!("{name}={value:?}")).collect();
        Ok(format!("Event({})", shown.join(", ")))
    }
}
