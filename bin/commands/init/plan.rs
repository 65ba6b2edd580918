//! Works out the changes that set a site up, or take the set-up back. Nothing is written here.
//!
//! The order of the changes keeps the client working if squeeze is killed between any two: the
//! settings never name a file that is not there.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::changes::{Changes, Content, read_text};
use super::exclude;
use super::recipe::{self, Choices, FILE_MARK};
use super::record::Record;
use super::settings::{Entry, PREFIX_VARIABLE, Settings};
use super::site::Site;
use crate::clients::Client;
use crate::clients::launcher::{self, Target};

#[derive(Default)]
pub struct Plan {
    pub changes: Changes,
    /// What the user should know.
    pub notes: Vec<String>,
    /// Folders to remove afterwards, if they are empty.
    pub spare_folders: Vec<PathBuf>,
}

pub fn install(site: &Site, choices: Choices) -> anyhow::Result<Plan> {
    if let Some(project) = &site.project {
        for path in [&choices.binary, &site.own_folder] {
            let is_inside = path.canonicalize().as_ref().unwrap_or(path).starts_with(project);
            ensure!(!is_inside, "{} is inside the project, where the agent could change it", path.display());
        }
    }
    let (current, record) = (read_text(&site.settings_path())?, Record::of(site)?);
    let original = without_entries(site, current.as_deref(), record.as_ref())?;
    let (entries, present) = (recipe::entries(site, &choices)?, site.parse(current.as_deref())?.entries());
    let written = match current {
        Some(current) if present == entries => current,
        _ => with_entries(site, original.as_deref(), &entries)?,
    };

    let mut plan = Plan::default();
    let files = recipe::files(site, &choices)?;
    let wanted = files.iter().filter(|(_, text)| text.is_some()).map(|(path, _)| path.clone());
    exclude::set(site, &Vec::from_iter(wanted.chain([site.settings_path()])), &mut plan.changes)?;
    if site.client == Client::Claude {
        plan.add_launcher(site, &choices.binary, &site.parse(original.as_deref())?)?;
    }
    for (path, text) in files {
        plan.set_marked_file(path, text)?;
    }
    let mut folders = record.map(|record| record.folders).unwrap_or_default();
    let future = [site.folder.as_path(), &site.own_folder].map(Path::ancestors).into_iter().flatten();
    folders.extend(
        future.filter(|folder| !folder.exists()).chain(plan.changes.new_folders()).map(Path::to_owned),
    );
    let record = Record { version: Record::VERSION, choices, original, written, folders };
    plan.changes.push(Record::path(site), Content::Private(record.to_text()?))?;
    plan.set_settings(site, Some(record.written), &present)?;
    Ok(plan)
}

pub fn undo(site: &Site) -> anyhow::Result<Plan> {
    let (current, record) = (read_text(&site.settings_path())?, Record::of(site)?);
    let mut plan = Plan::default();
    let original = without_entries(site, current.as_deref(), record.as_ref())?;
    plan.set_settings(site, original, &site.parse(current.as_deref())?.entries())?;
    for (path, _) in recipe::files(site, &Choices::default())? {
        plan.set_marked_file(path, None)?;
    }
    if let Some(target) = Target::of(&site.launcher()) {
        plan.changes.push(site.launcher(), Content::Script(recipe::retired_launcher(&target.prefix)))?;
        plan.changes.push(Target::path(&site.launcher()), Content::Absent)?;
        plan.notes.push(format!(
            "A running Claude Code still calls {}, so that stays as a script that only starts the shell.",
            launcher::NAME
        ));
    }
    exclude::set(site, &[], &mut plan.changes)?;
    plan.changes.push(Record::path(site), Content::Absent)?;
    plan.spare_folders.extend(record.into_iter().flat_map(|record| record.folders));
    Ok(plan)
}

impl Plan {
    fn add_launcher(&mut self, site: &Site, binary: &Path, original: &Settings) -> anyhow::Result<()> {
        let prefix = earlier_prefix(site, original);
        if !prefix.is_empty() {
            self.notes.push(format!("Your own shell prefix still runs every command: {}", prefix.join(" ")));
        }
        let target = Target { version: Target::VERSION, binary: binary.to_owned(), prefix };
        let target = serde_json::to_string_pretty(&target)? + "\n";
        self.changes.push(Target::path(&site.launcher()), Content::Text(target))?;
        self.changes.push(site.launcher(), Content::CopyOf(binary.to_owned()))?;
        Ok(())
    }

    /// Writes or removes one of squeeze's files. One without the mark is the user's, and stays.
    fn set_marked_file(&mut self, path: PathBuf, text: Option<String>) -> anyhow::Result<()> {
        if read_text(&path).is_ok_and(|present| present.is_none_or(|text| text.contains(FILE_MARK))) {
            self.changes.push(path, text.map_or(Content::Absent, Content::Text))?;
        } else if text.is_some() {
            self.notes.push(format!("{} is your own, and stays as it is.", path.display()));
        }
        Ok(())
    }

    fn set_settings(&mut self, site: &Site, text: Option<String>, before: &[Entry]) -> anyhow::Result<()> {
        let after = site.parse(text.as_deref())?.entries();
        if let Some(change) =
            self.changes.push(site.settings_path(), text.map_or(Content::Absent, Content::Text))?
        {
            let removed =
                before.iter().filter(|entry| !after.contains(entry)).map(|entry| format!("- {entry}"));
            let added =
                after.iter().filter(|entry| !before.contains(entry)).map(|entry| format!("+ {entry}"));
            change.details = removed.chain(added).collect();
        }
        Ok(())
    }
}

fn with_entries(site: &Site, original: Option<&str>, entries: &[Entry]) -> anyhow::Result<String> {
    let settings = site.parse(original)?;
    let added = entries.iter().try_for_each(|entry| settings.add(entry));
    added.with_context(|| site.settings_path().display().to_string())?;
    Ok(settings.to_string())
}

/// The settings as they would be had squeeze never been set up: the original bytes, if nobody has
/// edited them since.
fn without_entries(
    site: &Site,
    current: Option<&str>,
    record: Option<&Record>,
) -> anyhow::Result<Option<String>> {
    let settings = site.parse(current)?;
    match record {
        Some(record) if current == Some(&record.written) => return Ok(record.original.clone()),
        // With nothing else of squeeze's, a rule for `squeeze show` is the user's own.
        None if settings.entries().iter().all(|entry| *entry == Entry::RecallRule) => {
            return Ok(current.map(String::from));
        }
        _ => settings.remove_entries(&site.parse(record.and_then(|record| record.original.as_deref()))?),
    }
    let text = settings.to_string();
    let was_absent = record.is_some_and(|record| record.original.is_none());
    let is_bare = text.split_whitespace().collect::<String>() == "{}";
    Ok((current.is_some() && !(was_absent && is_bare)).then_some(text))
}

/// The shell prefix that would apply without squeeze, as a program and its arguments.
fn earlier_prefix(site: &Site, original: &Settings) -> Vec<String> {
    let inherited = || {
        site.project.as_ref()?;
        site.shared_prefix().or_else(|| Site::for_user(site.client).ok()?.settings().ok()?.prefix())
    };
    let recorded = || Target::of(&site.launcher()).map(|target| target.prefix);
    let exported = || env::var(PREFIX_VARIABLE).ok().filter(|prefix| !prefix.is_empty());
    // Inside Claude Code the variable comes from some project's settings, not from the user's shell.
    let (prefix, is_in_client) = (original.prefix().or_else(inherited), env::var_os("CLAUDECODE").is_some());
    match prefix.or_else(|| exported().filter(|_| !is_in_client)) {
        Some(own) if launcher::is_launcher(&own) => {
            Target::of(own.as_ref()).map(|t| t.prefix).unwrap_or_default()
        }
        // Claude Code takes all before the last ` -` as the program.
        Some(prefix) => match prefix.rfind(" -") {
            Some(at) => {
                [&prefix[..at]].into_iter().chain(prefix[at..].split_whitespace()).map(Into::into).collect()
            }
            None => vec![prefix],
        },
        None => recorded().filter(|_| is_in_client).unwrap_or_default(),
    }
}
