//! A real PostgreSQL in a scratch folder, on a socket there.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::TempDir;

use crate::support::{find_program, skip};

/// It refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    folder: TempDir,
    programs: PathBuf,
}

/// Debian keeps them off the path.
fn programs() -> Option<PathBuf> {
    let of_debian =
        std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().map(|it| it.unwrap().path().join("bin/initdb"));
    Some(of_debian.filter(|initdb| initdb.exists()).max().or_else(|| find_program("initdb"))?.parent()?.to_owned())
}

impl Postgres {
    pub fn start() -> Option<Self> {
        let Some(programs) = programs() else {
            skip("PostgreSQL is not installed");
            return None;
        };
        let postgres = Self { folder: tempfile::tempdir().unwrap(), programs };
        if rustix::process::geteuid().is_root() {
            std::os::unix::fs::chown(postgres.folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        postgres.run("initdb", &["--no-sync", "--auth=trust", "--username=andon", "--encoding=UTF8", "--locale=C"]);
        postgres.resume();
        Some(postgres)
    }

    fn command(&self, program: &str) -> Command {
        let (mut command, folder) = (Command::new(self.programs.join(program)), self.folder.path());
        command.env_clear().current_dir(folder).env("PGDATA", folder.join("data")).env("PGHOST", folder);
        command.env("PGUSER", "andon").env("PGDATABASE", "postgres");
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    #[track_caller]
    fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = self.command(program).args(arguments).output().unwrap();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn resume(&self) {
        let settings = format!("-c listen_addresses='' -c fsync=off -k {}", self.folder.path().display());
        self.run("pg_ctl", &["start", "--wait", "--log=log", "-o", &settings]);
    }

    /// As a power cut would.
    pub fn crash(&self) {
        self.run("pg_ctl", &["stop", "--wait", "--mode=immediate"]);
    }

    pub fn url(&self) -> String {
        format!("postgres://andon@localhost/postgres?host={}", self.folder.path().display())
    }

    pub fn behind_a_firewall(&self) -> Firewall {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("postgres://andon@{}/postgres", listener.local_addr().unwrap());
        let (socket, era) = (self.folder.path().join(".s.PGSQL.5432"), Arc::new(AtomicUsize::new(0)));
        let firewall = Firewall { url, era: era.clone() };
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = UnixStream::connect(&socket) else { return };
                pass_on(client.try_clone().unwrap(), server.try_clone().unwrap(), era.clone());
                pass_on(server, client, era.clone());
            }
        });
        firewall
    }

    pub fn sql(&self, query: &str) -> String {
        self.run("psql", &["--no-align", "--tuples-only", "--command", query]).trim().to_owned()
    }

    /// Without the lines that only some versions know.
    pub fn dump(&self) -> String {
        let dump = self.run("pg_dump", &["--no-owner"]);
        let is_plain =
            |line: &&str| !["--", "\\restrict", "\\unrestrict", "SET "].iter().any(|it| line.starts_with(it));
        dump.lines().filter(|line| !line.is_empty()).filter(is_plain).flat_map(|line| [line, "\n"]).collect()
    }

    pub fn restore(&self, dump: &[u8]) {
        std::fs::write(self.folder.path().join("dump.sql"), dump).unwrap();
        self.run("psql", &["--set=ON_ERROR_STOP=1", "--file=dump.sql"]);
    }

    /// Every row that was ever written is in the log, whether or not it is still in a table.
    pub fn has_ever_held(&self, text: &str) -> bool {
        let log = std::fs::read_dir(self.folder.path().join("data/pg_wal")).unwrap().flatten();
        let logged = log.filter_map(|file| std::fs::read(file.path()).ok());
        let mut all = logged.chain([self.run("pg_dump", &[]).into_bytes()]);
        all.any(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        _ = self.command("pg_ctl").args(["stop", "--mode=immediate"]).output();
    }
}

pub struct Firewall {
    pub url: String,
    era: Arc<AtomicUsize>,
}

impl Firewall {
    /// They stay open at both ends, and carry nothing more. New ones work.
    pub fn forget_connections(&self) {
        self.era.fetch_add(1, Ordering::SeqCst);
    }
}

fn pass_on(mut from: impl Read + Send + 'static, mut to: impl Write + Send + 'static, era: Arc<AtomicUsize>) {
    let born = era.load(Ordering::SeqCst);
    std::thread::spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if era.load(Ordering::SeqCst) == born {
                _ = to.write_all(&buffer[..length]);
            }
        }
    });
}
