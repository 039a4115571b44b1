//! `racecheck review`

use std::path::PathBuf;

use super::grade::ClassOptions;
use super::{ExitReason, complain, print, regrade};
use crate::core::error::Result;
use crate::course::{Additions, Server, StoredClass};

const EXAMPLES: &str = "\
Examples:
  racecheck review results
  racecheck review results --port 8421 --no-open    On another machine, after ssh -L 8421:127.0.0.1:8421

The first line printed is the page's address. It holds a key, so keep it to yourself.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct ReviewArguments {
    /// The results of `racecheck grade`
    #[arg(value_name = "DIR")]
    out: PathBuf,
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address, and start no browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(ReviewArguments { out, port, no_open }: &ReviewArguments) -> Result<ExitReason> {
    let kept = StoredClass::open(out)?;
    if kept.is_recovered {
        let settings = kept.settings().clone();
        complain("note", "these results are from an earlier version, so they are checked again first");
        let summary = regrade::again(kept, settings, &Additions::default(), &ClassOptions::default(), out)?;
        summary.changes().for_each(|change| complain("changed", &change));
        summary.warnings().for_each(|warning| complain("warning", &warning));
    }
    let server = Server::bind(out, port.unwrap_or(0))?;
    let address = server.address();
    print(&format!("{address}\nEach decision is saved at once. Stop with Ctrl-C.\n"))?;
    if !no_open && open::that_detached(server.address_for_one_use()).is_err() {
        complain("note", "no browser could be started; open the address yourself");
    }
    server.run(|warning| complain("warning", &warning.replace('\n', " "))).map(|()| ExitReason::Success)
}
