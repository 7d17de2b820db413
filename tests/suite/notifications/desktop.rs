//! Desktop notices, on a bus of the test's own.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::StreamExt;
use zbus::MessageStream;
use zbus::zvariant::OwnedValue;

use super::{AT_ONCE, Agent};
use crate::support::bus::Bus;
use crate::support::{Machine, eventually, lacks};

/// The arguments of `Notify` in the Desktop Notifications Specification.
type Notify = (String, u32, String, String, String, Vec<String>, HashMap<String, OwnedValue>, i32);

#[test]
fn a_notice_reaches_the_desktop_as_text() {
    if !cfg!(target_os = "linux") || lacks(&["dbus-daemon"]) {
        return;
    }
    let machine = Machine::new();
    machine.config(&format!("{AT_ONCE}[notifications.channels.desk]\nkind = \"desktop\"\n"));
    let unheard = machine.andon(&["notify", "test"]).output().unwrap();
    assert!(!unheard.status.success() && String::from_utf8_lossy(&unheard.stdout).contains("No desktop answers"));

    let bus = Bus::start(&machine);
    let _context = bus.runtime.enter();
    let desktop = bus.connect(|builder| builder.name("org.freedesktop.Notifications"));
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
        bus.runtime.block_on(tokio::time::timeout(Duration::from_secs(90), receive)).unwrap();
    eventually(|| {
        let last = server.get("/api/notifications")["channels"][0]["last"].clone();
        if last["failures"] == 0 { Ok(()) } else { Err(last.to_string()) }
    });
    assert_eq!((summary.as_str(), actions[0].as_str()), ("Fix login", "default"));
    let words = "Bash: echo &lt;b&gt;a&lt;/b&gt; &amp;&amp; ls";
    assert_eq!(body, format!("Needs permission · shop\n{words}\nhttp://{}/cards/{id}", server.address));
}
