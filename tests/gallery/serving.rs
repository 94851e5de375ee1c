use std::fs;

use serde_json::json;

use crate::common::Run;
use crate::folder::TestFolder;
use crate::server::Server;

const START: &str = r#"{"memories": {}, "restricted_rounds": 10}"#;

#[test]
fn every_route_needs_this_runs_token_and_this_machines_name() {
    let folder = TestFolder::with_gallery(2);
    let (server, other) = (Server::start(&folder, &[]), Server::start(&folder, &[]));
    assert!(server.host.starts_with("127.0.0.1:") && server.token.len() == 32);
    for (route, body) in [
        ("", ""),
        ("page.js", ""),
        ("gallery", ""),
        ("crop/1", ""),
        ("similar/1", ""),
        ("start", START),
        ("search/1", ""),
        ("people", ""),
        ("picture/1", ""),
        ("name", r#"{"person": 1, "name": "Ann"}"#),
    ] {
        let status =
            |host: &str, token: &str| server.request(host, &format!("/{token}/{route}"), body).status;
        assert_eq!(
            [status(&server.host, &server.token), status("localhost:1234", &server.token)],
            [200; 2],
            "{route}"
        );
        for token in ["", &other.token, &server.token[..31]] {
            assert_eq!(status(&server.host, token), 403, "{route}");
        }
        for host in ["example.test", "127.0.0.1.example.test", "localhost:80@example.test", ""] {
            assert_eq!(status(host, &server.token), 403, "{route}");
        }
    }
}

#[test]
fn nothing_is_served_by_name_and_nothing_may_be_cached() {
    let folder = TestFolder::with_gallery(1);
    let server = Server::start(&folder, &[]);
    let crop = server.ask("crop/1", "");
    assert_eq!(image::load_from_memory(&crop.body).unwrap().width(), 160);
    assert!(crop.head.contains("cache-control: no-store") && crop.head.contains("default-src 'none'"));
    assert!(crop.head.contains("cross-origin-resource-policy: same-origin"));
    for route in
        ["photos/0.png", "faceswarm.gallery", "../faceswarm.gallery", "crop/..%2Fphotos%2F0.png", "crop/2"]
    {
        assert!(matches!(server.ask(route, "").status, 400 | 404), "{route}");
    }
}

#[test]
fn bad_requests_are_refused_and_the_server_goes_on() {
    let folder = TestFolder::with_gallery(1);
    let server = Server::start(&folder, &[]);
    assert_eq!(server.ask("start", "{").status, 400);
    assert_eq!(server.ask("start", &" ".repeat(70_000)).status, 413);
    assert_eq!(server.ask("start", r#"{"memories": {"wings": true}, "restricted_rounds": 10}"#).status, 404);
    assert_eq!(server.ask("next", r#"{"search": 7}"#).status, 404);
    assert_eq!(server.ask("start", START).status, 200);
    assert_eq!(server.post("next", json!({"search": 1, "marked": [1, 1, -5]}))["shown"], json!([]));
    let port = server.host.rsplit(':').next().unwrap();
    folder.gallery(&["serve", "--port", port]).fails(1, "cannot listen on port");
}

#[test]
fn a_step_from_a_round_that_the_search_has_left_is_not_taken() {
    let folder = TestFolder::with_copies(90);
    let server = Server::start(&folder, &[]);
    server.ask("start", START);
    let round_after =
        |route, round| server.post(route, json!({"search": 1, "round": round}))["round"].clone();
    let steps = [("next", 1), ("next", 1), ("next", 2), ("undo", 3), ("undo", 3)];
    assert_eq!(steps.map(|(route, round)| round_after(route, round)), [2, 2, 3, 2, 2]);
}

#[test]
fn the_search_that_was_used_longest_ago_gives_way() {
    let folder = TestFolder::with_gallery(1);
    let server = Server::start(&folder, &[]);
    for _ in 0..9 {
        server.ask("start", START);
        server.get("search/1");
    }
    assert_eq!(
        [1, 2, 3, 9].map(|search| server.ask(&format!("search/{search}"), "").status),
        [200, 404, 200, 200]
    );
}

#[test]
fn a_running_server_follows_what_is_added_and_forgotten() {
    let folder = TestFolder::with_gallery(3);
    let server = Server::start(&folder, &[]);
    folder.gallery(&["forget", "--face", "1"]).succeeds();
    assert_eq!([server.ask("crop/1", "").status, server.ask("similar/1", "").status], [404; 2]);
    assert_eq!(server.get("similar/2")["similar"].as_array().unwrap().len(), 1);
    folder.gallery(&["forget", "photos"]).succeeds();
    assert_eq!(server.get("gallery")["faces"], 0);
    folder.gallery(&["add", "photos"]).succeeds();
    assert_eq!(server.get("gallery")["faces"], 3);
}

#[test]
fn a_gallery_of_format_1_can_be_searched_by_every_engine() {
    let folder = TestFolder::new();
    fs::write(folder.path("faceswarm.gallery"), include_bytes!("format-1.gallery")).unwrap();
    for flags in [&[][..], &["--engine", "picsom", "--classifier", "svm"], &["--engine", "random"]] {
        let server = Server::start(&folder, flags);
        let round = server.post("start", json!({"memories": {"first": true}, "restricted_rounds": 10}));
        assert_eq!(
            (round["shown"].as_array().unwrap().len(), &round["filter"]["state"]),
            (4, &json!("exhausted"))
        );
        assert_eq!(round["shown"][0].as_i64().unwrap() % 3, 1);
        assert_eq!(
            server.get("similar/1")["similar"][0],
            json!({"id": 4, "source": "/photos/3.png", "time": null})
        );
    }
}
