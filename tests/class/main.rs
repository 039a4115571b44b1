//! `racecheck grade`, from a download to an upload.

#[cfg(unix)]
#[path = "../common/browser.rs"]
mod browser;
#[path = "../common/mod.rs"]
mod common;

mod course;
mod gradebooks;
mod overrides;
#[cfg(unix)]
mod page;
mod results;
mod sample;
