//! A view of a report for each format.

mod feedback;
mod github;
pub mod gradescope;
pub mod html;
pub mod json;
mod junit;
mod layout;
mod listing;
#[cfg(test)]
mod tests;
pub mod text;

use crate::core::report::*;

pub use feedback::{Adjustment, Feedback};
pub use layout::{log_line, printable};
