//! Hashes of text, and a bounded table of them.

use std::hash::Hasher;

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;

/// A hash with fixed seeds, so that every run groups lines alike.
#[inline(always)]
pub(crate) fn hash(bytes: &[u8]) -> u64 {
    hash_onto(0, bytes)
}

/// Adds `bytes` to a hash. The order matters.
#[inline(always)]
pub(crate) fn hash_onto(so_far: u64, bytes: &[u8]) -> u64 {
    let mut hasher = FoldHasher::with_seed(so_far ^ 0x4528_21e6_38d0_1377, SharedSeed::global_fixed());
    hasher.write(bytes);
    hasher.finish()
}

/// Combines two hashes. The order matters.
#[inline]
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a.rotate_left(23) ^ b ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// A table keyed by hashes, which forgets everything when it is full.
///
/// Forgetting makes a repeat look new, so the bound errs toward keeping lines.
///
/// It probes linearly. A look-up in `HashMap` takes four times as many cycles, and a repeated line waits for three.
pub(crate) struct Memory<V> {
    /// Empty, or a power of two of slots, at most half of them in use. A free one has the key 0.
    slots: Vec<(u64, V)>,
    len: usize,
}

impl<V> Default for Memory<V> {
    fn default() -> Self {
        Memory { slots: Vec::new(), len: 0 }
    }
}

impl<V: Copy + Default> Memory<V> {
    const CAPACITY: usize = 28_000;

    /// The slot that has `key`, or else the free one that would take it.
    #[inline(always)]
    fn find(&self, key: u64) -> Result<usize, usize> {
        let (key, mask) = (key | 1, self.slots.len().wrapping_sub(1));
        let mut index = (key >> 32) as usize & mask;
        loop {
            match self.slots.get(index) {
                Some(slot) if slot.0 == key => return Ok(index),
                Some((0, _)) | None => return Err(index),
                _ => index = (index + 1) & mask,
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<&V> {
        self.find(key).ok().map(|index| &self.slots[index].1)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, key: u64) -> Option<&mut V> {
        self.find(key).ok().map(|index| &mut self.slots[index].1)
    }

    #[inline(always)]
    pub fn entry(&mut self, key: u64, new: impl FnOnce() -> V) -> &mut V {
        if self.len >= Self::CAPACITY.min(self.slots.len() / 2) {
            self.make_room();
        }
        let index = self.find(key).unwrap_or_else(|free| {
            (self.slots[free], self.len) = ((key | 1, new()), self.len + 1);
            free
        });
        &mut self.slots[index].1
    }

    /// Whether the next entry will make it forget all others.
    pub fn is_full(&self) -> bool {
        self.len >= Self::CAPACITY
    }

    pub fn insert(&mut self, key: u64, value: V) {
        *self.entry(key, || value) = value;
    }

    #[cold]
    fn make_room(&mut self) {
        if self.is_full() {
            self.len = 0;
            return self.slots.fill(Default::default());
        }
        let larger = vec![Default::default(); (4 * self.slots.len()).max(64)];
        for (key, value) in std::mem::replace(&mut self.slots, larger) {
            if let (1.., Err(free)) = (key, self.find(key)) {
                self.slots[free] = (key, value);
            }
        }
    }
}

impl Memory<u32> {
    /// Counts `key` once more, and returns its count.
    #[inline]
    pub fn bump(&mut self, key: u64) -> u32 {
        let count = self.entry(key, || 0);
        *count = count.saturating_add(1);
        *count
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn counts_as_a_plain_map_does_and_forgets_when_full() {
        let (mut memory, mut plain) = (Memory::default(), HashMap::new());
        assert_eq!(memory.get(0), None);
        for n in 0..100_000u64 {
            if plain.len() == Memory::<u32>::CAPACITY {
                plain.clear();
            }
            let key = if n % 3 == 0 { 0 } else { mix(n % 7, n / 5) };
            let count = plain.entry(key).and_modify(|count| *count += 1).or_insert(1);
            assert_eq!(
                (memory.bump(key), memory.get(key).copied(), memory.get(!key)),
                (*count, Some(*count), None)
            );
        }
    }
}
