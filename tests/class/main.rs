//! `racecheck grade`, from a download to an upload.

#[cfg(unix)]
#[path = "../common/browser.rs"]
mod browser;
#[path = "../common/mod.rs"]
mod common;
#[cfg(unix)]
#[path = "../common/firefox.rs"]
mod firefox;
#[path = "../common/served.rs"]
mod served;

mod course;
mod decisions;
mod gradebooks;
#[cfg(unix)]
mod keyboard;
mod ledger;
mod meanings;
mod overrides;
mod owners;
#[cfg(unix)]
mod page;
mod platforms;
mod reruns;
mod results;
mod review;
mod sample;
mod tabs;
