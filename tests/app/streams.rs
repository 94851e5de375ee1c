//! Network cameras, and videos behind an address.

use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::Value;

use crate::servers::*;
use crate::support::*;

const ENDLESS: usize = usize::MAX;

fn run(scratch: &Scratch, address: &str) -> std::process::Command {
    let mut command = scratch.run(&format!("run {address} --headless --log out.jsonl --overwrite"));
    command.env_remove("http_proxy");
    command
}

fn made(scratch: &Scratch, name: &str, options: &str) -> Vec<u8> {
    scratch.clip(name, options);
    std::fs::read(scratch.path(name)).unwrap()
}

/// Watches until frames follow a gap for `reason`, then stops as a user does. Gives the log's frames before
/// and after that gap.
#[track_caller]
fn watch_through(scratch: &Scratch, address: &str, reason: &str) -> [Vec<Value>; 2] {
    let mut program = Running::start(&mut run(scratch, address));
    let marker = format!("\"reason\":\"{reason}\"}}\n");
    wait_until("frames follow the gap", || {
        scratch
            .read("out.jsonl")
            .rsplit_once(&marker)
            .is_some_and(|(_, after)| after.matches("\"cx\"").count() > 8)
    });
    program.signal("INT");
    let (status, said) = program.finish();
    assert!(status == Some(0) && said.contains("reconnecting") && !said.contains("secret"), "{said}");
    let log = scratch.read("out.jsonl");
    assert_eq!(records(&log).last().unwrap()["type"], "end");
    assert!(frames(&log).is_sorted_by_key(|frame| (time(frame), frame["frame"].as_u64())), "{log}");
    let gap = log.split_inclusive('\n').position(|line| line.ends_with(&marker)).unwrap();
    let lines: Vec<_> = log.split_inclusive('\n').collect();
    [&lines[..gap], &lines[gap..]].map(|lines| frames(&lines.concat()))
}

fn time(frame: &Value) -> f64 {
    frame["time"].as_f64().unwrap()
}

#[test]
fn an_mjpeg_camera_keeps_real_time_and_is_reconnected_with_back_off() {
    let (scratch, connections) = (Scratch::new(), Arc::new(Mutex::new(Vec::new())));
    let (jpeg, noted) = (made(&scratch, "frame.jpg", "-frames:v 1 -pix_fmt yuvj420p"), connections.clone());
    let address = serve(move |number, mut client| {
        noted.lock().unwrap().push(Instant::now());
        match number {
            0 => send_mjpeg(&mut client, &jpeg, 41),
            1..=3 => answer_http(&mut client, "503 Service Unavailable"),
            _ => send_mjpeg(&mut client, &jpeg, ENDLESS),
        }
    });
    let [before, after] =
        watch_through(&scratch, &format!("http://me:secret@{address}/video"), "disconnected");
    // At the 25 frames a second that ffmpeg assumes, it would be 1.6 s.
    assert!((time(before.last().unwrap()) - 4.0).abs() < 1.0, "{before:?}");
    assert_holds(after.last().unwrap(), &FACE);
    assert_eq!(scratch.read("out.jsonl").matches("disconnected").count(), 1, "Ctrl-C is no gap");
    let connections = connections.lock().unwrap();
    let between = |from: usize, to: usize| (connections[to] - connections[from]).as_secs_f64();
    assert!(between(1, 2) >= 0.5 && between(2, 3) >= 1.0 && between(3, 4) >= 2.0);
    assert!((time(&after[0]) - between(0, 4)).abs() < 1.0, "{} {}", after[0], between(0, 4));
}

#[test]
fn a_camera_that_stalls_is_given_up_and_connected_anew() {
    let scratch = Scratch::new();
    let jpeg = made(&scratch, "frame.jpg", "-frames:v 1 -pix_fmt yuvj420p");
    let address = serve(move |number, mut client| {
        send_mjpeg(&mut client, &jpeg, if number == 0 { 5 } else { ENDLESS });
        stall(client);
    });
    let [_, after] = watch_through(&scratch, &format!("http://{address}/video"), "stalled");
    assert!(time(after.last().unwrap()) > 8.0);
}

#[test]
fn an_rtsp_camera_keeps_its_own_times_and_is_reconnected() {
    let scratch = Scratch::new();
    let h264 = made(&scratch, "frame.h264", "-frames:v 1 -profile:v baseline -crf 30");
    let address = serve(move |number, mut client| {
        send_rtsp(&mut client, &h264, if number == 0 { 30 } else { ENDLESS })
    });
    let [before, after] =
        watch_through(&scratch, &format!("rtsp://me:secret@{address}/live"), "disconnected");
    let [.., earlier, last] = &before[..] else { panic!("{before:?}") };
    let frames_apart = (last["frame"].as_u64().unwrap() - earlier["frame"].as_u64().unwrap()) as f64;
    assert!((time(last) - time(earlier) - 0.1 * frames_apart).abs() < 1e-3, "{earlier} {last}");
    assert!(time(&after[0]) >= time(last));
    assert_holds(after.last().unwrap(), &FACE);
}

#[test]
fn a_transport_stream_is_a_camera_if_it_keeps_time_and_has_no_length() {
    let scratch = Scratch::new();
    let video = made(&scratch, "clip.ts", "-r 10 -frames:v 50 -c:v libx264 -tune zerolatency -g 1 -crf 35");
    let with_length = format!("200 OK\r\nContent-Length: {}", video.len());
    let paced = |head: String| {
        let video = video.clone();
        serve(move |_, mut client| {
            answer_http(&mut client, &head);
            send_paced(&mut client, video.chunks(video.len() / 50));
        })
    };
    let [before, _] =
        watch_through(&scratch, &format!("http://{}/live", paced("200 OK".into())), "disconnected");
    assert_eq!(before.len(), 50);
    run(&scratch, &format!("http://{}/slow.ts", paced(with_length))).succeeds();
    assert_eq!(frames(&scratch.read("out.jsonl")).len(), 50);
}

#[test]
fn a_video_behind_an_address_ends_and_fails_if_it_is_cut_short() {
    let scratch = Scratch::new();
    for name in ["clip.mp4", "clip.mkv", "clip.ts"] {
        let video = made(&scratch, name, "-g 1 -movflags faststart");
        let address = serve(move |number, mut client| {
            answer_http(&mut client, &format!("200 OK\r\nContent-Length: {}", video.len()));
            let _ = client.write_all(&video[..if number == 0 { video.len() * 5 / 9 } else { video.len() }]);
        });
        let address = format!("http://{address}/{name}");
        run(&scratch, &address).fails(1, "broke off after");
        assert!((5..15).contains(&frames(&scratch.read("out.jsonl")).len()), "{name}");
        run(&scratch, &address).succeeds();
        assert_eq!(frames(&scratch.read("out.jsonl"))[19]["time"], 0.76, "{name}");
    }
}

#[test]
fn a_download_with_no_length_ends_and_its_password_stays_out_of_the_log() {
    let scratch = Scratch::new();
    let video = made(&scratch, "clip.ts", "");
    let address = serve(move |number, mut client| {
        answer_http(&mut client, if number == 0 { "200 OK" } else { "404 Not Found" });
        let _ = client.write_all(&video);
    });
    let mut run = run(&scratch, &format!("http://me:secret@{address}/live"));
    run.succeeds();
    let log = scratch.read("out.jsonl");
    assert_holds(&frames(&log)[19], &FACE);
    assert_eq!(records(&log)[0]["source"], format!("http://{address}/live"));
    assert!(!run.fails(1, "404").stderr.contains("secret"));
}
