//! Keeps a message's charge in 24 bytes. What neighbouring messages have in common is kept once, in a slot.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::board::usage::{Quarter, Tariff};
use crate::claude::transcript::Charge;

/// A slot is looked for among this many of the newest. A miss only costs another slot.
const REACH: usize = 128;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Holder {
    pub account: u32,
    pub copied: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    tokens: [u32; 5],
    slot: u32,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Slot {
    account: u32,
    copied: bool,
    searches: u16,
    quarter: Quarter,
    tariff: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Charges {
    slots: Vec<Slot>,
    tariffs: IndexSet<Tariff>,
}

impl Charges {
    pub fn pack(&mut self, Holder { account, copied }: Holder, charge: &Charge) -> Entry {
        let [tokens @ .., searches] = charge.counts;
        // The last slot's is nearly always the one, and comparing is quicker than hashing.
        let last = self.slots.last().map(|slot| slot.tariff);
        let tariff = last.filter(|last| self.tariffs[*last as usize] == charge.tariff);
        let tariff = tariff.unwrap_or_else(|| self.tariffs.insert_full(charge.tariff.clone()).0 as u32);
        let searches = searches.try_into().unwrap_or(u16::MAX);
        let slot = Slot { account, copied, searches, quarter: charge.quarter, tariff };
        let back = self.slots.iter().rev().take(REACH).position(|known| *known == slot).unwrap_or_else(|| {
            self.slots.push(slot);
            0
        });
        Entry { tokens, slot: (self.slots.len() - 1 - back) as u32 }
    }

    pub fn holder(&self, entry: &Entry) -> Holder {
        let Slot { account, copied, .. } = self.slots[entry.slot as usize];
        Holder { account, copied }
    }

    pub fn unpack(&self, entry: &Entry) -> Charge {
        let slot = &self.slots[entry.slot as usize];
        let counts = std::array::from_fn(|i| entry.tokens.get(i).copied().unwrap_or(slot.searches.into()));
        Charge { counts, tariff: self.tariffs[slot.tariff as usize].clone(), quarter: slot.quarter }
    }
}
