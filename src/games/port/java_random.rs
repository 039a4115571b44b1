//! The generator that the Java platform specifies for `java.util.Random`.

use std::convert::Infallible;

use rand::rand_core::utils::fill_bytes_via_next_word;
use rand::{SeedableRng, TryRng};

const MULTIPLIER: u64 = 0x5_DEEC_E66D;
const INCREMENT: u64 = 0xB;
const STATE_BITS: u32 = 48;

/// `java.util.Random`: the same seed gives the same numbers as in Java.
///
/// Through [`rand::Rng`], `next_u32`, `next_u64` and `fill_bytes` are Java's `nextInt()`, `nextLong()` and
/// `nextBytes`. rand's `random_range` is not Java's `nextInt(bound)`; [`JavaRandom::next_int`] is.
///
/// ```
/// assert_eq!(tortoise_hare::JavaRandom::new(42).next_int(100), 30);
/// ```
#[derive(Debug, Clone)]
#[doc(alias = "Random")]
pub struct JavaRandom {
    /// Only the low `STATE_BITS` count. No higher bit reaches them, so the rest is cut off on the way out.
    state: u64,
}

impl JavaRandom {
    /// `new Random(seed)`.
    pub fn new(seed: i64) -> Self {
        Self { state: seed.cast_unsigned() ^ MULTIPLIER }
    }

    /// `nextInt(bound)`: each of `0..bound` is equally likely.
    ///
    /// # Panics
    /// If `bound` is not positive, where Java throws.
    #[doc(alias = "nextInt")]
    #[inline]
    pub fn next_int(&mut self, bound: i32) -> i32 {
        assert!(bound > 0, "bound must be positive");
        let bound = bound.cast_unsigned();
        if bound.is_power_of_two() {
            // The high bits are the better ones.
            return ((u64::from(bound) * u64::from(self.next_bits(31))) >> 31) as i32;
        }
        loop {
            let drawn = self.next_bits(31);
            let value = drawn % bound;
            // The last, incomplete run of `bound` numbers would favour small values.
            if drawn - value + bound <= 1 << 31 {
                return value.cast_signed();
            }
        }
    }

    fn next_bits(&mut self, count: u32) -> u32 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT);
        (self.state << (u64::BITS - STATE_BITS) >> (u64::BITS - count)) as u32
    }
}

impl TryRng for JavaRandom {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.next_bits(32))
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        // Java adds the low half as a signed number.
        let high = u64::from(self.next_bits(32)) << 32;
        Ok(high.wrapping_add_signed(self.next_bits(32).cast_signed().into()))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}

impl SeedableRng for JavaRandom {
    /// A Java `long`, least significant byte first.
    type Seed = [u8; 8];

    fn from_seed(seed: [u8; 8]) -> Self {
        Self::new(i64::from_le_bytes(seed))
    }

    /// Unlike rand's default, this does not scramble the seed: it is `new Random(seed)`.
    fn seed_from_u64(seed: u64) -> Self {
        Self::new(seed.cast_signed())
    }
}
