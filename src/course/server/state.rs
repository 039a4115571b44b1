//! What the requests and the publisher share.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indexmap::IndexSet;

use super::view::{CachedView, ClassView};
use crate::core::error::Result;
use crate::course::folder::store::Store;
use crate::engine::sandbox::Unfinished;

const LONGEST_WAIT: Duration = Duration::from_secs(15);

pub struct ServerState {
    pub out: PathBuf,
    pub port: u16,
    /// The first part of every path. Unlike a cookie, it is not sent to this machine's other ports.
    pub key: String,
    /// Leads to the key once. A browser's arguments can be read by every user of the machine, so it is given this.
    pub ticket: Mutex<Option<String>>,
    pub loaded: Mutex<CachedView>,
    changes: Sender<Unfinished>,
    pub notices: Mutex<Notices>,
}

/// The publisher's errors and warnings, which the pages show.
#[derive(Clone, Default)]
pub struct Notices {
    /// Why the folder's files are out of date.
    pub trouble: Option<String>,
    pub warnings: IndexSet<String>,
}

impl ServerState {
    pub fn new(out: &Path, port: u16, changes: Sender<Unfinished>) -> Result<ServerState> {
        let (loaded, notices, ticket) = (Mutex::new(CachedView::read(out)?), Mutex::default(), Mutex::default());
        Ok(ServerState { out: out.to_owned(), port, key: secret(), ticket, loaded, changes, notices })
    }

    /// The class as the folder has it now.
    pub fn view(&self) -> Result<Arc<ClassView>> {
        let mut loaded = locked(&self.loaded);
        if loaded.refresh(&self.out)? {
            self.publish();
        }
        Ok(loaded.view.clone())
    }

    /// The class once the publisher has graded again those whom an answer bears on, unless that is slow or fails.
    pub fn settled_view(&self) -> Result<Arc<ClassView>> {
        let start = Instant::now();
        loop {
            let view = self.view()?;
            if view.behind() == 0 || start.elapsed() > LONGEST_WAIT || locked(&self.notices).trouble.is_some() {
                return Ok(view);
            }
            std::thread::sleep(LONGEST_WAIT / 200);
        }
    }

    /// Asks the publisher to bring the folder's files up to date.
    pub fn publish(&self) {
        self.changes.send(Unfinished::begin()).ok();
    }

    pub fn store(&self) -> Store {
        Store::new(&self.out)
    }
}

pub fn secret() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// One request's panic leaves nothing half done, so it need not stop the others.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
