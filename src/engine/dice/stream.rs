//! The checker's own random numbers: SplitMix64, so that they are the same on every machine and in every version.

pub struct Stream(u64);

impl Stream {
    pub fn new(seed: u64) -> Stream {
        Stream(seed.wrapping_mul(0xd134_2543_de82_ef95))
    }

    /// 63 random bits, which the probe takes for any die.
    pub fn face(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits ^ bits >> 31) >> 1
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.face() % bound
    }

    /// An index, each as likely as its weight.
    pub fn pick(&mut self, weights: impl Iterator<Item = f64> + Clone) -> usize {
        let mut left = weights.clone().sum::<f64>() * (self.face() >> 10) as f64 / (1_u64 << 53) as f64;
        let mut passed = weights.map(|weight| {
            left -= weight;
            left
        });
        passed.position(|left| left < 0.0).unwrap_or(0)
    }
}
