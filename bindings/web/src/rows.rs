//! Poses, faces and events as rows of numbers, which cross in one copy. `module/rows.ts` is the other side.

use faceswarm_core::flight::{Flight, Mark};
use faceswarm_core::{Event, Face, Pose};

/// Stands for a field that a row lacks.
const ABSENT: f32 = f32::NAN;
const FACE_ROW: usize = 20;

pub fn of_poses(poses: impl IntoIterator<Item = Pose>) -> Vec<f32> {
    poses.into_iter().flat_map(|Pose { cx, cy, size, roll }| [cx, cy, size, roll]).collect()
}

pub fn of_faces(faces: &[Face]) -> Vec<f64> {
    let row = |&Face { pose, score, landmarks, id, person, followed, yaw, pitch, .. }: &Face| {
        let fields =
            [pose.cx, pose.cy, pose.size, pose.roll, score, yaw.unwrap_or(ABSENT), pitch.unwrap_or(ABSENT)];
        let points = landmarks.unwrap_or([[ABSENT; 2]; 5]).into_iter().flatten();
        fields.into_iter().chain(points).map(f64::from).chain([number(id), number(person), followed.into()])
    };
    faces.iter().flat_map(row).collect()
}

pub fn to_faces(rows: &[f64]) -> Vec<Face> {
    let face = |row: &[f64; FACE_ROW]| {
        let ([cx, cy, size, roll, score, yaw, pitch, points @ .., _, _, _], [.., id, person, followed]) =
            (row.map(|value| value as f32), *row);
        let mut face = Face::new(Pose { cx, cy, size, roll }, score);
        [face.yaw, face.pitch] = [yaw, pitch].map(|angle| (!angle.is_nan()).then_some(angle));
        face.landmarks =
            (!points[0].is_nan()).then(|| std::array::from_fn(|n| [points[2 * n], points[2 * n + 1]]));
        [face.id, face.person] = [id, person].map(|number| (!number.is_nan()).then_some(number as u64));
        face.followed = followed == 1.0;
        face
    };
    rows.as_chunks().0.iter().map(face).collect()
}

/// The count of iterations, and whether a swarm flew for show. Then for each mark its kind, a pose and a point.
pub fn of_flight(flight: &Flight, iteration: usize) -> Vec<f32> {
    let row = |mark| {
        let (kind, Pose { cx, cy, size, roll }, [x, y]) = match mark {
            Mark::Trail([from, [cx, cy]], age) => {
                (0.0, Pose { cx, cy, size: age as f32, roll: ABSENT }, from)
            }
            Mark::Particle(pose, own_best) => (1.0, pose, own_best),
            Mark::GlobalBest(pose) => (2.0, pose, [ABSENT; 2]),
            Mark::WarmStart(pose) => (3.0, pose, [ABSENT; 2]),
        };
        [kind, cx, cy, size, roll, x, y]
    };
    let head = [flight.iterations() as f32, flight.has_swarm_for_show().into()];
    head.into_iter().chain(flight.marks(iteration).into_iter().flat_map(row)).collect()
}

/// The type's number, the id, the person and the seconds.
pub fn of_events(events: Vec<Event>) -> Vec<f64> {
    let absent = ABSENT.into();
    let row = |event| match event {
        Event::Occupied => [0.0, absent, absent, absent],
        Event::Arrive { id, person } => [1.0, id as f64, number(person), absent],
        Event::Leave { id, person, seconds } => [2.0, id as f64, number(person), seconds],
        Event::Vacant => [3.0, absent, absent, absent],
    };
    events.into_iter().flat_map(row).collect()
}

fn number(value: Option<u64>) -> f64 {
    value.map_or(ABSENT.into(), |value| value as f64)
}
