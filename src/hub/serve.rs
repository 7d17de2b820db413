//! Starts a replica, and ends it cleanly.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::timeout;

use super::board::{Mirror, follow};
use super::database::Database;
use super::machines::{Intake, Switchboard, listen, post_mail, take_in};
use super::people::Caller;
use super::upkeep::{keep_pruning, watch_replicas};
use super::{Hub, Shared, new_id, now, routes};
use crate::api::network::{self, Connection};
use crate::api::wire::link::encode;
use crate::api::wire::team::NewInvitation;
use crate::api::{HubOptions, RunningHub, ServerFile};
use crate::board::team::Role;
use crate::config::{Places, create_private_dir, write_through_draft};
use crate::error::Result;

const DEFAULT_PORT: u16 = 2637;
const MAIL_BACKLOG: usize = 4096;
/// For requests that are under way, and then again for the database.
const GRACE: Duration = Duration::from_secs(5);

struct Replica {
    hub: Shared,
    file: ServerFile,
    path: PathBuf,
    /// Its lock tells commands that the file can be believed.
    _held: Option<File>,
    server: JoinHandle<()>,
    tasks: JoinSet<()>,
}

pub async fn start(places: &Places, options: HubOptions) -> Result<Box<dyn RunningHub>> {
    let own = places.of_hub();
    create_private_dir(&own.data_dir)?;
    // Each machine and each viewer takes a descriptor, and the usual soft limit is 1024.
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    _ = rustix::process::setrlimit(
        rustix::process::Resource::Nofile,
        rustix::process::Rlimit { current: limit.maximum, ..limit },
    );
    let database = Database::open(options.database.as_deref(), &own).await?;
    let (listener, addresses) = network::listen(Some(options.port.unwrap_or(DEFAULT_PORT)), options.reach).await?;
    let ((pushes, intake), (mail, outgoing)) = (mpsc::unbounded_channel(), mpsc::channel(MAIL_BACKLOG));
    let hub = Arc::new(Hub {
        replica: new_id("replica"),
        database,
        addresses,
        mirror: Mirror::new(),
        intake: Intake(pushes),
        switchboard: Switchboard::new(mail),
        metrics: Default::default(),
        is_stopping: Default::default(),
    });
    let token = hub.operator_token(&own.token_file()).await?;
    hub.beat().await?;
    hub.catch_up().await?;

    let mut tasks = JoinSet::new();
    tasks.spawn(follow(hub.clone()));
    tasks.spawn(take_in(hub.clone(), intake));
    tasks.spawn(listen(hub.clone()));
    tasks.spawn(post_mail(hub.clone(), outgoing));
    tasks.spawn(watch_replicas(hub.clone()));
    tasks.spawn(keep_pruning(hub.clone(), options.retention));
    let (app, mut stopping) =
        (routes::app(hub.clone()).into_make_service_with_connect_info::<Connection>(), hub.is_stopping.subscribe());
    let stopped = async move { _ = stopping.wait_for(|is_stopping| *is_stopping).await };
    let server = tokio::spawn(async { _ = axum::serve(listener, app).with_graceful_shutdown(stopped).await });

    let public_url = hub.addresses.public.as_ref().map(|public| public.origin.clone());
    let file = ServerFile { url: hub.addresses.local_url(), token, pid: std::process::id(), public_url };
    // Under the lock, since replicas on one host may share the folder.
    let write = hub.database.write().await?;
    let mut held = None;
    write_through_draft(&places.hub_file(), |draft| {
        held.insert(draft.try_clone()?).lock()?;
        draft.write_all(encode(&file).as_bytes())
    })?;
    drop(write);
    Ok(Box::new(Replica { hub, file, path: places.hub_file(), _held: held, server, tasks }))
}

#[async_trait]
impl RunningHub for Replica {
    fn file(&self) -> &ServerFile {
        &self.file
    }

    async fn first_invitation(&self) -> Result<Option<String>> {
        if self.hub.people().await?.iter().any(|person| person.role == Role::Admin && person.has_password) {
            return Ok(None);
        }
        let new = NewInvitation { role: Some(Role::Admin), expires_in_seconds: Some(3600), ..NewInvitation::default() };
        Ok(Some(self.hub.invite(&Caller::operator(), new).await?.url))
    }

    async fn admit_source(&self, name: &str) -> Result<String> {
        self.hub.admit_source(name).await
    }

    async fn stop(mut self: Box<Self>) {
        self.hub.is_stopping.send_replace(true);
        _ = timeout(GRACE, &mut self.server).await;
        self.tasks.shutdown().await;
        let farewell = async {
            _ = self.hub.bury(&self.hub.replica, now()).await;
            self.hub.database.pool.close().await;
        };
        _ = timeout(GRACE, farewell).await;
        if ServerFile::at(&self.path).is_some_and(|file| file.pid == self.file.pid) {
            _ = std::fs::remove_file(&self.path);
        }
    }
}
