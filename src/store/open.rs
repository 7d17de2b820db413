//! Opens the store and brings it up to date. One from a newer release is refused before anything is written.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use sqlx::ConnectOptions;
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};

use super::{Store, failure};
use crate::error::{Error, ErrorKind, Result};

static MIGRATIONS: Migrator = sqlx::migrate!();
/// The last migration that changed how cards and timelines are stored.
const CARDS_AS_TODAY: i64 = 1;

impl Store {
    /// The caller must hold the lock.
    pub async fn open(path: &Path) -> Result<Self> {
        // SQLite gives its other files the permissions of this one.
        let created = File::options().create(true).append(true).mode(0o600).open(path);
        drop(created.map_err(|cause| Error::file("open", path, cause))?);
        let store = Self::connect(path).await?;
        if store.version().await? < latest_version() {
            let wal = sqlx::query("PRAGMA journal_mode = WAL").execute(&store.pool).await;
            wal.map_err(|cause| store.failure("set up", &cause))?;
            MIGRATIONS.run(&store.pool).await.map_err(|cause| match cause {
                MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _) => {
                    store.failure("upgrade", &cause)
                }
                cause => Error::file("upgrade", path, cause),
            })?;
        }
        Ok(store)
    }

    /// For a reader that will write nothing. `None` if there is no store yet.
    pub async fn open_existing(path: &Path) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let store = Self::connect(path).await?;
        Ok((store.version().await? >= CARDS_AS_TODAY).then_some(store))
    }

    async fn connect(path: &Path) -> Result<Self> {
        // The cards are read once and then live in the state, so 256 KiB of pages are plenty.
        let options =
            SqliteConnectOptions::new().filename(path).pragma("cache_size", "-256").disable_statement_logging();
        // On macOS a plain fsync leaves the data in the drive's cache.
        let options = options.pragma("fullfsync", "ON");
        let pool = SqlitePoolOptions::new()
            .max_connections(1)
            .idle_timeout(None)
            .max_lifetime(None)
            .test_before_acquire(false);
        let pool = pool.connect_with(options).await.map_err(|cause| failure(path, "open", &cause))?;
        Ok(Self { pool, path: path.to_owned() })
    }

    /// The number of the last migration that was applied, which is zero for a new store.
    async fn version(&self) -> Result<i64> {
        let read = async {
            let migrated: bool =
                sqlx::query_scalar("SELECT count(*) > 0 FROM sqlite_schema WHERE name = '_sqlx_migrations'")
                    .fetch_one(&self.pool)
                    .await?;
            if !migrated {
                return Ok(0);
            }
            sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations").fetch_one(&self.pool).await
        };
        let (version, latest) = (read.await.map_err(|cause| self.failure("read", &cause))?, latest_version());
        if version > latest {
            self.close().await;
            let path = self.path.display();
            let message = format!(
                "The store {path} is from a newer release of andon: its format is {version}, and this release knows {latest}"
            );
            return Err(Error::new(
                ErrorKind::Conflict,
                message,
                "Upgrade andon, or set ANDON_HOME to another folder. Nothing was changed.",
            ));
        }
        Ok(version)
    }
}

fn latest_version() -> i64 {
    MIGRATIONS.iter().map(|migration| migration.version).max().unwrap_or(0)
}
