//! Real C, C++ and Python programs. Their waits last hours, so one that is not free meets the limit on wall time.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use super::*;
use crate::core::Limits;
use crate::engine::sandbox::{Cause, Job};

fn output(run: u64, command: &[&str]) -> String {
    let (clock, args) = (RunClock::for_run(run), command[1..].iter().map(OsString::from).collect());
    let (stdin, stdout, stderr) = (Stdio::null(), Stdio::piped(), Stdio::piped());
    let (program, environment) = (command[0].into(), clock.environment());
    let job = Job { program, args, folder: ".".into(), environment, stdin, stdout, stderr };
    let mut child = job.start(&Limits::default()).unwrap();
    let printed = io::read_to_string(child.stdout.take().unwrap()).unwrap();
    let ending = child.finish();
    assert_eq!((ending.cause, ending.stderr.as_str()), (Cause::Exited(0), ""), "{command:?} printed {printed}");
    printed
}

/// `compiler` ends with the language.
fn compiled(compiler: &str, source: &str) -> tempfile::TempPath {
    let (program, mut words) = (tempfile::NamedTempFile::new().unwrap().into_temp_path(), compiler.split(' '));
    let mut compiler = Command::new(words.next().unwrap());
    let mut compiler = compiler.args(words).args(["-", "-o"]).arg(&program).stdin(Stdio::piped()).spawn().unwrap();
    compiler.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    assert!(compiler.wait().unwrap().success());
    program
}

#[test]
fn every_wait_of_c_is_free_and_moves_every_clock() {
    let source = r#"
        #include <errno.h>
        #include <poll.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <sys/select.h>
        #include <sys/time.h>
        #include <threads.h>
        #include <time.h>
        #include <unistd.h>
        #define HOURS(wait) { long t = time(NULL); wait; printf("%ld ", (time(NULL) - t) / 3600); }
        int main(void) {
            struct timespec hour = {3600, 0}, wrong = {0, -1}, at;
            struct timeval day, span = {3600, 0};
            HOURS(sleep(3600)) HOURS(usleep(3600000000u)) HOURS(nanosleep(&hour, NULL)) HOURS(thrd_sleep(&hour, NULL))
            HOURS(select(0, NULL, NULL, NULL, &span)) HOURS(poll(NULL, 0, 3600000)) HOURS(if (system("sleep 1h")) abort())
            clock_gettime(CLOCK_MONOTONIC, &at); at.tv_sec += 3601;
            HOURS(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &at, NULL))
            gettimeofday(&day, NULL); timespec_get(&at, TIME_UTC);
            printf("%ld %ld ", (day.tv_sec - time(NULL)) / 60, (at.tv_sec - time(NULL)) / 60);
            printf("%ld %d ", clock() / CLOCKS_PER_SEC / 60, nanosleep(&wrong, NULL) == -1 && errno == EINVAL);
            for (time_t end = time(NULL) + 90; time(NULL) < end;) { }
            for (clock_t start = clock(); clock() - start < 90 * CLOCKS_PER_SEC;) { }
            printf("%ld", clock() / CLOCKS_PER_SEC / 100);
        }"#;
    for compiler in ["cc -x c", "cc -fsanitize=address -x c"] {
        let program = compiled(compiler, source);
        assert_eq!(output(3, &[program.to_str().unwrap()]), "1 1 1 1 1 1 1 1 0 0 0 1 1", "{compiler}");
    }
}

#[test]
fn each_run_has_seeds_of_its_own_and_a_static_program_runs_as_it_is() {
    let source = "#include <stdio.h>\n#include <time.h>\nvoid open(void) { puts(\"gate\"); }
        int main(void) { printf(\"%ld\", time(NULL)); }";
    let times = |compiler| {
        let program = compiled(compiler, source);
        BTreeSet::<i64>::from_iter((0..20).map(|run| output(run, &[program.to_str().unwrap()]).parse().unwrap()))
    };
    let gaps = |times: BTreeSet<i64>| Vec::from_iter(times.iter().zip(times.iter().skip(1)).map(|(a, b)| b - a));
    let own = gaps(times("cc -x c"));
    assert!(own.len() == 19 && own.iter().all(|&gap| gap > 3000), "{own:?}");
    assert!(gaps(times("cc -static -x c")).iter().sum::<i64>() < 3000);
}

#[test]
fn cpp_sleeps_are_free_until_there_are_threads_whose_deadlines_still_hold() {
    let source = r#"
        #include <condition_variable>
        #include <cstdio>
        #include <thread>
        using namespace std::chrono;
        template <class Clock> void waits() {
            std::mutex mutex; std::unique_lock lock(mutex); std::condition_variable never;
            auto end = Clock::now() + 30ms;
            never.wait_until(lock, end);
            printf("%d ", Clock::now() >= end);
        }
        int main() {
            auto start = steady_clock::now();
            std::this_thread::sleep_for(1h);
            std::this_thread::sleep_until(system_clock::now() + 1h);
            std::this_thread::sleep_until(start + 3h);
            printf("%ld ", duration_cast<hours>(steady_clock::now() - start).count());
            std::thread([] { std::this_thread::sleep_for(1h); printf("early"); }).detach();
            waits<steady_clock>(); waits<system_clock>();
        }"#;
    assert_eq!(output(9, &[compiled("c++ -std=c++17 -pthread -x c++", source).to_str().unwrap()]), "3 1 1 ");
}

#[test]
fn python_sleeps_are_free_and_its_timeouts_still_end() {
    let source = "import datetime, os, select, threading, time
start = datetime.datetime.now(datetime.timezone.utc)
time.sleep(3600); select.select([], [], [], 3600); os.system('sleep 1h')
end = time.time() + 90
while time.time() < end: pass
print((datetime.datetime.now(datetime.timezone.utc) - start).seconds // 600)
threading.Thread(target=lambda: (time.sleep(3600), print('early')), daemon=True).start()
time.sleep(0.02)
print(threading.Event().wait(0.02))";
    assert_eq!(output(5, &["python3", "-S", "-c", source]), "18\nFalse\n");
}
