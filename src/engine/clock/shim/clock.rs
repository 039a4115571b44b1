//! Preloaded into a command on Linux: sleeps move its clock on instead of waiting. src/engine/clock sets the clock.
//!
//! Each exported function is the C library's function of that name, and has its contract.
#![no_std]
#![allow(clippy::missing_safety_doc)]

mod state;

use core::ffi::{CStr, c_char, c_int, c_uint, c_void};
use core::ptr::null_mut;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::Relaxed;

const SECOND: i64 = 1_000_000_000;
const REALTIME: c_int = 0;
const MONOTONIC: c_int = 1;
const PROCESS_CPU_TIME: c_int = 2;
const ABSOLUTE: c_int = 1;
const NEXT_LIBRARY: Opaque = usize::MAX as Opaque;

type Opaque = *mut c_void;

#[link(name = "dl")]
#[link(name = "c")]
unsafe extern "C" {
    fn dlsym(library: Opaque, name: *const c_char) -> Opaque;
    fn dlvsym(library: Opaque, name: *const c_char, version: *const c_char) -> Opaque;
    safe fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}

/// A `timespec`, or a `timeval` if the fraction counts microseconds.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Time {
    seconds: i64,
    fraction: i64,
}

impl Time {
    fn of(nanos: i64) -> Time {
        Time { seconds: nanos.div_euclid(SECOND), fraction: nanos.rem_euclid(SECOND) }
    }

    /// `None` for one that the C library is to refuse.
    fn nanos(&self) -> Option<i64> {
        let valid = self.seconds >= 0 && (0..SECOND).contains(&self.fraction);
        valid.then(|| self.seconds.saturating_mul(SECOND).saturating_add(self.fraction))
    }
}

fn find(known: &AtomicPtr<c_void>, name: &CStr) -> Opaque {
    if known.load(Relaxed).is_null() {
        // Before glibc 2.36, dlsym gives the outdated first version of the functions that 2.3.2 replaced.
        let replaced = name == c"pthread_cond_timedwait";
        // SAFETY: the names end in a zero.
        let newer =
            if replaced { unsafe { dlvsym(NEXT_LIBRARY, name.as_ptr(), c"GLIBC_2.3.2".as_ptr()) } } else { null_mut() };
        known.store(if newer.is_null() { unsafe { dlsym(NEXT_LIBRARY, name.as_ptr()) } } else { newer }, Relaxed);
    }
    known.load(Relaxed)
}

/// Calls the function that ours hides. All of these return an int.
macro_rules! real {
    ($name:literal $(, $argument:expr => $type:ty)*) => {{
        static KNOWN: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
        core::mem::transmute::<Opaque, unsafe extern "C" fn($($type),*) -> c_int>(find(&KNOWN, $name))($($argument),*)
    }};
}

fn now(clock: c_int) -> i64 {
    let mut time = Time::default();
    // SAFETY: the pointer is to a timespec.
    unsafe { clock_gettime(clock, &mut time) };
    time.nanos().unwrap_or(0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clock_gettime(clock: c_int, time: *mut Time) -> c_int {
    let result = unsafe { real!(c"clock_gettime", clock => c_int, time => *mut Time) };
    if result == 0 {
        state::looked();
        unsafe { *time = Time::of((*time).nanos().unwrap_or(0).saturating_add(state::lead(clock))) };
    }
    result
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn time(copy: Option<&mut i64>) -> i64 {
    let seconds = now(REALTIME) / SECOND;
    *copy.unwrap_or(&mut 0) = seconds;
    seconds
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gettimeofday(time: Option<&mut Time>, zone: Option<&mut [c_int; 2]>) -> c_int {
    let Time { seconds, fraction } = Time::of(now(REALTIME));
    *time.unwrap_or(&mut Time::default()) = Time { seconds, fraction: fraction / 1000 };
    *zone.unwrap_or(&mut [0; 2]) = [0; 2];
    0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn timespec_get(time: *mut Time, base: c_int) -> c_int {
    const UTC: c_int = 1;
    if base == UTC && unsafe { clock_gettime(REALTIME, time) } == 0 { base } else { 0 }
}

#[unsafe(no_mangle)]
pub extern "C" fn clock() -> i64 {
    now(PROCESS_CPU_TIME) / 1000
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clock_nanosleep(clock: c_int, flags: c_int, time: *const Time, left: *mut Time) -> c_int {
    let (nanos, absolute) = (unsafe { time.as_ref() }.and_then(Time::nanos), flags & ABSOLUTE != 0);
    if nanos.is_some_and(|nanos| state::skip(if absolute { nanos - now(clock) } else { nanos })) {
        return 0;
    }
    let deadline = unsafe { real_deadline(clock, time) }.filter(|_| absolute);
    let time = deadline.as_ref().map_or(time, |deadline| deadline);
    unsafe { real!(c"clock_nanosleep", clock => c_int, flags => c_int, time => *const Time, left => *mut Time) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn nanosleep(time: *const Time, left: *mut Time) -> c_int {
    let skipped = unsafe { time.as_ref() }.and_then(Time::nanos).is_some_and(state::skip);
    if skipped { 0 } else { unsafe { real!(c"nanosleep", time => *const Time, left => *mut Time) } }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn thrd_sleep(time: *const Time, left: *mut Time) -> c_int {
    unsafe { nanosleep(time, left) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sleep(seconds: c_uint) -> c_int {
    if state::skip(i64::from(seconds) * SECOND) { 0 } else { unsafe { real!(c"sleep", seconds => c_uint) } }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn usleep(micros: c_uint) -> c_int {
    if state::skip(i64::from(micros) * 1000) { 0 } else { unsafe { real!(c"usleep", micros => c_uint) } }
}

/// With nothing to watch it is a sleep, as in Python before 3.11.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn select(count: c_int, read: Opaque, write: Opaque, failed: Opaque, time: *mut Time) -> c_int {
    if let Some(left) = unsafe { time.as_mut() }.filter(|_| count == 0)
        && (Time { fraction: left.fraction.saturating_mul(1000), ..*left }).nanos().is_some_and(state::skip)
    {
        *left = Time::default();
        return 0;
    }
    unsafe { real!(c"select", count => c_int, read => Opaque, write => Opaque, failed => Opaque, time => *mut Time) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn poll(files: Opaque, count: usize, millis: c_int) -> c_int {
    let skipped = count == 0 && millis > 0 && state::skip(i64::from(millis) * 1_000_000);
    if skipped { 0 } else { unsafe { real!(c"poll", files => Opaque, count => usize, millis => c_int) } }
}

/// What the kernel's clock shows when the program's shows `time`.
unsafe fn real_deadline(clock: c_int, time: *const Time) -> Option<Time> {
    Some(Time::of(unsafe { time.as_ref() }?.nanos()?.saturating_sub(state::lead(clock)).max(0)))
}

/// For a deadline that comes without its clock. No machine has been up for thirty years.
unsafe fn clock_of(time: *const Time) -> c_int {
    if unsafe { time.as_ref() }.is_some_and(|time| time.seconds > SECOND) { REALTIME } else { MONOTONIC }
}

/// Waits for something else take real time, so their deadlines are put on the kernel's clock.
macro_rules! waits_until {
    ($($function:ident $name:literal ($($argument:ident: $type:ty),*) $($clock:ident)?;)*) => {$(
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $function($($argument: $type,)* $($clock: c_int,)? time: *const Time) -> c_int {
            let deadline = unsafe { real_deadline([$($clock,)? clock_of(time)][0], time) };
            let time = deadline.as_ref().map_or(time, |deadline| deadline);
            unsafe { real!($name $(, $argument => $type)* $(, $clock => c_int)?, time => *const Time) }
        }
    )*};
}

waits_until! {
    pthread_cond_timedwait c"pthread_cond_timedwait" (condition: Opaque, mutex: Opaque);
    pthread_cond_clockwait c"pthread_cond_clockwait" (condition: Opaque, mutex: Opaque) clock;
    pthread_mutex_timedlock c"pthread_mutex_timedlock" (mutex: Opaque);
    pthread_mutex_clocklock c"pthread_mutex_clocklock" (mutex: Opaque) clock;
    sem_timedwait c"sem_timedwait" (semaphore: Opaque);
    sem_clockwait c"sem_clockwait" (semaphore: Opaque) clock;
    cnd_timedwait c"cnd_timedwait" (condition: Opaque, mutex: Opaque);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn pthread_create(thread: Opaque, settings: Opaque, work: Opaque, argument: Opaque) -> c_int {
    state::has_company();
    unsafe { real!(c"pthread_create", thread => Opaque, settings => Opaque, work => Opaque, argument => Opaque) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn thrd_create(thread: Opaque, work: Opaque, argument: Opaque) -> c_int {
    state::has_company();
    unsafe { real!(c"thrd_create", thread => Opaque, work => Opaque, argument => Opaque) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn fork() -> c_int {
    state::has_company();
    unsafe { real!(c"fork") }
}
