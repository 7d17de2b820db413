//! The tray in the menu bar. AppKit keeps the main thread for its event loop, so another thread follows the board.

use std::cell::RefCell;
use std::process::ExitCode;
use std::sync::Arc;

use dispatch2::DispatchQueue;
use objc2::MainThreadMarker;
use objc2_app_kit::{NSApplication, NSApplicationActivationPolicy};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tray_icon::menu::{Menu, MenuEvent, MenuItem, PredefinedMenuItem};
use tray_icon::{Icon, TrayIcon, TrayIconBuilder};

use super::{Entry, View, follow};
use crate::cli::Launcher;
use crate::cli::output::{self, Outcome};
use crate::error::{Error, ErrorKind};

/// The menu bar's 18 points, at two pixels each.
const SIZE: u8 = 36;

type Drawn<T> = Result<T, Box<dyn std::error::Error>>;

thread_local! {
    /// Made at the first view, since the event loop must be running by then.
    static ITEM: RefCell<Option<(TrayIcon, Menu)>> = const { RefCell::new(None) };
}

/// Ends the process, since the event loop never returns.
pub async fn run(launcher: &dyn Launcher) -> Outcome {
    let main_thread = MainThreadMarker::new().expect("commands run on the main thread");
    let application = NSApplication::sharedApplication(main_thread);
    // No icon in the Dock.
    application.setActivationPolicy(NSApplicationActivationPolicy::Accessory);
    let (clicks, clicked) = mpsc::unbounded_channel();
    MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
        _ = serde_json::from_str(event.id.as_ref()).map(|click| clicks.send(click));
    })));
    show(View::STARTING);
    let runtime = Handle::current();
    std::thread::scope(|scope| {
        scope.spawn(|| exit(runtime.block_on(follow(launcher, clicked, async |view| show(view)))));
        application.run();
        exit(Ok(()));
    });
    Ok(())
}

fn exit(outcome: Outcome) {
    std::process::exit((output::conclude(outcome) != ExitCode::SUCCESS).into());
}

fn show(view: View) {
    DispatchQueue::main().exec_async(move || {
        if let Err(cause) = ITEM.with_borrow_mut(|item| draw(item, &view)) {
            let message = format!("The menu bar did not take the icon: {cause}");
            exit(Err(
                Error::new(ErrorKind::Unavailable, message, "`andon status` gives the same in a terminal.").into()
            ));
        }
    });
}

fn draw(item: &mut Option<(TrayIcon, Menu)>, view: &View) -> Drawn<()> {
    let (icon, menu) = match item {
        Some(item) => item,
        None => {
            let menu = Menu::new();
            item.insert((TrayIconBuilder::new().with_menu(Box::new(menu.clone())).build()?, menu))
        }
    };
    icon.set_icon(Some(Icon::from_rgba(view.badge().pixels(SIZE).into_flattened(), SIZE.into(), SIZE.into())?))?;
    icon.set_tooltip(Some(view.summary.tooltip().join("\n")))?;
    // The menu itself stays, as it may be open.
    while menu.remove_at(0).is_some() {}
    // One ampersand would mark the next letter as a key.
    let literal = |label: String| label.replace('&', "&&");
    for entry in view.menu() {
        match entry {
            Entry::Words(words) => menu.append(&MenuItem::new(literal(words), false, None))?,
            Entry::Button(label, click) => {
                menu.append(&MenuItem::with_id(serde_json::to_string(&click)?, literal(label), true, None))?;
            }
            Entry::Line => menu.append(&PredefinedMenuItem::separator())?,
        }
    }
    Ok(())
}
