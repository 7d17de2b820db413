//! The tray, read back as a panel reads it.

use std::collections::HashMap;
use std::fs;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use zbus::zvariant::{DynamicType, OwnedObjectPath, OwnedValue, Type, Value};
use zbus::{Connection, interface};

use super::Agent;
use crate::support::bus::Bus;
use crate::support::client::{Background, Client};
use crate::support::{Machine, eventually, lacks, write_program};

type Pixmaps = Vec<(i32, i32, Vec<u8>)>;
type Layout = (i32, HashMap<String, OwnedValue>, Vec<OwnedValue>);

const MENU: &str = "com.canonical.dbusmenu";
const AMBER: [u8; 4] = [0xff, 0xff, 0xb2, 0x24];

struct Watcher(Sender<String>);

#[interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    fn register_status_notifier_item(&self, service: String) {
        self.0.send(service).unwrap();
    }
}

struct Panel<'a> {
    bus: &'a Bus,
    connection: Connection,
    item: String,
}

impl<'a> Panel<'a> {
    /// Does `then` once it is on the bus, and returns when an item has registered.
    fn start<T>(bus: &'a Bus, then: impl FnOnce() -> T) -> (T, Self) {
        let (sender, registered) = mpsc::channel();
        let connection = bus.connect(|builder| {
            builder.serve_at("/StatusNotifierWatcher", Watcher(sender.clone()))?.name("org.kde.StatusNotifierWatcher")
        });
        (then(), Self { bus, connection, item: registered.recv_timeout(Duration::from_secs(90)).unwrap() })
    }

    fn call<T: DeserializeOwned + Type>(
        &self,
        (path, interface, method): (&str, &str, &str),
        arguments: impl Serialize + DynamicType,
    ) -> zbus::Result<T> {
        let call = self.connection.call_method(Some(self.item.as_str()), path, Some(interface), method, &arguments);
        self.bus.runtime.block_on(call)?.body().deserialize()
    }

    fn property<T: TryFrom<OwnedValue, Error: std::fmt::Debug>>(&self, name: &str) -> T {
        let get = ("/StatusNotifierItem", "org.freedesktop.DBus.Properties", "Get");
        self.call::<OwnedValue>(get, ("org.kde.StatusNotifierItem", name)).unwrap().try_into().unwrap()
    }

    fn icon(&self) -> Vec<u8> {
        let icons: Pixmaps = self.property("IconPixmap");
        assert_eq!(icons, self.property::<Pixmaps>("AttentionIconPixmap"));
        icons.into_iter().find(|(width, height, _)| (*width, *height) == (22, 22)).unwrap().2
    }

    fn is_amber(&self) -> bool {
        self.icon().chunks(4).filter(|pixel| *pixel == AMBER).count() > 22 * 22 / 2
    }

    /// Each item's id and label. A line has none.
    fn items(&self) -> Vec<(i32, String)> {
        let path: OwnedObjectPath = self.property("Menu");
        let layout = self.call((path.as_str(), MENU, "GetLayout"), (0, -1, Vec::<String>::new()));
        let (_, (_, _, children)): (u32, Layout) = layout.unwrap();
        let item = |child: OwnedValue| {
            let (id, mut properties, _) = Layout::try_from(child).unwrap();
            Some((id, properties.remove("label")?.try_into().unwrap()))
        };
        children.into_iter().filter_map(item).collect()
    }

    #[track_caller]
    fn shows(&self, menu: &[&str]) {
        eventually(|| {
            let labels: Vec<_> = self.items().into_iter().map(|(_, label)| label).collect();
            if labels == menu { Ok(()) } else { Err(format!("{labels:#?}")) }
        });
    }

    fn click(&self, label: &str) {
        let (id, _) = self.items().into_iter().find(|(_, shown)| shown == label).unwrap();
        let path: OwnedObjectPath = self.property("Menu");
        let answer = self.call::<()>((path.as_str(), MENU, "Event"), (id, "clicked", Value::from(0), 0u32));
        assert!(answer.is_ok() || label == "Quit", "{answer:?}");
    }
}

#[test]
fn the_tray_counts_and_opens_the_cards_that_need_you() {
    if lacks(&["dbus-daemon"]) {
        return;
    }
    let machine = Machine::new();
    let (bus, server) = (Bus::start(&machine), machine.serve());
    let _context = bus.runtime.enter();
    let mut command = machine.andon(&["tray"]);
    command.env("BROWSER", "browser");
    let (mut tray, panel) = Panel::start(&bus, || Client::start(command));
    panel.shows(&["Nothing needs you", "Open the board", "Quit"]);
    assert_eq!((panel.property::<String>("Status"), panel.is_amber()), ("Active".to_owned(), false));

    let [done, asking] =
        [("a", "Fix login"), ("b", "Rename a_b to <u>c</u> & d")].map(|(id, prompt)| Agent::new(&machine, id, prompt));
    panel.shows(&["Nothing needs you · 2 working", "Open the board", "Quit"]);
    done.finishes();
    let finished = "Fix login — your turn · shop";
    panel.shows(&["1 needs you · 1 working", finished, "Open the board", "Quit"]);
    let one = panel.icon();
    asking.asks();
    let blocked = "Rename a__b to <u>c</u> & d — permission · shop";
    panel.shows(&["2 need you", blocked, finished, "Open the board", "Quit"]);
    assert_eq!((panel.property::<String>("Status"), panel.is_amber()), ("NeedsAttention".to_owned(), true));
    assert_ne!(panel.icon(), one);
    let (_, _, title, description): (String, Pixmaps, String, String) = panel.property("ToolTip");
    assert_eq!(title, "2 need you");
    assert_eq!(description, format!("Rename a_b to &lt;u&gt;c&lt;/u&gt; &amp; d — permission · shop\n{finished}"));

    panel.click(blocked);
    panel.shows(&["2 need you", "No browser could be opened", blocked, finished, "Open the board", "Quit"]);
    write_program(&machine.root.join("bin/browser"), r#"echo "$1" > "$HOME/opened""#);
    panel.click(blocked);
    let link = eventually(|| {
        let opened = fs::read_to_string(machine.root.join("opened")).unwrap_or_default();
        opened.strip_suffix('\n').map(str::to_owned).ok_or("nothing was opened".to_owned())
    });
    assert!(!link.contains(&server.token) && !tray.errors().contains(&server.token));
    let visit =
        || server.raw(&format!("GET {}", link.strip_prefix(&format!("http://{}", server.address)).unwrap()), &[], "");
    let (first, page) = (visit(), format!("/cards/{}", server.get("/api/cards/b")["id"].as_str().unwrap()));
    assert!(first.head.contains(&format!("location: {}\r", page.to_lowercase())), "{}", first.head);
    assert!(first.head.contains(&server.token));
    assert_eq!(visit().status, 401);

    for number in 0..18 {
        machine.session(&format!("s{number}")).turn("More");
    }
    let more = ["More — done · shop"; 13];
    panel.shows(&[&["20 need you", blocked, finished][..], &more, &["and 5 more", "Open the board", "Quit"]].concat());
    server.edit("a", json!({"type": "archive"}), None).json();
    let more = ["More — done · shop"; 14];
    panel.shows(&[&["19 need you", blocked][..], &more, &["and 4 more", "Open the board", "Quit"]].concat());
    panel.click("Quit");
    assert_eq!(tray.exit_code(), 0);
}

#[test]
fn the_tray_shows_a_lost_server_and_lasts_as_long_as_the_desktop() {
    if lacks(&["dbus-daemon"]) {
        return;
    }
    let machine = Machine::new();
    let background = Background::of(&machine);
    assert!(machine.fail(&["tray"]).contains("No desktop answers"));
    assert_eq!(background.server(), None);

    let mut bus = Bus::start(&machine);
    let handle = bus.runtime.handle().clone();
    let _context = handle.enter();
    let agent = Agent::new(&machine, "a", "Fix login");
    agent.asks();
    let mut tray = Client::start(machine.andon(&["tray"]));
    // By then it is listening for a panel.
    tray.says("Started a server");
    assert!(tray.errors().contains("No panel shows tray icons"));
    let ((), panel) = Panel::start(&bus, || ());
    panel.shows(&["1 needs you", "Fix login — permission · shop", "Open the board", "Quit"]);

    machine.run(&["serve", "--stop"]);
    panel.shows(&["andon is off", "Start the server", "Quit"]);
    assert_eq!((panel.property::<String>("Status"), panel.is_amber()), ("Active".to_owned(), false));
    agent.finishes();
    panel.click("Start the server");
    let menu = ["1 needs you", "Fix login — your turn · shop", "Open the board", "Quit"];
    panel.shows(&menu);

    bus.runtime.block_on(panel.connection.release_name("org.kde.StatusNotifierWatcher")).unwrap();
    Panel::start(&bus, || ()).1.shows(&menu);
    drop(panel);
    bus.daemon.kill();
    assert_eq!(tray.exit_code(), 0);
}
