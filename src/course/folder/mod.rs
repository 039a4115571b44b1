//! The results folder. Each file appears whole or not at all, and only what racecheck wrote is replaced or removed.

mod json;
mod names;
mod results;
pub mod store;
pub mod students;
mod written;

pub use self::json::{STATE_FOLDER, lock, read_json, save_json};
pub use self::names::safe_names;
pub use self::results::ResultsFolder;
pub use self::written::{RECORD_FILE, Record, WrittenFiles};
