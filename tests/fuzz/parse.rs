//! Fuzzes the reader that `FUZZ_TARGET` names. One binary serves all, so that the crate is linked once.

#![no_main]

use std::sync::LazyLock;

use tortoise_hare::fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|(name, _)| *name == wanted).expect("FUZZ_TARGET names a folder of tests/fuzz/inputs").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    TARGET(bytes);
});
