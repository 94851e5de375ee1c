//! A running `gallery serve`, and plain HTTP requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::folder::TestFolder;

pub struct Server {
    pub process: Child,
    pub host: String,
    pub token: String,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Server {
    pub fn start(folder: &TestFolder, flags: &[&str]) -> Self {
        let mut process = folder
            .gallery(&["serve"])
            .args(flags)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut address = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut address).unwrap();
        let mut parts = address.split('/').skip(2).map(String::from);
        Self {
            process,
            host: parts.next().expect("the server prints its address"),
            token: parts.next().unwrap(),
        }
    }

    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.host, self.token)
    }

    /// A POST if there is a body.
    pub fn request(&self, host: &str, path: &str, body: &str) -> Reply {
        let method = if body.is_empty() { "GET" } else { "POST" };
        let headers = format!(
            "Host: {host}\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {}",
            body.len()
        );
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(format!("{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut bytes = Vec::new();
        // A server that refuses a body may reset the connection after its answer.
        let _ = stream.read_to_end(&mut bytes);
        let body = bytes.split_off(bytes.windows(4).position(|end| end == b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap();
        Reply { status: head[9..12].parse().unwrap(), head, body }
    }

    pub fn ask(&self, route: &str, body: &str) -> Reply {
        self.request(&self.host, &format!("/{}/{route}", self.token), body)
    }

    #[track_caller]
    pub fn get(&self, route: &str) -> Value {
        self.ask(route, "").json()
    }

    #[track_caller]
    pub fn post(&self, route: &str, body: Value) -> Value {
        self.ask(route, &body.to_string()).json()
    }
}

impl Reply {
    #[track_caller]
    fn json(self) -> Value {
        assert_eq!(self.status, 200, "{}", String::from_utf8_lossy(&self.body));
        serde_json::from_slice(&self.body).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
