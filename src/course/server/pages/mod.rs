//! The pages. Each is whole HTML with plain forms; the script only adds keys and saves a reload.

mod class;
mod copies;
mod decisions;
mod frame;
mod pager;
mod student;

pub use self::class::{findings, gradebook, list};
pub use self::copies::copies;
pub use self::decisions::{decisions, preview};
pub use self::student::student;
