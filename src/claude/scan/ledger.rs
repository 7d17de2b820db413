//! Counts each API message once, at its largest value, for the session that made it. Forks copy messages, so a message
//! that several sessions hold also shows which of them is a fork of which.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::packed_map::PackedMap;
use crate::board::{Time, Tokens};
use crate::claude::transcript::{Counts, Usage};

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    numbers: HashMap<String, u32>,
    accounts: Vec<Account>,
    /// Messages that one session holds. An entry means nothing once its message is in `shared`.
    sole: PackedMap<(Holder, Counts)>,
    shared: BTreeMap<u64, (Vec<Holder>, Counts)>,
}

#[derive(Default, Serialize, Deserialize)]
struct Account {
    session: String,
    born_at: Option<Time>,
    sole: [u64; 4],
    /// In the order in which they were found to be shared.
    shared: Vec<u64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Holder {
    account: u32,
    copied: bool,
}

impl Ledger {
    /// Returns the other sessions whose totals may have changed.
    pub fn record(&mut self, session: &str, born_at: Option<Time>, usages: &[Usage]) -> BTreeSet<String> {
        let account = *self.numbers.entry(session.to_owned()).or_insert_with(|| {
            self.accounts.push(Account { session: session.to_owned(), ..Account::default() });
            self.accounts.len() as u32 - 1
        });
        self.accounts[account as usize].born_at = born_at;
        let mut affected = BTreeSet::new();
        for usage in usages {
            let holder = Holder { account, copied: usage.copied };
            if !self.shared.contains_key(&usage.message) {
                let (first, counts) = self.sole.get_or_insert(usage.message, (holder, Counts::default()));
                let owner = &mut self.accounts[first.account as usize];
                owner.sole = std::array::from_fn(|i| owner.sole[i] - u64::from(counts[i]));
                if first.account == account {
                    *counts = Usage::largest(*counts, usage.counts);
                    owner.sole = std::array::from_fn(|i| owner.sole[i] + u64::from(counts[i]));
                    continue;
                }
                owner.shared.push(usage.message);
                self.shared.insert(usage.message, (vec![*first], *counts));
            }
            if let Some((holders, counts)) = self.shared.get_mut(&usage.message) {
                *counts = Usage::largest(*counts, usage.counts);
                if !holders.iter().any(|known| known.account == account) {
                    holders.push(holder);
                    self.accounts[account as usize].shared.push(usage.message);
                }
                affected.extend(holders.iter().map(|holder| holder.account));
            }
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
            self.sole.retain(|(holder, _)| !retired.contains(&holder.account));
            retired.iter().for_each(|account| self.accounts[*account as usize].sole = [0; 4]);
        }
    }

    /// The session's tokens, and the session that made the messages which it copied.
    pub fn statement(&self, session: &str) -> (Tokens, Option<&str>) {
        let Some(&number) = self.numbers.get(session) else { return Default::default() };
        let account = &self.accounts[number as usize];
        let (mut total, mut parent) = (account.sole, None::<&Account>);
        for (holders, counts) in account.shared.iter().filter_map(|message| self.shared.get(message)) {
            let owner = holders.iter().map(|holder| (holder.copied, &self.accounts[holder.account as usize]));
            let owner = owner.min_by_key(|(copied, account)| {
                (*copied, account.born_at.is_none(), account.born_at, &account.session)
            });
            match owner.map(|(_, account)| account) {
                Some(owner) if owner.session == session => {
                    total = std::array::from_fn(|i| total[i] + u64::from(counts[i]))
                }
                // Of a line of forks, the youngest is the parent.
                owner => {
                    parent = parent.into_iter().chain(owner).max_by_key(|account| (account.born_at, &account.session))
                }
            }
        }
        let [input, output, cache_write, cache_read] = total;
        (Tokens { input, output, cache_write, cache_read }, parent.map(|account| account.session.as_str()))
    }

    fn names(&self, accounts: BTreeSet<u32>) -> BTreeSet<String> {
        accounts.into_iter().map(|account| self.accounts[account as usize].session.clone()).collect()
    }
}
