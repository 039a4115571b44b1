//! The instructor's own gradebook: who is in it, and the same file with one column filled.

mod book;
mod enrol;
mod fill;
mod layout;
mod uploaded;
pub mod worksheet;

pub use self::book::{Extent, Gradebook, ids, sheet};
pub use self::fill::{GradebookFill, cell_of, is_same_grade};
pub use self::uploaded::UploadedCells;
