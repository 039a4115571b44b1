//! A rule holds, is broken or is unknown. The first two need a witness, and the scorecard turns them into points.

mod claim;
mod scorecard;
#[cfg(test)]
mod tests;
mod witness;

pub use claim::{Claim, Rule};
pub use scorecard::Scorecard;
pub(super) use witness::Sighted;
pub use witness::{Grounds, Guess, Witness};
