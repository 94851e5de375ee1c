//! Headless Chromium, driven through its DevTools pipe with real key and mouse events.

#![allow(dead_code, reason = "each test binary uses its own share")]

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::common::wait_until;

const PHONE_WIDTH: u16 = 360;

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    events: Vec<Value>,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub fn open(address: &str) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        // Chromium reads commands from descriptor 3 and answers on 4.
        let mut process = Command::new("sh")
            .args([
                "-c",
                r#"exec "$(command -v chromium || command -v chromium-browser)" "$@" 3<&0 4>&1 0<&- >&2"#,
                "sh",
            ])
            .args([
                "--headless",
                "--remote-debugging-pipe",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--no-first-run",
            ])
            .args([
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--window-size=1280,900",
            ])
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, replies, session: None, calls: 0, events: Vec::new(), _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached =
            browser.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Network.enable", "Runtime.enable", "Log.enable"] {
            browser.call(domain, json!({}));
        }
        browser.visit(address);
        browser
    }

    pub fn visit(&mut self, address: &str) {
        self.call("Page.navigate", json!({"url": address}));
    }

    /// Returns once the old page has gone.
    pub fn reload(&mut self) {
        self.value("window.isOld = true");
        self.call("Page.reload", json!({}));
        wait_until("the reload", || self.value("!window.isOld && document.readyState == 'complete'") == true);
    }

    /// The browser's own Back (−1) and Forward (1) buttons.
    pub fn go(&mut self, steps: i64) {
        let history = self.call("Page.getNavigationHistory", json!({}));
        let place = history["currentIndex"].as_i64().unwrap() + steps;
        self.call(
            "Page.navigateToHistoryEntry",
            json!({"entryId": history["entries"][place as usize]["id"]}),
        );
    }

    /// Makes the window as small as a small phone's.
    pub fn become_phone(&mut self) {
        let screen = json!({"width": PHONE_WIDTH, "height": 740, "deviceScaleFactor": 1, "mobile": true});
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    pub fn resize(&mut self, [width, height]: [f64; 2]) {
        let screen =
            json!({"width": width as u32, "height": height as u32, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    /// The left, top, right and bottom of each visible element that `selector` matches.
    pub fn boxes(&mut self, selector: &str) -> Vec<[f64; 4]> {
        let boxes = self.value(&format!(
            "[...document.querySelectorAll({selector:?})].map(each => each.getBoundingClientRect())
                .filter(box => box.width).map(box => [box.left, box.top, box.right, box.bottom])"
        ));
        serde_json::from_value(boxes).unwrap()
    }

    /// Asserts that nothing reaches past either side of a phone's screen.
    #[track_caller]
    pub fn assert_fits_phone(&mut self) {
        let boxes = self.boxes("body *");
        let outside: Vec<_> =
            boxes.iter().filter(|[left, _, right, _]| *left < 0.0 || *right > PHONE_WIDTH.into()).collect();
        assert!(boxes.len() > 5 && outside.is_empty(), "{outside:?}");
        let spills =
            "[...document.querySelectorAll('html, button')].some(it => it.scrollWidth > it.clientWidth)";
        assert_eq!(self.value(spills), false);
    }

    fn send(&mut self, method: &str, parameters: Value) -> std::io::Result<()> {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes())
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        const GONE: &str = "Chromium is not answering; is `chromium` on PATH?";
        self.send(method, parameters).expect(GONE);
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            bytes.pop().expect(GONE);
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == self.calls {
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    pub fn value(&mut self, expression: &str) -> Value {
        self.call(
            "Runtime.evaluate",
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true}),
        )["result"]["value"]
            .take()
    }

    /// What a user can read on the page.
    pub fn text(&mut self) -> String {
        self.value("document.body.innerText").as_str().unwrap_or("").into()
    }

    #[track_caller]
    pub fn wait_for(&mut self, words: &str) {
        wait_until(words, || {
            self.text().contains(words)
                && self.value("[...document.images].every(i => i.complete || i.loading == 'lazy')") == true
        });
    }

    /// The `data-id` of each element that `selector` matches.
    pub fn ids(&mut self, selector: &str) -> Vec<i64> {
        let ids = self
            .value(&format!("[...document.querySelectorAll({selector:?})].map(each => +each.dataset.id)"));
        serde_json::from_value(ids).unwrap()
    }

    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        let middle = self.middle(selector);
        self.click_at(&middle, 1);
    }

    /// The second click comes once the page shows `between`, as it does when the server is quick.
    #[track_caller]
    pub fn double_click(&mut self, selector: &str, between: &str) {
        let middle = self.middle(selector);
        self.click_at(&middle, 1);
        self.wait_for(between);
        self.click_at(&middle, 2);
    }

    #[track_caller]
    fn middle(&mut self, selector: &str) -> Value {
        let middle = self.value(&format!(
            "{{ const it = document.querySelector({selector:?}); it.scrollIntoView({{block: 'center'}});
                const box = it.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        assert!(middle.is_array(), "the page has no {selector}");
        middle
    }

    fn click_at(&mut self, middle: &Value, count: u8) {
        for kind in ["mousePressed", "mouseReleased"] {
            let event =
                json!({"type": kind, "x": middle[0], "y": middle[1], "button": "left", "clickCount": count});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Between two points of the window.
    pub fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        for (kind, [x, y]) in [("mousePressed", from), ("mouseMoved", to), ("mouseReleased", to)] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}),
            );
        }
    }

    /// Clicks `selector`, and picks `file` in the dialogue that must open.
    #[track_caller]
    pub fn choose_file(&mut self, selector: &str, file: &Path) {
        self.call("Page.enable", json!({}));
        self.call("Page.setInterceptFileChooserDialog", json!({"enabled": true}));
        self.click(selector);
        let mut input = None;
        wait_until("the file dialogue", || {
            // Events are read along with an answer.
            self.value("0");
            let opened =
                self.events.extract_if(.., |event| event["method"] == "Page.fileChooserOpened").next();
            input = opened.map(|event| event["params"]["backendNodeId"].clone());
            input.is_some()
        });
        self.call("DOM.setFileInputFiles", json!({"files": [file], "backendNodeId": input}));
    }

    /// Drags `files` in from outside the browser, and lets go.
    pub fn drop_files(&mut self, files: &[PathBuf]) {
        let data = json!({"items": [], "files": files, "dragOperationsMask": 1});
        for kind in ["dragEnter", "dragOver", "drop"] {
            self.call("Input.dispatchDragEvent", json!({"type": kind, "x": 100, "y": 100, "data": data}));
        }
    }

    /// Into whatever has the focus.
    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    pub fn press(&mut self, keys: &[&str]) {
        for key in keys {
            self.hold(key, true);
            self.hold(key, false);
        }
    }

    pub fn hold(&mut self, key: &str, is_down: bool) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "Escape" => (27, ""),
            "End" => (35, ""),
            "Home" => (36, ""),
            "ArrowLeft" => (37, ""),
            "ArrowRight" => (39, ""),
            "ArrowDown" => (40, ""),
            "Delete" => (46, ""),
            letter => (letter.as_bytes()[0].to_ascii_uppercase(), letter),
        };
        let kind = if is_down { "keyDown" } else { "keyUp" };
        self.call(
            "Input.dispatchKeyEvent",
            json!({"type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text}),
        );
    }

    /// Asserts that the page raised no error and asked for nothing outside `address`.
    #[track_caller]
    pub fn assert_quiet(&self, address: &str) {
        let named = |method: &'static str| self.events.iter().filter(move |event| event["method"] == method);
        let urls: Vec<_> = named("Network.requestWillBeSent")
            .map(|event| event["params"]["request"]["url"].as_str().unwrap())
            .collect();
        assert!(
            urls.len() > 3 && urls.iter().all(|url| url.starts_with(address) || url.starts_with("data:")),
            "{urls:?}"
        );
        let errors = named("Log.entryAdded").filter(|event| event["params"]["entry"]["level"] == "error");
        assert_eq!(errors.chain(named("Runtime.exceptionThrown")).next(), None);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        if self.send("Browser.close", json!({})).is_err() {
            let _ = self.process.kill();
        }
        let _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        let _ = self.process.wait();
    }
}
