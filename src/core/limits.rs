//! What a program may use, and how exact it must be.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Limits {
    pub cpu_seconds: u64,
    pub wall_seconds: u64,
    pub heap_mb: u64,
    pub output_mb: u64,
    pub file_mb: u64,
    pub threads: u64,
    pub steps: u64,
    pub compiler_cpu_seconds: u64,
    pub compiler_heap_mb: u64,
    /// Set by `--unconfined`. No spec can set it, since specs are passed around.
    #[serde(skip)]
    pub is_unconfined: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            cpu_seconds: 8,
            wall_seconds: 120,
            heap_mb: 128,
            output_mb: 16,
            file_mb: 4,
            threads: 64,
            steps: 5_000_000,
            compiler_cpu_seconds: 30,
            compiler_heap_mb: 192,
            is_unconfined: false,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Tolerances {
    pub odds: f64,
    pub ticks: usize,
}

impl Default for Tolerances {
    fn default() -> Self {
        Self { odds: 1e-6, ticks: 1 }
    }
}
