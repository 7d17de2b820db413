//! Counts each API message once, at its largest value, for the session that made it. Forks copy messages, so a message
//! that several sessions hold also shows which of them is a fork of which.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::charges::{Charges, Entry, Holder};
use super::packed_map::PackedMap;
use crate::board::Time;
use crate::board::usage::{Spending, Tally};
use crate::claude::transcript::{Charge, Usage};

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    numbers: HashMap<String, u32>,
    accounts: Vec<Account>,
    /// Messages that one session holds. An entry means nothing once its message is in `shared`.
    sole: PackedMap<Entry>,
    shared: BTreeMap<u64, (Vec<Holder>, Entry)>,
    charges: Charges,
}

#[derive(Default, Serialize, Deserialize)]
struct Account {
    session: String,
    born_at: Option<Time>,
    sole: Spending,
    /// In the order in which they were found to be shared.
    shared: Vec<u64>,
}

impl Ledger {
    /// Returns the sessions that share any of these messages, since their totals may have changed.
    pub fn record(&mut self, session: &str, born_at: Option<Time>, usages: &[Usage]) -> BTreeSet<String> {
        let account = *self.numbers.entry(session.to_owned()).or_insert_with(|| {
            self.accounts.push(Account { session: session.to_owned(), ..Account::default() });
            self.accounts.len() as u32 - 1
        });
        self.accounts[account as usize].born_at = born_at;
        let mut affected = BTreeSet::new();
        let mut tallies: BTreeMap<u32, Tally> = BTreeMap::new();
        for usage in usages {
            let holder = Holder { account, copied: usage.copied };
            if !self.shared.contains_key(&usage.message) {
                let (entry, is_new) =
                    self.sole.get_or_insert(usage.message, || self.charges.pack(holder, &usage.charge));
                let first = self.charges.holder(entry);
                let owner = &mut self.accounts[first.account as usize];
                let tally = tallies.entry(first.account).or_insert_with(|| Tally::of(&owner.sole));
                if is_new {
                    add(tally, &usage.charge);
                    continue;
                }
                let mut charge = self.charges.unpack(entry);
                let sum = tally.at(&charge.tariff, charge.quarter);
                *sum = sum.minus(charge.amounts());
                if first.account == account {
                    charge.absorb(&usage.charge);
                    add(tally, &charge);
                    *entry = self.charges.pack(first, &charge);
                    continue;
                }
                owner.shared.push(usage.message);
                self.shared.insert(usage.message, (vec![first], *entry));
            }
            if let Some((holders, entry)) = self.shared.get_mut(&usage.message) {
                let known = self.charges.unpack(entry);
                let mut charge = known.clone();
                charge.absorb(&usage.charge);
                if charge != known {
                    *entry = self.charges.pack(holder, &charge);
                }
                if !holders.iter().any(|known| known.account == account) {
                    holders.push(holder);
                    self.accounts[account as usize].shared.push(usage.message);
                }
                affected.extend(holders.iter().map(|holder| holder.account));
            }
        }
        for (account, tally) in tallies {
            self.accounts[account as usize].sole = tally.pack();
        }
        self.names(affected)
    }

    /// For a session whose files are read again from the start. Returns the other sessions that this affects.
    pub fn forget(&mut self, session: &str) -> BTreeSet<String> {
        self.retire(&[session.to_owned()]);
        let Some(&account) = self.numbers.get(session) else { return BTreeSet::new() };
        let mut affected = BTreeSet::new();
        for message in std::mem::take(&mut self.accounts[account as usize].shared) {
            if let Some((holders, _)) = self.shared.get_mut(&message) {
                holders.retain(|holder| holder.account != account);
                affected.extend(holders.iter().map(|holder| holder.account));
            }
        }
        self.names(affected)
    }

    /// For sessions whose files were deleted. They keep what they share, or a fork would come to own its copies.
    pub fn retire(&mut self, sessions: &[String]) {
        let retired: BTreeSet<u32> = sessions.iter().filter_map(|session| self.numbers.get(session)).copied().collect();
        if !retired.is_empty() {
            self.sole.retain(|entry| !retired.contains(&self.charges.holder(entry).account));
            retired.iter().for_each(|account| self.accounts[*account as usize].sole = Spending::default());
        }
    }

    /// What the session used, and the session that made the messages which it copied.
    pub fn statement(&self, session: &str) -> (Spending, Option<&str>) {
        let Some(&number) = self.numbers.get(session) else { return Default::default() };
        let account = &self.accounts[number as usize];
        let (mut total, mut parent) = (None::<Tally>, None::<&Account>);
        for (holders, entry) in account.shared.iter().filter_map(|message| self.shared.get(message)) {
            let owner = holders.iter().map(|holder| (holder.copied, &self.accounts[holder.account as usize]));
            let owner = owner.min_by_key(|(copied, account)| {
                (*copied, account.born_at.is_none(), account.born_at, &account.session)
            });
            match owner.map(|(_, account)| account) {
                Some(owner) if owner.session == session => {
                    add(total.get_or_insert_with(|| Tally::of(&account.sole)), &self.charges.unpack(entry))
                }
                // Of a line of forks, the youngest is the parent.
                owner => {
                    parent = parent.into_iter().chain(owner).max_by_key(|account| (account.born_at, &account.session))
                }
            }
        }
        (total.map_or_else(|| account.sole.clone(), Tally::pack), parent.map(|account| account.session.as_str()))
    }

    fn names(&self, accounts: BTreeSet<u32>) -> BTreeSet<String> {
        accounts.into_iter().map(|account| self.accounts[account as usize].session.clone()).collect()
    }
}

fn add(tally: &mut Tally, charge: &Charge) {
    let sum = tally.at(&charge.tariff, charge.quarter);
    *sum = sum.plus(charge.amounts());
}
