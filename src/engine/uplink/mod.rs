//! A machine's side of a hub: joining it, holding the link, and enforcing what its owner shares.

mod calls;
mod dial;
mod handover;
mod link;
mod reporter;
mod scope;
mod terminal;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use tokio::task::JoinHandle;

pub(super) use self::handover::hand_over;
use self::scope::{Candidate, Scope};
use super::{Handle, now};
use crate::api::backend::Uplink;
use crate::api::lasting_secret;
use crate::api::wire::link::{JoinRequest, Name, PROTOCOL};
use crate::api::wire::remotes::Destination;
use crate::api::wire::team::{HubStatus, HubTie, Joining, SharingChange};
use crate::api::wire::{Card, Warning};
use crate::board::audit::{AuditEvent, AuditKind};
use crate::board::team::{self, EVERYONE};
use crate::board::{self, Filter, Request};
use crate::config::{LOCAL, Membership, login_name, project_path};
use crate::error::{Error, ErrorKind, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// After the hub has said no.
const REFUSED_PAUSE: Duration = Duration::from_secs(60);
const MAX_LISTED: usize = 1000;

#[derive(Default)]
pub(super) struct Tie {
    /// The task that holds the link. Whoever changes the membership holds this lock.
    holder: tokio::sync::Mutex<Option<JoinHandle<()>>>,
    health: Mutex<Health>,
}

#[derive(Clone, Default)]
struct Health {
    is_current: bool,
    problem: Option<Error>,
}

impl Tie {
    fn health(&self) -> MutexGuard<'_, Health> {
        self.health.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) async fn attend(handle: Handle) {
    handle.relink(&mut *handle.uplink.holder.lock().await).await;
}

/// Dials again and again, sooner after a link that worked.
async fn hold(handle: Handle, source: String, membership: Membership) {
    let mut pause = FIRST_PAUSE;
    loop {
        let Err(error) = link::run(&handle, &source, &membership).await;
        let is_refusal = matches!(error.kind, ErrorKind::Unauthorized | ErrorKind::Forbidden | ErrorKind::Conflict);
        let health = Health { is_current: false, problem: Some(error.clone()) };
        let worked = std::mem::replace(&mut *handle.uplink.health(), health).is_current;
        // A laptop is often away from its hub, which is no fault.
        handle.warn("hub", is_refusal.then(|| error.into()).into_iter().collect()).await;
        pause = match () {
            _ if is_refusal => REFUSED_PAUSE,
            _ if worked => FIRST_PAUSE,
            _ => (pause * 2).min(LONGEST_PAUSE),
        };
        // Or all machines would come back in the same instant.
        let spread = f64::from(getrandom::u32().unwrap_or_default()) / f64::from(u32::MAX);
        tokio::time::sleep(pause.mul_f64(0.5 + spread / 2.0)).await;
    }
}

impl Handle {
    /// Ends the link, with its terminals, and begins one by the membership as it is now.
    async fn relink(&self, holder: &mut Option<JoinHandle<()>>) {
        if let Some(old) = holder.take() {
            old.abort();
            _ = old.await;
        }
        *self.uplink.health() = Health::default();
        let membership = Membership::read(&self.places);
        self.warn("hub", membership.clone().err().map(Warning::from).into_iter().collect()).await;
        if let (Ok(Some(membership)), Ok(true)) = (membership, self.read(|engine| engine.options.serves).await) {
            *holder = Some(tokio::spawn(hold(self.clone(), LOCAL.to_owned(), membership)));
        }
    }

    fn membership(&self) -> Result<Membership> {
        let hint = "`andon join URL` joins one, with an invitation from its admin.";
        Membership::read(&self.places)?
            .ok_or_else(|| Error::new(ErrorKind::Conflict, "This machine has joined no hub", hint))
    }

    async fn audit_tie(&self, request: &Request, verb: &str, membership: &Membership) {
        let input = json!({"sharing": membership.sharing, "exclude": membership.exclude});
        _ = self
            .audit(AuditEvent::of(request, AuditKind::Team, now(), format!("{verb} {}", membership.url), input))
            .await;
    }
}

fn apply(membership: &mut Membership, change: SharingChange) -> Result<()> {
    let SharingChange { share, control, terminals, allow, exclude } = change;
    let invalid = |message: String, hint: &str| Error::new(ErrorKind::Invalid, message, hint);
    if [&allow, &exclude].into_iter().flatten().any(|list| list.len() > MAX_LISTED) {
        return Err(invalid(
            format!("A list has more than {MAX_LISTED} entries"),
            "Name a folder above them, or everyone.",
        ));
    }
    let sharing = &mut membership.sharing;
    (sharing.share, sharing.control) = (share.unwrap_or(sharing.share), control.unwrap_or(sharing.control));
    if !sharing.control && (terminals == Some(true) || allow.as_ref().is_some_and(|names| !names.is_empty())) {
        return Err(invalid("Terminals and --allow need control".to_owned(), "Add --control."));
    }
    // So that turning control on again brings neither a shell nor other people back with it.
    sharing.terminals = sharing.control && terminals.unwrap_or(sharing.terminals);
    sharing.allow.retain(|_| sharing.control);
    if let Some(names) = allow {
        let read = |name: &String| match name.trim().eq_ignore_ascii_case(EVERYONE) {
            true => Ok(EVERYONE.to_owned()),
            false => team::handle(name),
        };
        sharing.allow = names.iter().map(read).collect::<std::result::Result<_, _>>()?;
    }
    if let Some(folders) = exclude {
        let read = |written: &String| {
            let path = project_path(written, Path::new("/"));
            // A mistyped folder would leave the real one shared.
            let is_sound =
                written.trim().starts_with(['/', '~']) && (path.is_dir() || membership.exclude.contains(&path));
            let message = format!("There is no folder “{}” to leave out", board::text::one_line(written, 300));
            is_sound
                .then_some(path)
                .ok_or_else(|| invalid(message, "Give its whole path. `andon project list` shows them."))
        };
        membership.exclude = folders.iter().map(read).collect::<Result<_>>()?;
        membership.exclude.sort();
        membership.exclude.dedup();
    }
    Ok(())
}

#[async_trait]
impl Uplink for Handle {
    async fn hub(&self) -> Result<HubStatus> {
        let Health { is_current, problem } = self.uplink.health().clone();
        let hub = Membership::read(&self.places)?.map(|membership| HubTie {
            url: membership.url,
            machine: membership.machine,
            owner: membership.owner,
            sharing: membership.sharing,
            exclude: membership.exclude.iter().map(|path| path.display().to_string()).collect(),
            is_current,
            problem: problem.map(Warning::from),
        });
        Ok(HubStatus { hub, sign_in_url: None })
    }

    async fn join_hub(&self, joining: Joining, request: Request) -> Result<HubStatus> {
        if self.read(|engine| engine.options.demo).await? {
            return Err(Error::new(
                ErrorKind::Conflict,
                "The demo's sessions are not real",
                "Run `andon` for your own.",
            ));
        }
        let mut holder = self.uplink.holder.lock().await;
        if let Some(joined) = Membership::read(&self.places)? {
            let hint = "`andon share` changes what it shares, and `andon leave` leaves.";
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("This machine has joined {} already", joined.url),
                hint,
            ));
        }
        let (url, code) = dial::read_invitation(&joining.url)?;
        let mut membership = Membership { url, ca_cert: joining.ca_cert, ..Membership::default() };
        apply(&mut membership, joining.sharing)?;
        let name =
            |given: Option<String>, guess: String| Name { is_guess: given.is_none(), name: given.unwrap_or(guess) };
        let asking = JoinRequest {
            protocol: PROTOCOL,
            code,
            installation: lasting_secret(&self.places.data_dir.join("installation"))?,
            machine: name(joining.name, sysinfo::System::host_name().unwrap_or_default()),
            person: name(joining.person, login_name().to_owned()),
        };
        let admission = dial::join(&membership, &asking).await?;
        (membership.token, membership.machine) = (admission.token, admission.machine);
        membership.owner = Some(admission.owner);
        membership.write(&self.places)?;
        self.relink(&mut holder).await;
        self.audit_tie(&request, "Joined", &membership).await;
        Ok(HubStatus { sign_in_url: admission.sign_in_url, ..self.hub().await? })
    }

    async fn change_sharing(&self, change: SharingChange, request: Request) -> Result<HubStatus> {
        let mut holder = self.uplink.holder.lock().await;
        let mut membership = self.membership()?;
        apply(&mut membership, change)?;
        membership.write(&self.places)?;
        self.relink(&mut holder).await;
        self.audit_tie(&request, "Changed what is shared with", &membership).await;
        self.hub().await
    }

    async fn leave_hub(&self, force: bool, request: Request) -> Result<HubStatus> {
        let mut holder = self.uplink.holder.lock().await;
        let membership = match self.membership() {
            Err(damage) if force && damage.kind == ErrorKind::Invalid => None,
            read => Some(read?),
        };
        if let Some(membership) = &membership
            && let Err(error) = dial::leave(membership).await
            && error.kind != ErrorKind::Unauthorized
            && !force
        {
            let hint =
                "With `andon leave --force` it keeps what it has, until you or an admin remove the machine there.";
            return Err(Error::new(error.kind, error.message, hint));
        }
        Membership::remove(&self.places)?;
        self.relink(&mut holder).await;
        self.audit_tie(&request, "Left", &membership.unwrap_or_default()).await;
        self.hub().await
    }

    async fn shared_cards(&self) -> Result<Vec<Card>> {
        let scope = Scope::new(self, LOCAL, &self.membership()?);
        let all = Filter { with_archive: true, ..Filter::default() };
        let look = move |engine: &super::Engine| {
            let cards: Vec<_> = (board::select(&engine.state, &all).into_iter())
                .filter_map(|card| Candidate::of(&card.id, &engine.state))
                .collect();
            (cards, engine.state.settings().clone())
        };
        let ((cards, settings), mut shared) = (self.read(look).await?, Vec::new());
        for card in cards {
            shared.extend(scope.share(&card, &settings).await.map(|shared| shared.card));
        }
        Ok(shared)
    }

    async fn destinations(&self, project: String) -> Result<Vec<Destination>> {
        handover::destinations(self, &super::drive::locate(&project).await?.0).await
    }

    fn report_source(&self, source: String, membership: Membership) {
        tokio::spawn(hold(self.clone(), source, membership));
    }
}
