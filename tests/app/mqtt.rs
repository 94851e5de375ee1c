//! `run --mqtt`, against a mosquitto of its own on loopback.

use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::names::{portrait_of, write_scenes};
use crate::servers::*;
use crate::support::*;

const PASSWORD: &str = "s3cret/#@x";

/// It lets in only `ann`, and remembers nothing through a restart.
struct Broker<'a> {
    scratch: &'a Scratch,
    port: u16,
}

impl<'a> Broker<'a> {
    fn new(scratch: &'a Scratch) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let settings = format!("listener {port} 127.0.0.1\npassword_file passwords\nuser $(id -un)");
        scratch
            .shell(&format!("mosquitto_passwd -c -b passwords ann '{PASSWORD}'; echo \"{settings}\" > conf"))
            .succeeds();
        Self { scratch, port }
    }

    fn start(&self) -> Running {
        let process = Running::start(
            &mut self.scratch.shell("PATH=$PATH:/usr/sbin exec mosquitto -c conf 2>/dev/null"),
        );
        wait_until("the broker listens", || TcpStream::connect(("127.0.0.1", self.port)).is_ok());
        process
    }

    /// Writes each message to `heard`, after its topic. It has subscribed by the time that this returns.
    fn listen(&self) -> Running {
        let login = format!("-h 127.0.0.1 -p {} -u ann -P '{PASSWORD}'", self.port);
        self.scratch.shell(&format!("rm -f heard; mosquitto_pub {login} -r -t ready -m yes")).succeeds();
        let process =
            Running::start(&mut self.scratch.shell(&format!("exec mosquitto_sub {login} -v -t '#' > heard")));
        self.wait_for("ready", "yes");
        process
    }

    fn heard(&self, topic: &str) -> Vec<String> {
        let all = self.scratch.read("heard");
        all.lines().filter_map(|line| Some(line.strip_prefix(topic)?.strip_prefix(' ')?.into())).collect()
    }

    #[track_caller]
    fn wait_for(&self, topic: &str, payload: &str) {
        wait_until(&format!("{topic} is {payload}"), || {
            self.heard(topic).last().is_some_and(|last| last == payload)
        });
    }

    fn address(&self, password: &str) -> String {
        format!("mqtt://ann{password}@127.0.0.1:{}", self.port)
    }
}

#[test]
fn the_events_and_who_is_there_are_published_where_the_discovery_says() {
    let scratch = Scratch::new();
    let broker = Broker::new(&scratch);
    let _processes = [broker.start(), broker.listen()];
    scratch.save("known/A+n#n/a.png", &portrait_of(0));
    write_scenes(&scratch, "clip.y4m", &[(Some(0), 10)]);
    let address = broker.address(&format!(":{PASSWORD}"));
    let run =
        format!("run clip.y4m --headless --known known --log log --events events --mqtt {address}/home/door");
    let said = scratch.run(&run).succeeds().stderr;
    broker.wait_for("home/door/availability", "offline");
    assert!(!(said + &scratch.read("log") + &scratch.read("heard")).contains("s3cret"));

    let heard = |entity: &str, key: &str| {
        let config = &records(&broker.heard(&format!("homeassistant/{entity}/config"))[0])[0];
        broker.heard(config[key].as_str().unwrap())
    };
    assert_eq!(heard("event/home-door/event", "state_topic"), Vec::from_iter(scratch.read("events").lines()));
    assert_eq!(heard("event/home-door/event", "availability_topic"), ["online", "offline"]);
    assert_eq!(heard("binary_sensor/home-door/occupancy", "state_topic"), ["OFF", "ON", "OFF"]);
    let visitors: Value = heard("sensor/home-door/visitors", "json_attributes_topic")[1].parse().unwrap();
    assert_eq!(visitors, json!({"count": 1, "names": ["A+n#n"], "unnamed": 0}));
}

#[test]
fn a_broker_that_restarts_is_told_everything_again_and_a_lost_camera_or_a_kill_is_offline() {
    let scratch = Scratch::new();
    let broker = Broker::new(&scratch);
    scratch.save("face.jpg", &portrait());
    let (face, marker) = (std::fs::read(scratch.path("face.jpg")).unwrap(), scratch.path("unplugged"));
    let camera = serve(move |_, mut client| match marker.exists() {
        true => answer_http(&mut client, "503 Service Unavailable"),
        false => send_mjpeg(&mut client, &face, 30),
    });
    let mut command =
        scratch.run(&format!("run http://{camera} --headless --log log --mqtt {}", broker.address("")));
    let program = Running::start(command.env("FACESWARM_MQTT_PASSWORD", PASSWORD).env_remove("http_proxy"));
    wait_until("it tracks with no broker", || scratch.read("log").contains("\"id\":1"));
    assert!(scratch.read("log").contains("\"live\":true"));
    let mut processes = Vec::new();
    for _ in 0..2 {
        processes.clear();
        processes.extend([broker.start(), broker.listen()]);
        broker.wait_for("faceswarm/occupancy", "ON");
        assert_eq!(broker.heard("homeassistant/event/faceswarm/event/config").len(), 1);
    }
    scratch.write("unplugged", "");
    broker.wait_for("faceswarm/availability", "offline");
    std::fs::remove_file(scratch.path("unplugged")).unwrap();
    broker.wait_for("faceswarm/availability", "online");
    drop(program);
    broker.wait_for("faceswarm/availability", "offline");
}

#[test]
fn what_cannot_be_delivered_is_said_and_the_password_is_not() {
    let scratch = Scratch::new();
    let broker = Broker::new(&scratch);
    let _process = broker.start();
    write_scenes(&scratch, "clip.y4m", &[(Some(0), 10)]);
    let run = |address: &str| {
        scratch.run(&format!("run clip.y4m --headless --events events --overwrite --mqtt {address}"))
    };
    let said = run(&broker.address(":guess")).fails(1, "refuses this user or password").stderr;
    assert!(said.ends_with(": 4\n") && !said.contains("guess"), "{said}");
    assert_eq!(records(&scratch.read("events")).len(), 4);
    for (address, words) in [
        ("mqtts://ann:guess@127.0.0.1", "only plain mqtt://"),
        ("mqtt://ann:guess@127.0.0.1:0", "the port"),
        ("mqtt://ann:guess@127.0.0.1/a/#", "the topic"),
    ] {
        assert!(!run(address).fails(2, words).stderr.contains("guess"));
    }
}
