//! Facts from the syntax tree.
