//! Limits and confinement for child processes.

/// Called first thing in `racecheck`, before its arguments are parsed.
pub fn init() {}

/// `Err` says what is missing of file and network confinement on this machine.
pub fn confines_files_and_network() -> Result<(), String> {
    Err("no confinement is built in".into())
}
