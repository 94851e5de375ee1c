use serde_json::{Value, json};

use crate::folder::TestFolder;
use crate::server::Server;

#[track_caller]
fn assert_has(answer: &Value, fields: &str) {
    assert!(fields.split(' ').all(|field| answer.get(field).is_some()), "{answer} lacks one of: {fields}");
}

#[test]
fn a_stored_gallery_is_served_whole_on_every_route() {
    let folder = TestFolder::new();
    std::fs::write(folder.path("faceswarm.gallery"), include_bytes!("stored/faces.gallery")).unwrap();
    let server = Server::start(&folder, &[]);
    assert_eq!(server.request(&server.host, &format!("/{}", server.token), "").status, 307);
    for (route, kind) in [("", "text/html"), ("page.css", "text/css"), ("page.js", "text/javascript")] {
        let reply = server.ask(route, "");
        assert!(reply.status == 200 && reply.head.contains(kind), "{route}");
    }

    let overview = server.get("gallery");
    assert_has(&overview, "path");
    assert_eq!(overview["faces"], 3);
    assert_eq!(overview["classes"], json!(["eyeglasses", "moustache", "beard", "hat"]));

    let first = server.post("start", json!({"memories": {}, "restricted_rounds": 10}));
    let shown = first["shown"].as_array().unwrap();
    assert_eq!(shown.len(), 3);
    let next = server.post("next", json!({"search": first["search"], "marked": [shown[0]]}));
    let undone = server.post("undo", json!({"search": first["search"]}));
    for round in [&first, &next, &undone] {
        assert_has(round, "search round shown marked passed faces filter");
        assert_has(&round["filter"], "state");
    }
    assert_eq!((&undone["round"], &undone["shown"]), (&first["round"], &first["shown"]));
    assert_eq!((&first["round"], &next["round"]), (&json!(1), &json!(2)));

    for face in shown {
        let found = server.get(&format!("similar/{face}"));
        assert_has(&found["face"], "id source time");
        assert_eq!(found["similar"].as_array().unwrap().len(), 2);
        assert_eq!(
            image::load_from_memory(&server.ask(&format!("crop/{face}"), "").body).unwrap().width(),
            160
        );
    }
}
