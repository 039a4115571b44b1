//! The review page: a server on this machine, over one results folder.
//!
//! All that lasts is in the folder. A decision is saved there before its request is answered, and every request first
//! looks whether the folder has changed. The `publisher` then rewrites the reports and tables in the background.

mod decide;
mod export;
mod filter;
mod guard;
mod pages;
mod publisher;
mod query;
mod refusal;
mod routes;
mod runs;
mod state;
#[cfg(test)]
mod tests;
mod view;

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use self::state::{ServerState, locked, secret};
use crate::core::error::{Error, Result};
use crate::engine::sandbox::Unfinished;

pub struct Server {
    state: Arc<ServerState>,
    listener: TcpListener,
    changes: Receiver<Unfinished>,
}

impl Server {
    /// Port 0 takes any that is free.
    pub fn bind(out: &Path, port: u16) -> Result<Server> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| Error::Input(format!("cannot listen on port {port}: {error}; choose another --port")))?;
        let (sender, changes) = channel();
        let state = ServerState::new(out, listener.local_addr()?.port(), sender)?;
        Ok(Server { state: Arc::new(state), listener, changes })
    }

    pub fn address(&self) -> String {
        format!("http://{}:{}/{}/", Ipv4Addr::LOCALHOST, self.state.port, self.state.key)
    }

    /// An address that leads to the page once.
    pub fn address_for_one_use(&self) -> String {
        format!("http://{}:{}/{}/", Ipv4Addr::LOCALHOST, self.state.port, locked(&self.state.ticket).insert(secret()))
    }

    /// Serves until the process is ended. `warn` hears of files that were put aside or could not be written.
    pub fn run(self, warn: fn(&str)) -> Result<()> {
        let Server { state, listener, changes } = self;
        let router = routes::router(state.clone());
        std::thread::spawn(move || publisher::keep_up(&state, &changes, warn));
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await })?)
    }
}
