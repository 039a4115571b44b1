//! Plain pipes. A C program that is stopped loses the output that it has not flushed.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use super::Shown;

/// Fewer bytes than a pipe holds, so that typing at a program that never reads cannot block.
const MOST_UNHEARD_BYTES: usize = 2048;

pub struct Console {
    keyboard: PipeWriter,
    typed: usize,
    shown: Receiver<Shown>,
}

impl Console {
    /// With the program's standard input, output and error.
    pub fn open() -> io::Result<(Self, [Stdio; 3])> {
        let ((stdin, keyboard), (screen, stdout), (errors, stderr)) = (io::pipe()?, io::pipe()?, io::pipe()?);
        let (sender, shown) = mpsc::sync_channel(16);
        follow(screen, Shown::Output, sender.clone());
        follow(errors, Shown::Errors, sender);
        Ok((Self { keyboard, typed: 0, shown }, [stdin.into(), stdout.into(), stderr.into()]))
    }

    pub fn read(&mut self, wait: Duration) -> io::Result<Shown> {
        Ok(match self.shown.recv_timeout(wait) {
            Ok(shown) => shown,
            Err(RecvTimeoutError::Timeout) => Shown::Nothing,
            Err(RecvTimeoutError::Disconnected) => Shown::Closed,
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

fn follow(mut pipe: PipeReader, wrap: fn(Vec<u8>) -> Shown, sender: SyncSender<Shown>) {
    thread::spawn(move || {
        let mut bytes = [0; 8192];
        while let Ok(count @ 1..) = pipe.read(&mut bytes)
            && sender.send(wrap(bytes[..count].to_vec())).is_ok()
        {}
    });
}
