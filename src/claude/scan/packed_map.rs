//! A map for very many small entries. A tree would leave a third of its room empty.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::{Deserialize, Serialize};

/// New entries are packed once they number this many, or an eighth of the rest, which keeps the copying linear.
const MIN_BATCH: usize = 1024;

#[derive(Serialize, Deserialize)]
pub struct PackedMap<V> {
    /// In order of key.
    packed: Vec<(u64, V)>,
    recent: BTreeMap<u64, V>,
}

impl<V> Default for PackedMap<V> {
    fn default() -> Self {
        Self { packed: Vec::new(), recent: BTreeMap::new() }
    }
}

impl<V> PackedMap<V> {
    /// Also says whether it was inserted.
    pub fn get_or_insert(&mut self, key: u64, value: impl FnOnce() -> V) -> (&mut V, bool) {
        if self.recent.len() >= MIN_BATCH.max(self.packed.len() / 8) {
            self.packed.reserve_exact(self.recent.len());
            self.packed.extend(std::mem::take(&mut self.recent));
            // The stable sort merges two sorted runs in one pass.
            self.packed.sort_by_key(|(key, _)| *key);
        }
        match self.packed.binary_search_by_key(&key, |(key, _)| *key) {
            Ok(index) => (&mut self.packed[index].1, false),
            Err(_) => match self.recent.entry(key) {
                Entry::Occupied(known) => (known.into_mut(), false),
                Entry::Vacant(place) => (place.insert(value()), true),
            },
        }
    }

    pub fn retain(&mut self, keeps: impl Fn(&V) -> bool) {
        self.packed.retain(|(_, value)| keeps(value));
        self.recent.retain(|_, value| keeps(value));
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    #[test]
    fn it_agrees_with_a_tree_across_many_packings() {
        let (mut map, mut tree) = (PackedMap::default(), BTreeMap::new());
        for step in 0..30_000_u64 {
            let key = xxh3_64(&step.to_le_bytes()) % 10_000;
            let (found, expected) = (map.get_or_insert(key, || step).0, tree.entry(key).or_insert(step));
            assert_eq!(found, expected);
            (*found, *expected) = (*found + 1, *expected + 1);
            if step % 7000 == 0 {
                map.retain(|value| value % 3 > 0);
                tree.retain(|_, value| *value % 3 > 0);
            }
        }
        assert!(map.packed.len() > map.recent.len());
        assert_eq!(map.packed.len() + map.recent.len(), tree.len());
    }
}
