//! Plain pipes. A C program that is stopped loses the output that it has not flushed.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use super::ConsoleEvent;

/// Fewer bytes than a pipe holds, so that typing at a program that never reads cannot block.
const MOST_UNHEARD_BYTES: usize = 2048;

pub struct Console {
    keyboard: PipeWriter,
    typed: usize,
    shown: Receiver<ConsoleEvent>,
}

impl Console {
    /// With the program's standard input, output and error.
    pub fn open() -> io::Result<(Self, [Stdio; 3])> {
        let ((stdin, keyboard), (screen, stdout), (errors, stderr)) = (io::pipe()?, io::pipe()?, io::pipe()?);
        let (sender, shown) = mpsc::sync_channel(16);
        follow(screen, ConsoleEvent::Output, sender.clone());
        follow(errors, ConsoleEvent::Errors, sender);
        Ok((Self { keyboard, typed: 0, shown }, [stdin.into(), stdout.into(), stderr.into()]))
    }

    pub fn read(&mut self, wait: Duration) -> io::Result<ConsoleEvent> {
        Ok(match self.shown.recv_timeout(wait) {
            Ok(shown) => shown,
            Err(RecvTimeoutError::Timeout) => ConsoleEvent::Nothing,
            Err(RecvTimeoutError::Disconnected) => ConsoleEvent::Closed,
        })
    }

    pub fn type_line(&mut self, line: &str) {
        self.typed += line.len() + 1;
        if self.typed <= MOST_UNHEARD_BYTES {
            // A program that has gone needs no answer.
            let _ = self.keyboard.write_all(format!("{line}\n").as_bytes());
        }
    }

    /// A pipe gives nothing back, so every answer counts as read.
    pub fn take_back(&mut self) -> bool {
        false
    }

    pub fn signal_name(signal: i32) -> String {
        format!("status {signal:#x}")
    }
}

fn follow(mut pipe: PipeReader, wrap: fn(Vec<u8>) -> ConsoleEvent, sender: SyncSender<ConsoleEvent>) {
    thread::spawn(move || {
        let mut bytes = [0; 8192];
        while let Ok(count @ 1..) = pipe.read(&mut bytes)
            && sender.send(wrap(bytes[..count].to_vec())).is_ok()
        {}
    });
}
