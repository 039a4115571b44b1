//! What is written of a graded class: reports, tables, pages, the upload and the summary.

mod changes;
pub mod page;
pub mod publish;
pub mod questions;
mod summary;
pub mod tables;

pub use self::summary::Summary;
