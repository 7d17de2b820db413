//! One process for each pair, which makes its passes one at a time. It starts on demand, and ends when it is idle.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::process::Command;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::passes::{LOCK, Occasion, Passes, Report};
use super::sync::syncer;
use super::{KEEPER, Pair};
use crate::config::{Lock, own_program};

/// In the pair's home, which both ends make their working folder, as a whole path may be too long.
const SOCKET: &str = "keeper.sock";
const IDLE_LIMIT: Duration = Duration::from_secs(10);
const START_LIMIT: Duration = Duration::from_secs(30);
/// Between two passes while a command runs. A large project gets more.
const PAUSE: Duration = Duration::from_secs(2);
/// For an interrupted command to end on the server.
const DYING: Duration = Duration::from_millis(500);

/// As a grandchild that nobody waits for, since Claude Code kills all that descends from its shell.
pub async fn start(pair: &Pair) -> io::Result<()> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#""$@" &"#, "sh"]).arg(own_program().map_err(io::Error::other)?).arg(KEEPER).arg(&pair.home);
    shell.current_dir("/").process_group(0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    shell.status().await.map(drop)
}

pub async fn run(home: &Path) -> io::Result<()> {
    _ = rustix::process::setsid();
    std::env::set_current_dir(home)?;
    let Some(turn) = Lock::take(&home.join(LOCK)).map_err(io::Error::other)? else { return Ok(()) };
    _ = std::fs::remove_file(SOCKET);
    let (listener, passes) = (UnixListener::bind(SOCKET)?, Arc::new(Mutex::new(Passes::new(home, turn))));
    let mut callers = JoinSet::new();
    // So that the files are there, or the card says why not, before the first command.
    passes.lock().await.make(&Pair::read(home).map_err(io::Error::other)?, Occasion::Before, false).await;
    loop {
        tokio::select! {
            accepted = listener.accept() => {
                // Anew each time, since a launch may have changed the settings.
                let pair = Pair::read(home).map_err(io::Error::other)?;
                callers.spawn(attend(accepted?.0, pair, passes.clone()));
            }
            Some(_) = callers.join_next() => {}
            () = sleep(IDLE_LIMIT), if callers.is_empty() => {
                let pair = Pair::read(home).map_err(io::Error::other)?;
                syncer(pair.settings.sync).rest(&pair).await;
                return Ok(());
            }
        }
    }
}

/// One wrapper, from before its command until after it.
async fn attend(stream: UnixStream, pair: Pair, passes: Arc<Mutex<Passes>>) {
    let (reader, mut writer) = stream.into_split();
    let (mut lines, mut is_running, mut pause) = (BufReader::new(reader).lines(), false, PAUSE);
    loop {
        let Ok(line) = timeout(pause, lines.next_line()).await else {
            if is_running {
                let (mut passes, started) = (passes.lock().await, Instant::now());
                passes.make(&pair, Occasion::During, false).await;
                pause = (started.elapsed() * 4).clamp(PAUSE, PAUSE * 10);
            }
            continue;
        };
        let Some(occasion) = line.ok().flatten().and_then(|line| serde_json::from_str(&line).ok()) else { break };
        let report = passes.lock().await.make(&pair, occasion, true).await;
        is_running = report.failure.is_none() && matches!(occasion, Occasion::Before | Occasion::Again);
        _ = writer.write_all(&line_of(&report)).await;
    }
    if is_running {
        sleep(DYING).await;
        passes.lock().await.make(&pair, Occasion::After, false).await;
    }
}

fn line_of(message: &impl serde::Serialize) -> Vec<u8> {
    [serde_json::to_vec(message).expect("it holds only plain data"), b"\n".to_vec()].concat()
}

/// A wrapper's end of the socket. Its working folder must be the pair's home.
#[derive(Default)]
pub struct Keeper(Option<BufReader<UnixStream>>);

impl Keeper {
    pub async fn ask(&mut self, pair: &Pair, occasion: Occasion) -> Report {
        let (mut first_failure, mut started) = (None::<Instant>, None::<Instant>);
        loop {
            let cause = match self.exchange(occasion).await {
                Ok(report) => return report,
                Err(cause) => cause,
            };
            if first_failure.get_or_insert_with(Instant::now).elapsed() > START_LIMIT {
                return Report { failure: Some(format!("The sync does not start ({cause})")), ..Report::default() };
            }
            if started.is_none_or(|at| at.elapsed() > Duration::from_millis(500)) {
                (_, started) = (start(pair).await, Some(Instant::now()));
            }
            sleep(Duration::from_millis(5)).await;
        }
    }

    async fn exchange(&mut self, occasion: Occasion) -> io::Result<Report> {
        let mut stream = match self.0.take() {
            Some(stream) => stream,
            None => BufReader::new(UnixStream::connect(SOCKET).await?),
        };
        stream.write_all(&line_of(&occasion)).await?;
        let mut line = String::new();
        stream.read_line(&mut line).await?;
        let report = serde_json::from_str(&line)?;
        self.0 = Some(stream);
        Ok(report)
    }
}
