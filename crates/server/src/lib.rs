//! The server of the gallery's page and of the editor's: on loopback, under a token that changes with each run.
//!
//! It knows nothing of faces. It is a part of the `faceswarm` program, with no stable interface.

mod guard;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use axum::extract::DefaultBodyLimit;
use axum::http::header;
use axum::response::Redirect;
use axum::routing::{MethodRouter, get};
use axum::{Router, middleware};

use self::guard::{BASE_STYLE, Gate, guard};

/// For JSON. A route that takes more reads its own body.
const MAX_BODY_BYTES: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on port {port}")]
pub struct CannotListen {
    port: u16,
    source: io::Error,
}

pub struct Server {
    listener: TcpListener,
    gate: Gate,
    pub address: String,
}

impl Server {
    /// Port 0 takes a free one. `name` is what a wrong address is said not to open.
    pub fn bind(port: u16, name: &'static str) -> Result<Self> {
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|source| CannotListen { port, source })?;
        listener.set_nonblocking(true)?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| anyhow!("the system gave no random token: {error}"))?;
        let token = format!("{:032x}", u128::from_le_bytes(secret));
        Ok(Self {
            address: format!("http://{}/{token}/", listener.local_addr()?),
            listener,
            gate: Gate { token, name },
        })
    }

    /// Serves `routes`, `files` by their names, and `base.css`, until the process ends. A handler that blocks
    /// holds up the others.
    pub fn serve(self, routes: Router, files: &[(&str, &'static str)]) -> Result<()> {
        let (root, home) = (format!("/{}", self.gate.token), format!("/{}/", self.gate.token));
        let add =
            |routes: Router, &(name, text): &(&str, _)| routes.route(&format!("/{name}"), file(name, text));
        let routes = Router::new()
            .route(&root, get(Redirect::temporary(&home)))
            .nest(&home, files.iter().chain([&("base.css", BASE_STYLE)]).fold(routes, add))
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(middleware::from_fn_with_state(Arc::new(self.gate), guard));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes).await
        })?)
    }
}

/// The one with no name is the page.
fn file(name: &str, text: &'static str) -> MethodRouter {
    let kind = match name.rsplit_once('.') {
        Some((_, "js")) => "text/javascript; charset=utf-8",
        Some((_, "css")) => "text/css; charset=utf-8",
        _ => "text/html; charset=utf-8",
    };
    get(async move || ([(header::CONTENT_TYPE, kind)], text))
}
