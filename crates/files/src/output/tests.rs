#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::{Clash, Outputs};

fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn an_input_is_known_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let [input, hard, soft] = ["input", "hard", "soft"].map(|name| folder.path().join(name));
    fs::write(&input, "precious").unwrap();
    fs::hard_link(&input, &hard).unwrap();
    symlink("input", &soft).unwrap();
    let mut outputs = Outputs::new(true);
    outputs.protect(&input);
    for name in [&input, &hard, &soft] {
        assert!(outputs.write(name, b"new").unwrap_err().is::<Clash>());
        assert!(outputs.stream(name).unwrap_err().is::<Clash>());
        assert!(outputs.recording(name, drop).unwrap_err().is::<Clash>());
    }
    assert_eq!(text(&input), "precious");
}

#[test]
fn two_outputs_cannot_share_a_file_that_does_not_exist_yet() {
    let folder = tempfile::tempdir().unwrap();
    symlink("new", folder.path().join("link")).unwrap();
    let mut outputs = Outputs::default();
    outputs.reserve(&folder.path().join("new")).unwrap();
    assert!(outputs.reserve(&folder.path().join("link")).unwrap_err().is::<Clash>());
}

#[test]
fn a_replaced_file_keeps_its_links_and_its_privacy() {
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    symlink("file", &link).unwrap();
    Outputs::new(true).write(&link, b"new").unwrap();
    assert_eq!((text(&file).as_str(), file.metadata().unwrap().permissions().mode() & 0o777), ("new", 0o600));
    assert!(link.is_symlink() && folder.path().read_dir().unwrap().count() == 2);
}

#[test]
fn a_recording_replaces_the_earlier_one_only_when_it_is_committed() {
    let folder = tempfile::tempdir().unwrap();
    let video = folder.path().join("a.mp4");
    fs::write(&video, "old").unwrap();
    let recording = Outputs::new(true).recording(&video, drop).unwrap();
    fs::write(recording.path(), "new").unwrap();
    assert_eq!(text(&video), "old");
    assert!(Outputs::new(true).recording(&video, drop).unwrap_err().to_string().contains("being written"));
    recording.commit().unwrap();
    assert_eq!((text(&video).as_str(), folder.path().read_dir().unwrap().count()), ("new", 1));
}
