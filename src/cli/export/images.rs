//! The images that a page embeds, up to a limit.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;

use super::part::Image;
use crate::api::Client;
use crate::board::conversation::{Entry, IMAGE_MARK};
use crate::error::Result;

pub const MAX_BYTES: usize = 32 << 20;
/// No SVG, which can hold a script.
const TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// How andon hands a stored image to Claude.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^@"/.*/images/([0-9a-f]{32}\.(?:png|jpg|gif|webp))" *$"#).expect("the pattern is valid")
});

#[derive(Default)]
pub struct Album {
    pub embedded: u64,
    pub left_out: u64,
    bytes: usize,
}

impl Album {
    /// Gives the entry's images, and takes the lines that stand for them out of its text.
    pub async fn take(
        &mut self,
        client: &Client,
        card: &str,
        agent: Option<&str>,
        entry: &mut Entry,
    ) -> Result<Vec<Image>> {
        let mut images = Vec::new();
        if entry.text.lines().any(|line| line == IMAGE_MARK) {
            let inside = client.entry_images(card, &entry.id, agent).await?;
            images.extend(inside.iter().filter_map(|image| self.add(&BASE64_STANDARD.decode(&image.base64).ok()?)));
        }
        let (mut marks, mut kept) = (images.len(), Vec::new());
        for line in entry.text.lines() {
            let stored = match MENTION.captures(line).filter(|_| entry.tool.is_none()) {
                // One that is not stored here stays the path that Claude got.
                Some(found) => client.image(&found[1]).await.ok().and_then(|bytes| self.add(&bytes)),
                None => None,
            };
            match stored {
                Some(image) => images.push(image),
                None if line == IMAGE_MARK && marks > 0 => marks -= 1,
                None => kept.push(line),
            }
        }
        if !images.is_empty() {
            entry.text = kept.join("\n");
        }
        Ok(images)
    }

    fn add(&mut self, bytes: &[u8]) -> Option<Image> {
        let media_type = infer::get(bytes).map(|kind| kind.mime_type()).filter(|kind| TYPES.contains(kind))?;
        if self.bytes + bytes.len() > MAX_BYTES {
            self.left_out += 1;
            return Some(Image::LeftOut);
        }
        (self.bytes, self.embedded) = (self.bytes + bytes.len(), self.embedded + 1);
        Some(Image::Embedded(format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))))
    }
}
