//! A run that fails or is killed leaves nothing that looks finished, and costs no input.

use crate::support::*;

#[test]
fn bad_inputs_are_named_and_the_good_ones_are_still_done() {
    let scratch = Scratch::new();
    scratch.clip("whole.mkv", "-g 1");
    let whole = std::fs::read(scratch.path("whole.mkv")).unwrap();
    scratch.write("in/cut.mkv", &whole[..whole.len() / 2]);
    scratch.write("in/empty.mp4", "");
    scratch.write("in/text.jpg", "no picture");
    scratch.save("in/z.png", &portrait());
    let said = scratch.run("redact in missing.mp4 --output out").fails(1, "4 of 5 inputs failed").stderr;
    for words in ["cut.mkv is damaged", "empty.mp4", "text.jpg", "missing.mp4"] {
        assert!(said.contains(words) && !said.contains("were used"), "{said}");
    }
    assert_eq!(scratch.names_in("out"), ["z.png"]);
}

#[test]
fn nothing_is_written_over_an_input_an_earlier_file_or_another_copy() {
    let scratch = Scratch::new();
    ["a/x.png", "b/x.png"].iter().for_each(|name| scratch.save(name, &portrait()));
    scratch.write("old.png", "earlier");
    for (arguments, status, words) in [
        ("a --output a --overwrite", 2, "the input itself"),
        ("a/x.png --output b/x.png --keep b/x.png --overwrite", 2, "the input itself"),
        ("a/x.png --output old.png", 1, "already exists"),
        ("a b --output out", 2, "named twice"),
        ("a b --output out.png", 2, "need a folder"),
        ("a/x.png --output new.png --review old.png --overwrite", 2, "a name of its own"),
        ("a/x.png --output new.mp4", 1, ".jpg or .png"),
        ("- --output new.png", 2, "takes files"),
    ] {
        scratch.run(&format!("redact {arguments}")).fails(status, words);
    }
    assert_eq!(scratch.names_in("."), ["a", "b", "old.png"]);
    assert!(scratch.picture("a/x.png") == portrait() && scratch.read("old.png") == "earlier");
}

#[test]
fn a_run_that_is_stopped_or_killed_while_it_writes_leaves_the_earlier_file() {
    let scratch = Scratch::new();
    scratch.ffmpeg("-f lavfi -i testsrc2=64x48:r=240:d=5 -preset ultrafast in.mp4");
    scratch.write("out/copy.webm", "earlier");
    for signal in ["INT", "KILL"] {
        let mut running = Running::start(
            &mut scratch.run("redact in.mp4 --output out/copy.webm --overwrite --min-face 99"),
        );
        let is_written =
            |name: &String| name.starts_with('.') && !scratch.read(&format!("out/{name}")).is_empty();
        wait_until("it writes", || scratch.names_in("out").iter().any(is_written));
        running.signal(signal);
        assert_ne!(running.finish().0, Some(0));
        assert_eq!(scratch.read("out/copy.webm"), "earlier");
        let drafts = scratch
            .names_in("out")
            .into_iter()
            .filter(|name| name.starts_with('.') && name.ends_with(".unfinished"));
        assert_eq!(
            (drafts.count() + 1, scratch.names_in("out").len()),
            [(1, 1), (2, 2)][usize::from(signal == "KILL")]
        );
    }
}
