//! Pseudo-terminals, on which C and Python write each line at once, so that a stopped program keeps its output.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, FdFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, LocalModes, OptionalActions, OutputModes, QueueSelector, Winsize};

use super::ConsoleEvent;

/// Wide enough that a program which fits its track to the window draws all of it.
const WINDOW: Winsize = Winsize { ws_row: 50, ws_col: 1000, ws_xpixel: 0, ws_ypixel: 0 };

pub struct Console {
    keyboard: File,
    /// The program's end of the keyboard, where unread answers wait.
    unread: OwnedFd,
    /// Standard output and standard error, until they close.
    screens: [Option<File>; 2],
}

impl Console {
    /// With the program's standard input, output and error.
    pub fn open() -> io::Result<(Self, [Stdio; 3])> {
        let ((keyboard, stdin), (screen, stdout), (errors, stderr)) = (channel(true)?, channel(false)?, pipe(false)?);
        let console = Self { keyboard, unread: stdin.try_clone()?, screens: [Some(screen), Some(errors)] };
        rustix::io::ioctl_fionbio(&console.keyboard, true)?;
        Ok((console, [stdin, stdout, stderr].map(Stdio::from)))
    }

    pub fn read(&mut self, wait: Duration) -> io::Result<ConsoleEvent> {
        loop {
            let open = self.screens.iter().enumerate().filter_map(|(at, screen)| Some((at, screen.as_ref()?)));
            let (streams, mut waits): (Vec<_>, Vec<_>) =
                open.map(|(at, screen)| (at, PollFd::new(screen, PollFlags::IN))).unzip();
            if streams.is_empty() {
                return Ok(ConsoleEvent::Closed);
            }
            match poll(&mut waits, Timespec::try_from(wait).ok().as_ref()) {
                Err(Errno::INTR) => continue,
                result => result?,
            };
            let Some(ready) = waits.iter().position(|wait| !wait.revents().is_empty()) else {
                return Ok(ConsoleEvent::Nothing);
            };
            let (stream, mut bytes) = (streams[ready], vec![0; 8192]);
            // A terminal reports its end as an error.
            match self.screens[stream].as_ref().and_then(|mut screen| screen.read(&mut bytes).ok()) {
                None | Some(0) => self.screens[stream] = None,
                Some(count) => {
                    bytes.truncate(count);
                    return Ok(if stream == 0 { ConsoleEvent::Output(bytes) } else { ConsoleEvent::Errors(bytes) });
                }
            }
        }
    }

    pub fn type_line(&mut self, line: &str) {
        // A program that has gone, or reads nothing, needs no answer.
        let _ = self.keyboard.write_all(format!("{line}\n").as_bytes());
    }

    /// Withdraws what was typed. Returns false if the program has read it.
    pub fn take_back(&mut self) -> bool {
        let mut waits = [PollFd::new(&self.unread, PollFlags::IN)];
        let unread = poll(&mut waits, Some(&Timespec::default())).is_ok_and(|ready| ready > 0);
        if unread {
            let _ = termios::tcflush(&self.unread, QueueSelector::IFlush);
        }
        unread
    }

    pub fn signal_name(signal: i32) -> String {
        match signal {
            libc::SIGSEGV | libc::SIGBUS => "a segmentation fault".into(),
            libc::SIGABRT => "aborted".into(),
            libc::SIGFPE => "an arithmetic error".into(),
            _ => format!("signal {signal}"),
        }
    }
}

/// Our end and the program's, of a terminal or, where the system has none, a pipe.
fn channel(for_input: bool) -> io::Result<(File, OwnedFd)> {
    terminal().or_else(|_| pipe(for_input))
}

fn pipe(for_input: bool) -> io::Result<(File, OwnedFd)> {
    let (reader, writer) = io::pipe().map(|(reader, writer)| (OwnedFd::from(reader), OwnedFd::from(writer)))?;
    Ok(if for_input { (writer.into(), reader) } else { (reader.into(), writer) })
}

fn terminal() -> io::Result<(File, OwnedFd)> {
    let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&ours, FdFlags::CLOEXEC)?;
    pty::grantpt(&ours)?;
    pty::unlockpt(&ours)?;
    let name = pty::ptsname(&ours, Vec::new())?;
    let theirs = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?;
    let mut modes = termios::tcgetattr(&theirs)?;
    modes.output_modes -= OutputModes::OPOST;
    modes.local_modes -= LocalModes::ECHO;
    termios::tcsetattr(&theirs, OptionalActions::Now, &modes)?;
    termios::tcsetwinsize(&theirs, WINDOW)?;
    Ok((ours.into(), theirs))
}
