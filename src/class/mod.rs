//! Grades a whole class, from an LMS download to a gradebook upload.

pub mod late;
