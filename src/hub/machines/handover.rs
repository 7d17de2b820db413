//! A machine starts a card on another, as its owner. The task passes through the hub, and is not stored there.

use crate::api::wire::link::{Handover, Order, Peer};
use crate::board::team::Grant;
use crate::error::{Error, ErrorKind, Result};
use crate::hub::people::{Caller, find_person};
use crate::hub::{Hub, forbidden};

use super::{Machine, Plan};

impl Hub {
    pub async fn owner_of(&self, machine: &Machine) -> Result<Caller> {
        let owner = machine.owner.as_ref().ok_or_else(|| forbidden("A folder has no owner", "Join a machine."))?;
        let role = find_person(&mut *self.database.pool.acquire().await?, owner).await?.role;
        Ok(Caller::without_credential(owner, role, format!("machine {}", machine.name)))
    }

    /// Those that the owner may control, least busy first.
    pub fn peers_of(&self, from: &Machine, by: &Caller) -> Vec<Peer> {
        let board = self.mirror.board();
        let workloads = board.workloads();
        let others = board.present_machines().into_iter().filter(|machine| machine.id != from.id);
        let open = others.filter(|machine| machine.sharing.is_controlled_by(&machine.teammate(by)));
        let mut peers: Vec<_> = open
            .map(|machine| Peer {
                name: machine.name.clone(),
                online: machine.link.is_some(),
                working: workloads.get(machine.id.as_str()).copied().unwrap_or(0),
                repositories: machine.checkouts.iter().map(|checkout| checkout.repository.clone()).collect(),
            })
            .collect();
        peers.sort_by_key(|peer| (!peer.online, peer.working));
        peers
    }

    pub fn plan_handover(&self, by: &Caller, handover: Handover) -> Result<Plan> {
        let Handover { machine, repository, title, task, start } = handover;
        if !task.images.is_empty() {
            return Err(Error::new(ErrorKind::Invalid, "The hub takes no images", "Describe it in words."));
        }
        let machine = self.mirror.board().machine_called(&machine)?;
        machine.permit(Grant::Control, &machine.teammate(by))?;
        let path = machine.checkout_of(&repository)?;
        Ok(Plan { entry: None, machine, order: Order::Start { path, title, task, waits: !start } })
    }
}
