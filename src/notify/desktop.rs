//! The desktop of the machine that the server runs on.

use std::time::Duration;

use notify_rust::Notification;

use super::{Failure, Message, Outlook};

const TIME_LIMIT: Duration = Duration::from_secs(10);

pub async fn send(message: &Message) -> Result<(), Failure> {
    let mut notification = Notification::new();
    notification.appname("andon").summary(&message.title);
    let shown = tokio::time::timeout(TIME_LIMIT, show(notification, message)).await.ok().flatten();
    shown.ok_or_else(|| Failure::new("No desktop answers where andon runs", Outlook::Retry(None)))
}

#[cfg(not(target_os = "macos"))]
async fn show(mut notification: Notification, message: &Message) -> Option<()> {
    use super::message::escaped;
    use crate::board::text::as_entity;

    /// Each notice that can still be clicked holds a connection to the bus.
    const CLICK_LIMIT: Duration = Duration::from_hours(1);

    // The body may hold markup, and the summary may not. Not every desktop has clicks, so the link is spelled out too.
    let link = message.url.as_ref().map(|url| format!("\n{url}")).unwrap_or_default();
    notification.body(&escaped(&(message.body.clone() + &link), usize::MAX, as_entity));
    let Some(url) = message.url.clone() else { return notification.show_async().await.ok().map(drop) };
    let shown = notification.action("default", "Open").show_async().await.ok()?;
    tokio::spawn(async move {
        let clicked = shown.wait_for_action_async(|response| {
            if matches!(response, notify_rust::NotificationResponse::Default) {
                _ = open::that_detached(url);
            }
        });
        _ = tokio::time::timeout(CLICK_LIMIT, clicked).await;
    });
    Some(())
}

#[cfg(target_os = "macos")]
async fn show(mut notification: Notification, message: &Message) -> Option<()> {
    notification.body(&message.body);
    tokio::task::spawn_blocking(move || notification.show().ok().map(drop)).await.ok()?
}
