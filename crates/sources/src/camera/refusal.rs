//! Failures that no other mode would avoid. Both nokhwa and ffmpeg give them only as text.

use super::device::Platform;

const BUSY: [&str; 3] = ["busy", "already in use", "0xc00d3704"];
const FORBIDDEN: [&str; 2] = ["denied", "not permitted"];

pub(super) const PERMISSION_CURE: &str = match Platform::CURRENT {
    Platform::Linux => "join the `video` group with `sudo usermod -aG video $USER`, then log in again",
    _ => "allow this terminal to use the camera in the system's privacy settings",
};

/// The cause and its cure, to follow the camera's name.
pub fn explain(error: &anyhow::Error) -> Option<String> {
    let text = error.to_string().to_lowercase();
    if BUSY.iter().any(|sign| text.contains(sign)) {
        Some("is busy: another program, such as a browser or a video call, probably holds it; close that program".into())
    } else if FORBIDDEN.iter().any(|sign| text.contains(sign)) {
        Some(format!("may not be opened (permission denied); {PERMISSION_CURE}"))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use nokhwa::NokhwaError;
    use nokhwa::utils::ApiBackend;

    use super::*;

    #[test]
    fn a_busy_camera_is_recognised_in_each_systems_words() {
        for words in ["Device or resource busy (os error 16)", "Already in use", "MFT failed (0xC00D3704)"] {
            let error = NokhwaError::InitializeError { backend: ApiBackend::Auto, error: words.into() };
            assert!(explain(&error.into()).unwrap().starts_with("is busy"), "{words}");
        }
        assert_eq!(explain(&anyhow::anyhow!("Failed to fulfill requested format")), None);
    }
}
