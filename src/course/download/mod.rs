//! Works out whose files are whose in a class download.

mod blackboard;
mod brightspace;
mod canvas;
mod logins;
mod merge;
mod moodle;
mod open;
mod plain;
mod repositories;
mod roster;
#[cfg(test)]
mod tests;

pub use self::logins::Logins;
pub use self::merge::Kinship;
pub use self::open::Download;
pub use self::roster::{NameHints, Platform};
