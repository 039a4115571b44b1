//! A whole class: LMS downloads, lateness, overrides and gradebooks.
