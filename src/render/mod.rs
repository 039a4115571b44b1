//! A view of a report for each format.

mod citing;
mod feedback;
mod github;
pub mod gradescope;
pub mod html;
pub mod json;
mod junit;
mod layout;
pub mod listing;
mod parts;
#[cfg(test)]
mod tests;
pub mod text;
mod way_out;

use crate::core::report::*;

pub use citing::{cited, file_named};
pub use feedback::{Adjustment, Comment, Feedback};
pub use layout::{log_line, printable};
pub use way_out::{FixLog, Save};
