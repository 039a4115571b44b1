//! Grades a program from its output alone, when its dice cannot be controlled.
