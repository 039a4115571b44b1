//! `racecheck completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::{ExitReason, Racecheck, print};
use crate::core::error::Result;

const EXAMPLES: &str = "\
Examples:
  racecheck completions bash > ~/.local/share/bash-completion/completions/racecheck
  racecheck completions zsh > ~/.zfunc/_racecheck
  racecheck completions fish > ~/.config/fish/completions/racecheck.fish
  racecheck completions powershell | Out-String | Invoke-Expression";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CompletionsArguments {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(arguments: &CompletionsArguments) -> Result<ExitReason> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Racecheck::command(), "racecheck", &mut script);
    print(&String::from_utf8_lossy(&script))?;
    Ok(ExitReason::Success)
}
