//! What `squeeze init` did at one site, so that it can be checked and taken back exactly.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::changes::read_text;
use super::recipe::Choices;
use super::site::Site;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub choices: Choices,
    /// The settings without squeeze's entries, or `None` if there was no such file.
    pub original: Option<String>,
    /// The settings as they were left. While they are still so, `original` can be put back.
    pub written: String,
    /// The folders that did not exist before.
    pub folders: BTreeSet<PathBuf>,
}

impl Record {
    pub const VERSION: u32 = 1;

    pub fn path(site: &Site) -> PathBuf {
        site.own_folder.join("record.json")
    }

    /// A damaged record counts as none, since squeeze's entries can be found without it.
    pub fn of(site: &Site) -> anyhow::Result<Option<Record>> {
        let path = Record::path(site);
        let text = read_text(&path).ok().flatten().unwrap_or_default();
        let Ok(record) = serde_json::from_str::<serde_json::Value>(&text) else { return Ok(None) };
        let is_newer = record["version"].as_u64() > Some(Record::VERSION.into());
        ensure!(!is_newer, "{} was written by a newer squeeze: use that one", path.display());
        Ok(serde_json::from_value(record).ok())
    }

    pub fn to_text(&self) -> anyhow::Result<String> {
        Ok(serde_json::to_string_pretty(self).context("cannot record the set-up")? + "\n")
    }
}
