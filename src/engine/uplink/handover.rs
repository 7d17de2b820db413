//! Gives a new task to another machine, through the hub.

use super::dial;
use super::scope::Scope;
use crate::api::wire::Card;
use crate::api::wire::drive::NewCard;
use crate::api::wire::link::Handover;
use crate::api::wire::remotes::Destination;
use crate::board::Request;
use crate::board::team::means_least_busy;
use crate::config::{LOCAL, Membership};
use crate::engine::Handle;
use crate::error::{Error, ErrorKind, Result};

async fn repository_of(handle: &Handle, membership: &Membership, project: &str) -> String {
    Scope::new(handle, LOCAL, membership).repository_of(project).await
}

/// The choice is made here, so that the hub does not hear of a project that is left out.
pub async fn destinations(handle: &Handle, project: &str) -> Result<Vec<Destination>> {
    let Some(membership) = Membership::read(&handle.places)? else { return Ok(Vec::new()) };
    let repository = repository_of(handle, &membership, project).await;
    let fitting = dial::peers(&membership).await?.into_iter().filter(|peer| peer.repositories.contains(&repository));
    Ok(fitting.map(|peer| Destination { name: peer.name, online: peer.online, working: peer.working }).collect())
}

/// Gives the card as the hub shows it.
pub async fn hand_over(handle: &Handle, new: NewCard, project: &str, request: &Request) -> Result<Card> {
    if request.actor == Request::AGENT {
        let message = "A session cannot start work on another machine";
        return Err(Error::new(ErrorKind::Forbidden, message, "Ask the person to do it."));
    }
    let membership = handle.membership()?;
    let (mut machine, repository) =
        (new.machine.unwrap_or_default(), repository_of(handle, &membership, project).await);
    if means_least_busy(&machine) {
        let first = destinations(handle, project).await?.into_iter().find(|machine| machine.online);
        machine = first.map(|machine| machine.name).ok_or_else(|| {
            let message = format!("No machine that you may control is online with a checkout of {repository}");
            Error::new(ErrorKind::Conflict, message, "Join one with --control, and run `andon project set DIR` there.")
        })?;
    }
    let handover =
        Handover { machine, repository, title: new.title.unwrap_or_default(), task: new.task, start: new.start };
    dial::hand_over(&membership, &handover, &request.id).await
}
