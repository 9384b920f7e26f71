//! Random numbers that are the same on every run and platform (SplitMix64).

pub struct Dice(u64);

impl Dice {
    /// `SEED=n cargo test` tries other inputs.
    pub fn seeded() -> Self {
        Self(std::env::var("SEED").map_or(0, |seed| seed.parse().expect("SEED is a number")))
    }

    /// Dice for one input, whose throws do not depend on which other inputs there are.
    pub fn named(name: &str) -> Self {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self(name.bytes().fold(Self::seeded().0, mix))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<'i, T>(&mut self, items: &'i [T]) -> &'i T {
        &items[self.below(items.len())]
    }
}
