//! `membership.json`: the hub that this machine has joined, its token there, and what it shares.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::private_file::sync_folder_of;
use super::{Places, user_file};
use crate::board::team::Sharing;
use crate::error::{Error, ErrorKind, Result};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Membership {
    /// An origin.
    pub url: String,
    pub token: String,
    pub machine: String,
    pub owner: Option<String>,
    pub ca_cert: Option<String>,
    pub sharing: Sharing,
    pub exclude: Vec<PathBuf>,
}

impl Membership {
    fn path(places: &Places) -> PathBuf {
        places.data_dir.join("membership.json")
    }

    pub fn read(places: &Places) -> Result<Option<Self>> {
        let path = Self::path(places);
        let parse = |text: String| serde_json::from_str(text.trim_start_matches(user_file::BYTE_ORDER_MARK));
        user_file::read(&path)?.map(parse).transpose().map_err(|cause| {
            let message = format!("{} is damaged at line {}, so nothing is shared", path.display(), cause.line());
            Error::new(ErrorKind::Invalid, message, "Run `andon leave --force`, and join again.")
        })
    }

    pub fn write(&self, places: &Places) -> Result<()> {
        let text = serde_json::to_string_pretty(self).expect("it holds only plain data");
        user_file::replace_privately(&Self::path(places), &text)
    }

    pub fn remove(places: &Places) -> Result<()> {
        let path = Self::path(places);
        std::fs::remove_file(&path)
            .and_then(|()| sync_folder_of(&path))
            .map_err(|cause| Error::file("remove", &path, cause))
    }
}
