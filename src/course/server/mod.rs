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
mod routes;
mod runs;
mod view;

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;
use indexmap::IndexSet;

use self::view::{CachedView, ClassView};
use super::output::store::Store;
use crate::core::error::{Error, Result};
use crate::engine::sandbox::Unfinished;

pub struct Server {
    state: Arc<ServerState>,
    listener: TcpListener,
    changes: Receiver<Unfinished>,
}

/// What the requests and the publisher share.
struct ServerState {
    out: PathBuf,
    port: u16,
    /// The first part of every path. Unlike a cookie, it is not sent to this machine's other ports.
    key: String,
    loaded: Mutex<CachedView>,
    /// Held from reading the decisions to saving them.
    deciding: Mutex<()>,
    changes: Sender<Unfinished>,
    notices: Mutex<Notices>,
}

/// The publisher's errors and warnings, which the pages show.
#[derive(Clone, Default)]
struct Notices {
    /// Why the folder's files are out of date.
    trouble: Option<String>,
    warnings: IndexSet<String>,
}

/// Why a request was not carried out.
struct Refusal(StatusCode, String);

type Answer<T> = std::result::Result<T, Refusal>;

impl Server {
    /// Port 0 takes any that is free.
    pub fn bind(out: &Path, port: u16) -> Result<Server> {
        let loaded = Mutex::new(CachedView::read(out)?);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| Error::Input(format!("cannot listen on port {port}: {error}; choose another --port")))?;
        let (sender, changes) = channel();
        let state = ServerState {
            out: out.to_owned(),
            port: listener.local_addr()?.port(),
            key: format!("{:032x}", rand::random::<u128>()),
            loaded,
            deciding: Mutex::default(),
            changes: sender,
            notices: Mutex::default(),
        };
        Ok(Server { state: Arc::new(state), listener, changes })
    }

    pub fn address(&self) -> String {
        format!("http://{}:{}/{}/", Ipv4Addr::LOCALHOST, self.state.port, self.state.key)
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

impl ServerState {
    /// The class as the folder has it now.
    fn view(&self) -> Result<Arc<ClassView>> {
        let mut loaded = locked(&self.loaded);
        if loaded.refresh(&self.out)? {
            self.changes.send(Unfinished::begin()).ok();
        }
        Ok(loaded.view.clone())
    }

    fn store(&self) -> Store {
        Store::new(&self.out)
    }
}

/// One request's panic leaves nothing half done, so it need not stop the others.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Refusal {
    fn unfit(why: impl Into<String>) -> Refusal {
        Refusal(StatusCode::UNPROCESSABLE_ENTITY, why.into())
    }

    fn missing(what: &str) -> Refusal {
        Refusal(StatusCode::NOT_FOUND, format!("there is no such {what}"))
    }

    /// The page that asked was out of date.
    fn overtaken(what: &str) -> Refusal {
        Refusal(StatusCode::CONFLICT, format!("{what} since this page was loaded, so nothing was saved; reload it"))
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        match error {
            Error::Input(why) => Refusal::unfit(why),
            Error::Machine(why) => Refusal(StatusCode::INTERNAL_SERVER_ERROR, why),
        }
    }
}
