//! The `tortoise-hare` command line.

/// The `tortoise-hare` program.
pub fn tortoise_hare() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
