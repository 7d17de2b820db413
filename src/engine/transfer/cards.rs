//! Fits the cards of a file to this machine, and to who is asking.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::NEEDS_PERSON;
use super::places::Places;
use crate::api::wire::drive::MAX_IMAGE_BYTES;
use crate::board::github::IssueTemplate;
use crate::board::transfer::{Arrival, LeftOut, SavedCard};
use crate::config::{Config, LOCAL};
use crate::engine::{drive, now};

/// Its id here and its content, if it can be used.
pub type Image = Option<(String, Vec<u8>)>;

pub fn decode(images: BTreeMap<String, String>) -> BTreeMap<String, Image> {
    let decode = |text: String| {
        let bytes = BASE64_STANDARD.decode(text).ok().filter(|bytes| bytes.len() <= MAX_IMAGE_BYTES)?;
        Some((drive::image_id(&bytes).ok()?, bytes))
    };
    images.into_iter().map(|(name, text)| (name, decode(text))).collect()
}

pub fn prepare(
    cards: Vec<SavedCard>,
    (config, places, images): (&Config, &Places, &BTreeMap<String, Image>),
    is_person: bool,
    left_out: &mut Vec<LeftOut>,
) -> Vec<Arrival> {
    let template = |text: &Option<String>| text.as_ref()?.parse().ok();
    let templates: HashMap<&Path, IssueTemplate> =
        config.projects.iter().filter_map(|it| Some((it.path.as_path(), template(&it.issue_template)?))).collect();
    let (usual, now) = (IssueTemplate::default(), now());
    let prepare = |mut card: SavedCard| {
        let mut losses = Vec::new();
        if card.machine == LOCAL {
            places.settle(&mut card, &mut losses);
        } else if config.sources.iter().all(|source| source.name != card.machine) {
            losses.push(format!("It shows only once config.toml has a source named “{}”.", card.machine));
        }
        for list in card.image_lists() {
            let count = list.len();
            *list = list.iter().filter_map(|name| Some(images.get(name)?.as_ref()?.0.clone())).collect();
            if list.len() < count {
                losses.push("An image is missing, or is no PNG, JPEG, GIF or WebP file of up to 10 MiB.".to_owned());
            }
        }
        if card.choices.task.as_mut().is_some_and(|task| task.permission_mode.take_if(|_| !is_person).is_some()) {
            losses.push(format!("Only a person may import a permission mode, {NEEDS_PERSON}."));
        }
        let template = card.links.project.as_ref().and_then(|project| templates.get(Path::new(project)));
        card.checked(template.unwrap_or(&usual), losses, now).map_err(|refusal| left_out.push(refusal)).ok()
    };
    cards.into_iter().filter_map(prepare).collect()
}
