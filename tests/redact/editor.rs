//! A running `redact --edit`, with its page open in a laptop's window.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;

use crate::browser::Browser;
use crate::support::*;

const WINDOW: [f64; 2] = [1366.0, 657.0];

pub struct Editor {
    pub program: Running,
    pub browser: Browser,
    pub address: String,
}

impl Editor {
    #[track_caller]
    pub fn open(scratch: &Scratch, arguments: &str) -> Self {
        let mut command = scratch.run(&format!("redact {arguments} --edit"));
        std::fs::create_dir_all(scratch.path("tmp")).unwrap();
        let mut program = Running::start(command.env("TMPDIR", scratch.path("tmp")).stdout(Stdio::piped()));
        let address = BufReader::new(program.0.stdout.take().unwrap()).lines().next();
        let address = address.unwrap_or_else(|| panic!("{:?}", program.finish())).unwrap();
        let mut browser = Browser::open(&address);
        browser.resize(WINDOW);
        let mut editor = Self { program, browser, address };
        editor.settle();
        editor
    }

    /// Waits until the page has done all that it was told, or asks something.
    #[track_caller]
    pub fn settle(&mut self) {
        let is_idle =
            "document.body?.ariaBusy == 'false' || !!document.querySelector('dialog[open]:not(#working)')";
        wait_until("the page is idle", || self.browser.value(is_idle) == true);
        let messages = self
            .browser
            .boxes("#error, #beneath, dialog[open], dialog[open] button, #pointed *, header *, footer *");
        let is_inside = |[left, top, right, bottom]: &[f64; 4]| {
            *left >= 0.0 && *top >= 0.0 && *right <= WINDOW[0] && *bottom <= WINDOW[1]
        };
        assert!(messages.len() > 10 && messages.iter().all(is_inside), "{messages:?}");
    }

    #[track_caller]
    pub fn press(&mut self, keys: &[&str]) {
        self.browser.press(keys);
        self.settle();
    }

    /// Clicks at a pixel of the picture.
    #[track_caller]
    pub fn click(&mut self, at: [f32; 2]) {
        self.drag(at, at);
    }

    #[track_caller]
    pub fn drag(&mut self, from: [f32; 2], to: [f32; 2]) {
        let ([left, top, right, _], width) =
            (self.browser.boxes("#picture")[0], self.browser.value("picture.naturalWidth"));
        let scale = (right - left) / width.as_f64().unwrap();
        let [from, to] =
            [from, to].map(|[x, y]| [left + scale * f64::from(x + 0.5), top + scale * f64::from(y + 0.5)]);
        self.browser.drag(from, to);
        self.settle();
    }

    /// Gives what the page says of it.
    #[track_caller]
    pub fn export(&mut self) -> String {
        self.press(&["e"]);
        let said = self.browser.value("exported.innerText").as_str().unwrap().to_owned();
        assert!(said.starts_with("Exported"), "{}", self.browser.text());
        self.browser.press(&["Escape"]);
        wait_until("the report closes", || self.browser.value("exported.open") == false);
        self.settle();
        said
    }

    /// The red, green and blue on screen at a pixel of the picture.
    pub fn pixel(&mut self, [x, y]: [u32; 2]) -> [u8; 3] {
        let read = format!(
            "{{ const pen = new OffscreenCanvas(1, 1).getContext('2d'); pen.drawImage(picture, -{x}, -{y});
                [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)] }}"
        );
        serde_json::from_value(self.browser.value(&read)).unwrap()
    }

    /// The server's answer.
    pub fn ask(&mut self, route: &str) -> Value {
        self.browser.value(&format!("fetch({route:?}).then(answer => answer.json())"))
    }
}
