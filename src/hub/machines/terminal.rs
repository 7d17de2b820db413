//! A machine's terminal, for a viewer on the hub.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::sync::mpsc;

use super::switchboard::{Line, silent};
use crate::api::backend::{Viewer, ViewerInput};
use crate::api::wire::link::{PING_INTERVAL, Response, TERMINAL_WINDOW, TerminalInput, ToMachine, Wish};
use crate::api::wire::terminals::TerminalSize;
use crate::board::audit::AuditKind;
use crate::board::team::Grant;
use crate::error::Result;
use crate::hub::people::Caller;
use crate::hub::{Hub, Shared};

const OPEN_LIMIT: Duration = Duration::from_secs(30);

impl Hub {
    pub async fn view(self: Shared, by: Caller, card: String, terminal: String, size: TerminalSize) -> Result<Viewer> {
        let entry = self.find(&card).await?;
        let (machine, sender) = entry.reach(Grant::Terminals, &by)?;
        let mut write = self.database.write().await?;
        write
            .record(
                None,
                &entry.about(by.event(AuditKind::Command, format!("Asked {} to show a terminal", machine.name))),
            )
            .await?;
        write.commit().await?;
        let mut line = self.call(&machine, sender, Wish::Terminal { card: entry.local_id(), terminal, size })?;
        line.outcome(OPEN_LIMIT).await.ok_or_else(|| silent(&machine))??;
        let ((shown, output), (input, typed)) = (mpsc::channel(4), mpsc::channel(4));
        tokio::spawn(carry(line, shown, typed));
        Ok(Viewer { output, input })
    }
}

async fn carry(mut line: Line, shown: mpsc::Sender<axum::body::Bytes>, mut typed: mpsc::Receiver<ViewerInput>) {
    let (mut taken, mut pings) = (0, tokio::time::interval(PING_INTERVAL));
    loop {
        // Keys still pass while the viewer has no room for output.
        let output = async { Some((shown.reserve().await.ok()?, line.next().await?)) };
        let input = tokio::select! {
            output = output => {
                let Some((room, Response::Output(output))) = output else { break };
                room.send(BASE64_STANDARD.decode(output).unwrap_or_default().into());
                taken += 1;
                if taken < TERMINAL_WINDOW / 2 {
                    continue;
                }
                TerminalInput::Credit(std::mem::take(&mut taken))
            }
            input = typed.recv() => match input {
                Some(ViewerInput::Keys(keys)) => TerminalInput::Keys(BASE64_STANDARD.encode(keys)),
                Some(ViewerInput::Resize(size)) => TerminalInput::Resize(size),
                None => break,
            },
            _ = pings.tick() => TerminalInput::Credit(std::mem::take(&mut taken)),
        };
        line.send(ToMachine::Terminal { call: line.call.clone(), input });
    }
    line.send(ToMachine::Terminal { call: line.call.clone(), input: TerminalInput::Close });
}
