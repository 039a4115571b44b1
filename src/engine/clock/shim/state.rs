//! How far a run's clock is from the kernel's, and when it may jump.

use core::ffi::{c_char, c_int};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicI64, AtomicPtr, AtomicU32};

use crate::{Opaque, SECOND};

/// After a week, sleeps are real: a program that sleeps for ever then rests, and its clock cannot overflow.
const MOST_SKIPPED: i64 = 7 * 24 * 3600 * SECOND;
/// A program that looks at the clock this often without a sleep is waiting on it. Each further look is a stride.
const LOOKS_OF_A_WAIT: u32 = 1000;
const STRIDE: i64 = SECOND / 1000;

/// In nanoseconds. All processes of a run map it, so that `system("sleep 1")` moves the caller's clock too.
#[repr(C)]
struct Shared {
    /// Added to the date.
    offset: AtomicI64,
    skipped: AtomicI64,
}

static SHARED: AtomicPtr<Shared> = AtomicPtr::new(null_mut());
static ALONE: AtomicBool = AtomicBool::new(true);
static LOOKS: AtomicU32 = AtomicU32::new(0);
/// The part of the skipped time in which this process would have been busy.
static SPUN: AtomicI64 = AtomicI64::new(0);

unsafe extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
    // A beginner's program may have an `open` or a `close` of its own.
    #[link_name = "__open"]
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn mmap(at: Opaque, length: usize, protection: c_int, flags: c_int, file: c_int, offset: i64) -> Opaque;
    #[link_name = "__close"]
    fn close(file: c_int) -> c_int;
}

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOADING: extern "C" fn() = map;

/// If it fails, the program has the kernel's clock and real sleeps.
extern "C" fn map() {
    const OPEN_TO_WRITE: c_int = 2;
    const READ_AND_WRITE: c_int = 3;
    const MAP_SHARED: c_int = 1;
    // SAFETY: the strings end in a zero, and each result is checked before it is used.
    unsafe {
        let path = getenv(c"RACECHECK_CLOCK_FILE".as_ptr());
        let file = if path.is_null() { -1 } else { open(path, OPEN_TO_WRITE) };
        if file >= 0 {
            let mapped = mmap(null_mut(), size_of::<Shared>(), READ_AND_WRITE, MAP_SHARED, file, 0);
            close(file);
            if mapped as isize != -1 {
                SHARED.store(mapped.cast(), Relaxed);
            }
        }
    }
}

fn shared() -> Option<&'static Shared> {
    // SAFETY: it is never unmapped.
    unsafe { SHARED.load(Relaxed).as_ref() }
}

/// Threads and forks may rely on their sleeps to take turns, so from now on those are real.
pub fn has_company() {
    ALONE.store(false, Relaxed);
}

/// How far the program's `clock` is ahead of the kernel's.
pub fn lead(clock: c_int) -> i64 {
    shared().map_or(0, |Shared { offset, skipped }| match clock {
        // CLOCK_REALTIME, and its COARSE, ALARM and TAI forms
        0 | 5 | 8 | 11 => offset.load(Relaxed) + skipped.load(Relaxed),
        // The CPU time of a process or a thread
        2 | 3 | ..0 => SPUN.load(Relaxed),
        _ => skipped.load(Relaxed),
    })
}

/// Moves the clock on in place of a sleep, if it may.
pub fn skip(nanos: i64) -> bool {
    LOOKS.store(0, Relaxed);
    jump(nanos.max(0))
}

pub fn looked() {
    if LOOKS.load(Relaxed) < LOOKS_OF_A_WAIT {
        LOOKS.fetch_add(1, Relaxed);
    } else if jump(STRIDE) {
        SPUN.fetch_add(STRIDE, Relaxed);
    }
}

fn jump(nanos: i64) -> bool {
    let later = |skipped: i64| skipped.checked_add(nanos).filter(|&sum| sum <= MOST_SKIPPED);
    ALONE.load(Relaxed) && shared().is_some_and(|shared| shared.skipped.fetch_update(Relaxed, Relaxed, later).is_ok())
}
