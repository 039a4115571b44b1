//! `--verbose`: prints this crate's `tracing` events to standard error.

use std::io::{self, Write};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::render::{log_line, printable};

/// Events have no times, so that the logs of two runs can be compared.
pub fn start() {
    let lines = tracing_subscriber::fmt::layer().without_time().with_writer(EventLine::default);
    let own_events = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::DEBUG);
    tracing_subscriber::registry().with(lines).with(own_events).init();
}

/// Collects the text of one event, and prints it when dropped.
#[derive(Default)]
struct EventLine(Vec<u8>);

impl Write for EventLine {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for EventLine {
    fn drop(&mut self) {
        // A log that nobody reads any more must not stop the grading.
        let _ = io::stderr().write_all(as_one_line(&String::from_utf8_lossy(&self.0)).as_bytes());
    }
}

/// An event may quote a student's file names and output. These must not steer the terminal, give commands to a CI
/// runner, or start a line that passes for one of ours.
fn as_one_line(event: &str) -> String {
    log_line(&printable(event.strip_suffix('\n').unwrap_or(event)).replace('\n', "\\n")) + "\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_event_is_one_line_of_plain_text() {
        let line = super::as_one_line("DEBUG \u{1b}[2J\r\n::error::a ##[error]b \u{202e}\n");
        assert_eq!(line, "DEBUG \\u{1b}[2J\\r\\n::error::a ##\\[error]b \\u{202e}\n");
    }
}
