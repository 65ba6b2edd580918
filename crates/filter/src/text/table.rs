//! Hashes of text, and a bounded table of them.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;

/// A hash with fixed seeds, so that every run groups lines alike.
#[inline]
pub(crate) fn hash(bytes: &[u8]) -> u64 {
    hash_onto(0, bytes)
}

/// Adds `bytes` to a hash. The order matters.
#[inline]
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
pub(crate) struct BoundedMap<V>(HashMap<u64, V, BuildHasherDefault<AlreadyHashed>>);

impl<V> Default for BoundedMap<V> {
    fn default() -> Self {
        BoundedMap(HashMap::default())
    }
}

impl<V> BoundedMap<V> {
    const CAPACITY: usize = 14_000;

    #[inline]
    pub fn get(&self, key: u64) -> Option<&V> {
        self.0.get(&key)
    }

    #[inline]
    pub fn get_mut(&mut self, key: u64) -> Option<&mut V> {
        self.0.get_mut(&key)
    }

    #[inline]
    pub fn entry(&mut self, key: u64, new: impl FnOnce() -> V) -> &mut V {
        if self.is_full() {
            self.0.clear();
        }
        self.0.entry(key).or_insert_with(new)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Whether the next entry will make it forget all others.
    pub fn is_full(&self) -> bool {
        self.0.len() >= Self::CAPACITY
    }

    pub fn insert(&mut self, key: u64, value: V)
    where
        V: Copy,
    {
        *self.entry(key, || value) = value;
    }
}

impl BoundedMap<u32> {
    /// Counts `key` once more, and returns its count.
    #[inline]
    pub fn bump(&mut self, key: u64) -> u32 {
        let count = self.entry(key, || 0);
        *count = count.saturating_add(1);
        *count
    }
}

/// Remembers what a function gave for some recent texts, since failures repeat many of their lines word for word.
pub(crate) struct Memo<V>(Vec<(u64, V)>);

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Memo(Vec::new())
    }
}

impl<V: Copy + Default> Memo<V> {
    const ENTRIES: usize = 512;

    #[inline]
    pub fn of(&mut self, text: &[u8], function: impl FnOnce(&[u8]) -> V) -> V {
        self.0.resize(Self::ENTRIES, (0, V::default()));
        let key = hash(text);
        let entry = &mut self.0[key as usize % Self::ENTRIES];
        if entry.0 != key {
            *entry = (key, function(text));
        }
        entry.1
    }
}

#[derive(Default)]
pub(crate) struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = hash(bytes);
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
