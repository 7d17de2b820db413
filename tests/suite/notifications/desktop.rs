//! Desktop notices, on a bus of the test's own that can start no program.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::StreamExt;
use zbus::MessageStream;
use zbus::zvariant::OwnedValue;

use super::{AT_ONCE, Agent};
use crate::support::{Machine, Running, eventually, find_program, lacks};

/// The arguments of `Notify` in the Desktop Notifications Specification.
type Notify = (String, u32, String, String, String, Vec<String>, HashMap<String, OwnedValue>, i32);

#[test]
fn a_notice_reaches_the_desktop_as_text() {
    if !cfg!(target_os = "linux") || lacks(&["dbus-daemon"]) {
        return;
    }
    let machine = Machine::new();
    machine.config(&format!("{AT_ONCE}[notifications.channels.desk]\nkind = \"desktop\"\n"));
    let address = machine.bus();
    let unheard = machine.andon(&["notify", "test"]).output().unwrap();
    assert!(!unheard.status.success() && String::from_utf8_lossy(&unheard.stdout).contains("No desktop answers"));

    let policy = r#"<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>"#;
    std::fs::write(machine.root.join("bus.conf"), format!("<busconfig><listen>{address}</listen>{policy}</busconfig>"))
        .unwrap();
    let mut daemon = machine.program(find_program("dbus-daemon").unwrap());
    let _bus = Running(daemon.args(["--nofork", "--config-file=bus.conf"]).spawn().unwrap());
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let _context = runtime.enter();
    let connect = async || {
        zbus::connection::Builder::address(address.as_str())?.name("org.freedesktop.Notifications")?.build().await
    };
    let desktop = eventually(|| runtime.block_on(connect()).map_err(|error| error.to_string()));
    let mut messages = MessageStream::from(&desktop);

    let server = machine.serve();
    let agent = Agent::new(&machine, "s1", "Fix login");
    let id = agent.asks(&server, "echo <b>a</b> && ls");
    let receive = async {
        loop {
            let message = messages.next().await.unwrap().unwrap();
            if let Ok(call) = message.body().deserialize::<Notify>() {
                desktop.reply(&message.header(), &1u32).await.unwrap();
                break call;
            }
        }
    };
    let (_, _, _, summary, body, actions, ..) =
        runtime.block_on(tokio::time::timeout(Duration::from_secs(90), receive)).unwrap();
    eventually(|| {
        let last = server.get("/api/notifications")["channels"][0]["last"].clone();
        if last["failures"] == 0 { Ok(()) } else { Err(last.to_string()) }
    });
    assert_eq!((summary.as_str(), actions[0].as_str()), ("Fix login", "default"));
    let words = "Bash: echo &lt;b&gt;a&lt;/b&gt; &amp;&amp; ls";
    assert_eq!(body, format!("Needs permission · shop\n{words}\nhttp://{}/cards/{id}", server.address));
}
