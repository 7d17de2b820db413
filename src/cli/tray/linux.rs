//! The tray as a StatusNotifierItem on the session's D-Bus.

use std::fmt::Display;

use ksni::menu::StandardItem;
use ksni::{Icon, MenuItem, OfflineReason, Status, ToolTip, TrayMethods};
use tokio::sync::mpsc::{self, UnboundedSender};

use super::icon::Badge;
use super::{Click, Entry, View, follow};
use crate::cli::Launcher;
use crate::cli::output::{self, Outcome};
use crate::cli::summary::as_markup;
use crate::error::{Error, ErrorKind};

/// A panel picks the nearest, and blurs it if it has to scale it.
const SIZES: [u8; 6] = [16, 22, 24, 32, 48, 64];

struct Item {
    view: View,
    /// Of the view's badge. ksni asks for them at every change.
    icons: Vec<Icon>,
    clicks: UnboundedSender<Click>,
}

pub async fn run(launcher: &dyn Launcher) -> Outcome {
    let bus = zbus::Connection::session().await.map_err(no_desktop)?;
    let (clicks, clicked) = mpsc::unbounded_channel();
    let item = Item { view: View::STARTING, icons: icons(View::STARTING.badge()), clicks };
    // At login it may start before the panel does.
    let handle = item.assume_sni_available(true).spawn().await.map_err(no_desktop)?;
    tokio::select! {
        outcome = follow(launcher, clicked, async |view| _ = handle.update(|item| item.show(view)).await) => outcome,
        // The person has logged out.
        () = bus.closed() => Ok(()),
    }
}

fn no_desktop(cause: impl Display) -> Error {
    let hint = "The tray needs a desktop session with D-Bus. `andon status` gives the same in a terminal.";
    Error::new(ErrorKind::Unavailable, format!("No desktop answers: {cause}"), hint)
}

fn icons(badge: Badge) -> Vec<Icon> {
    let icon = |size: u8| {
        let data = badge.pixels(size).into_iter().flat_map(|[red, green, blue, alpha]| [alpha, red, green, blue]);
        Icon { width: size.into(), height: size.into(), data: data.collect() }
    };
    SIZES.map(icon).into()
}

impl Item {
    fn show(&mut self, view: View) {
        if view.badge() != self.view.badge() {
            self.icons = icons(view.badge());
        }
        self.view = view;
    }
}

impl ksni::Tray for Item {
    const MENU_ON_ACTIVATE: bool = true;

    fn id(&self) -> String {
        "andon".to_owned()
    }

    fn title(&self) -> String {
        self.id()
    }

    /// Never `Passive`, for which panels hide the icon.
    fn status(&self) -> Status {
        if self.view.summary.needs().is_empty() { Status::Active } else { Status::NeedsAttention }
    }

    fn icon_pixmap(&self) -> Vec<Icon> {
        self.icons.clone()
    }

    fn attention_icon_pixmap(&self) -> Vec<Icon> {
        self.icons.clone()
    }

    fn tool_tip(&self) -> ToolTip {
        let mut lines = self.view.summary.tooltip();
        ToolTip { title: lines.remove(0), description: as_markup(&lines.join("\n")), ..ToolTip::default() }
    }

    fn menu(&self) -> Vec<MenuItem<Self>> {
        // One underscore would mark the next letter as a key.
        let labelled = |label: String| StandardItem { label: label.replace('_', "__"), ..StandardItem::default() };
        let item = |entry| match entry {
            Entry::Words(words) => StandardItem { enabled: false, ..labelled(words) }.into(),
            Entry::Button(label, click) => {
                let activate = Box::new(move |item: &mut Self| _ = item.clicks.send(Click::clone(&click)));
                StandardItem { activate, ..labelled(label) }.into()
            }
            Entry::Line => MenuItem::Separator,
        };
        self.view.menu().into_iter().map(item).collect()
    }

    fn watcher_offline(&self, _: OfflineReason) -> bool {
        let hint = "The icon appears as soon as one does. GNOME needs its AppIndicator extension for that.";
        output::note("No panel shows tray icons", hint);
        true
    }
}
