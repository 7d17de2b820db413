//! Opens the hub's database and brings it up to date. One from a newer release is refused.

use std::fmt::Display;
use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::{AnyConnection, ConnectOptions, Connection, Executor};

use super::failure::known;
use super::{Database, Kind};
use crate::config::{Lock, Places, create_private_dir, project_path};
use crate::error::{Error, ErrorKind, Result};

static MIGRATIONS: Migrator = sqlx::migrate!("migrations/hub");

const CONNECTIONS: u32 = 8;
const CONNECT_LIMIT: Duration = Duration::from_secs(5);
const FOR_SQLITE: &str = "PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; PRAGMA busy_timeout = 30000; \
    PRAGMA fullfsync = ON";
/// A frozen replica must not keep the lock from the others, and a writer must see what the one before it committed.
const FOR_POSTGRES: &str = "SET idle_in_transaction_session_timeout = '15s'; SET statement_timeout = '120s'; \
    SET client_min_messages = warning; SET default_transaction_isolation = 'read committed'";
/// What replicas pass to each other. It is never logged, so it is in no WAL archive.
const RELAY: &str =
    "CREATE UNLOGGED TABLE IF NOT EXISTS relay (replica TEXT NOT NULL, n BIGINT NOT NULL, mail TEXT NOT NULL)";

impl Database {
    /// `address` is a PostgreSQL URL, or an SQLite file. Without it, that is `hub.db` in the hub's folder.
    pub async fn open(address: Option<&str>, places: &Places) -> Result<Self> {
        let (kind, url) = match address.map(str::trim).map(|text| (text, text.split_once("://"))) {
            Some((url, Some(("postgres" | "postgresql", _)))) => {
                (Kind::Postgres { url: url.to_owned() }, url.to_owned())
            }
            Some((_, Some(("sqlite", path)))) | Some((path, None)) if !path.contains('=') => {
                sqlite(&project_path(path.trim_start_matches("sqlite:"), Path::new(".")))?
            }
            None => sqlite(&places.data_dir.join("hub.db"))?,
            Some(_) => {
                let hint = "Give postgres://USER@HOST/NAME, or the path of an SQLite file.";
                return Err(Error::new(ErrorKind::Invalid, "The hub knows no such kind of database", hint));
            }
        };
        // The address is never quoted, since it may hold a password.
        let failure = |cause: &dyn Display| match &kind {
            Kind::Sqlite { path, .. } => Error::file("open", path, cause),
            Kind::Postgres { .. } => {
                let hint = "Check the address, and that the database exists and its user may create tables.";
                Error::new(ErrorKind::Unavailable, format!("PostgreSQL could not be used: {cause}"), hint)
            }
        };
        let explain = |cause: &sqlx::Error| match (known(cause), &kind) {
            (Some((state, hint)), Kind::Sqlite { path, .. }) => {
                Error::new(ErrorKind::Unavailable, format!("The database {} {state}", path.display()), hint)
            }
            _ => failure(cause),
        };
        sqlx::any::install_default_drivers();
        let options = url.parse::<AnyConnectOptions>().map_err(|cause| failure(&cause))?.disable_statement_logging();
        let is_postgres = matches!(kind, Kind::Postgres { .. });
        let set_up = if is_postgres { FOR_POSTGRES } else { FOR_SQLITE };
        // By itself, since a pool would try again and then hide the cause.
        let first = tokio::time::timeout(CONNECT_LIMIT * 3, AnyConnection::connect_with(&options)).await;
        let mut first = first.map_err(|_| failure(&"it does not answer"))?.map_err(|cause| explain(&cause))?;
        first.execute(set_up).await.map_err(|cause| explain(&cause))?;
        if is_postgres {
            let encoding = sqlx::query_scalar::<_, String>("SHOW server_encoding").fetch_one(&mut first).await;
            let encoding = encoding.map_err(|cause| failure(&cause))?;
            if !matches!(encoding.as_str(), "UTF8" | "SQL_ASCII") {
                let hint = "Make one with `createdb --encoding=UTF8 --template=template0 NAME`.";
                return Err(Error::new(ErrorKind::Invalid, format!("The database is in {encoding}, not UTF8"), hint));
            }
        }
        _ = first.close().await;
        let pool = AnyPoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(CONNECT_LIMIT);
        let pool = pool
            .after_connect(move |connection, _| Box::pin(async move { connection.execute(set_up).await.map(drop) }));
        let pool = if is_postgres { pool.after_release(|connection, _| Box::pin(is_fit(connection))) } else { pool };
        let pool = pool.connect_lazy_with(options);
        MIGRATIONS.run(&pool).await.map_err(|cause| match cause {
            MigrateError::VersionMissing(_) => Error::new(
                ErrorKind::Conflict,
                "The database is from a newer release of andon",
                "Upgrade andon. Nothing was changed.",
            ),
            MigrateError::VersionMismatch(_) => Error::new(
                ErrorKind::Conflict,
                "That database is not a hub's",
                "Give the hub one of its own. Nothing was changed.",
            ),
            MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => explain(&cause),
            cause => failure(&cause),
        })?;
        let database = Self {
            pool,
            kind,
            changed: Default::default(),
            turn: Default::default(),
            withdrawn_at: 0.into(),
            owes_scrub: false.into(),
        };
        if database.is_shared() {
            let mut write = database.write().await?;
            write.execute(RELAY).await?;
            write.commit().await?;
        }
        Ok(database)
    }
}

/// After a failover a connection may be silent, or lead to a standby. The pool would keep either.
async fn is_fit(connection: &mut AnyConnection) -> sqlx::Result<bool> {
    let read_only = sqlx::query_scalar::<_, String>("SHOW transaction_read_only").fetch_one(connection);
    Ok(tokio::time::timeout(CONNECT_LIMIT, read_only).await.map_err(|_| sqlx::Error::PoolTimedOut)?? == "off")
}

fn sqlite(path: &Path) -> Result<(Kind, String)> {
    create_private_dir(path.parent().unwrap_or(path))?;
    // SQLite gives its other files the permissions of this one.
    let created = File::options().create(true).append(true).mode(0o600).open(path);
    drop(created.map_err(|cause| Error::file("open", path, cause))?);
    let _lock = Lock::take(&path.with_added_extension("lock"))?.ok_or_else(|| {
        let hint = "Stop it first. Replicas need --database postgres://…";
        Error::new(ErrorKind::Conflict, format!("Another hub is using {}", path.display()), hint)
    })?;
    let parts: Vec<String> =
        path.to_string_lossy().split('/').map(|part| utf8_percent_encode(part, NON_ALPHANUMERIC).to_string()).collect();
    Ok((Kind::Sqlite { path: path.to_owned(), _lock }, format!("sqlite://{}", parts.join("/"))))
}
