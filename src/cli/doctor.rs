//! `racecheck doctor`

use super::Exit;
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_arguments: &Arguments) -> Result<Exit> {
    Err(Error::Machine("this command is not built yet".into()))
}
