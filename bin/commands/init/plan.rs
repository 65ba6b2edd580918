//! Works out the changes that set a site up, or take the set-up back. Nothing is written here.
//!
//! The order of the changes keeps the client working if squeeze is killed between any two: the
//! settings never name a file that is not there.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::exclude;
use crate::clients::Client;
use crate::setup::changes::{Changes, Content, read_text};
use crate::setup::launcher::{self, Target};
use crate::setup::recipe::{Choices, FILE_MARK, Recipe};
use crate::setup::record::Record;
use crate::setup::settings::Entry;
use crate::setup::site::Site;
use crate::sys::paths;

#[derive(Default)]
pub struct Plan {
    pub changes: Changes,
    /// What the user should know.
    pub notes: Vec<String>,
    /// Folders to remove afterwards, if they are empty.
    pub spare_folders: Vec<PathBuf>,
}

/// What the client needs at this site, with the entries sorted.
pub fn recipe(client: &dyn Client, site: &Site, choices: &Choices) -> anyhow::Result<Recipe> {
    let original = without_entries(site, site.settings_text()?.as_deref(), Record::of(site)?.as_ref())?;
    let inherited = || {
        let user = site.project.as_ref().and(client.user_site().ok())?;
        user.shell(&user.settings().ok()?)
    };
    let earlier_shell = site.shell(&site.parse(original.as_deref())?).or_else(inherited);
    let mut recipe = client.recipe(site, choices, earlier_shell)?;
    recipe.entries.sort();
    Ok(recipe)
}

/// `program` is the squeeze to install: `choices.binary`, or what that is to be a copy of.
pub fn install(client: &dyn Client, site: &Site, choices: Choices, program: &Path) -> anyhow::Result<Plan> {
    let (current, record) = (site.settings_text()?, Record::of(site)?);
    let original = without_entries(site, current.as_deref(), record.as_ref())?;
    let (recipe, present) = (recipe(client, site, &choices)?, site.parse(current.as_deref())?.entries());
    let written = match current {
        Some(current) if present == recipe.entries => current,
        _ => with_entries(site, original.as_deref(), &recipe.entries)?,
    };

    let mut plan = Plan { notes: recipe.notes, ..Plan::default() };
    let wanted = recipe.files.iter().map(|(path, _)| path.as_path()).chain(site.settings_path());
    exclude::set(site, &Vec::from_iter(wanted), &mut plan.changes)?;
    let is_copied = choices.binary == site.binary_copy();
    if is_copied {
        plan.changes.push(site.binary_copy(), Content::CopyOf(program.to_owned()))?;
        plan.notes.push(format!(
            "The agent could change {}, so {} runs a copy. Run init again after an upgrade.",
            program.display(),
            client.title()
        ));
    }
    if let Some((path, prefix)) = recipe.launcher {
        let target = Target { version: Target::VERSION, binary: choices.binary.clone(), prefix };
        plan.changes
            .push(Target::path(&path), Content::Text(serde_json::to_string_pretty(&target)? + "\n"))?;
        plan.changes.push(path, Content::CopyOf(program.to_owned()))?;
    }
    for path in client.files(site) {
        let text = recipe.files.iter().find(|(wanted, _)| *wanted == path).map(|(_, text)| text.clone());
        plan.set_marked_file(path, text)?;
    }
    let mut folders = record.map(|record| record.folders).unwrap_or_default();
    let future = site.settings_path().and_then(Path::parent).into_iter().chain([site.own_folder.as_path()]);
    let future = future.flat_map(Path::ancestors).filter(|folder| !folder.exists());
    folders.extend(future.chain(plan.changes.new_folders()).map(Path::to_owned));
    let record = Record { version: Record::VERSION, choices, original, written, folders };
    plan.changes.push(Record::path(site), Content::Private(record.to_text()?))?;
    plan.set_settings(site, Some(record.written), &present)?;
    if !is_copied {
        plan.changes.push(site.binary_copy(), Content::Absent)?;
    }
    Ok(plan)
}

pub fn undo(client: &dyn Client, site: &Site) -> anyhow::Result<Plan> {
    let (current, record) = (site.settings_text()?, Record::of(site)?);
    let mut plan = Plan::default();
    let original = without_entries(site, current.as_deref(), record.as_ref())?;
    plan.set_settings(site, original, &site.parse(current.as_deref())?.entries())?;
    for path in client.files(site) {
        plan.set_marked_file(path, None)?;
    }
    let root = site.launcher_root();
    if let Some(target) = Target::of(&root) {
        for path in paths::children(root.clone()).chain([root.clone()]).filter(|path| !path.is_dir()) {
            plan.changes.push(path, Content::Script(target.retired_launcher()))?;
        }
        plan.changes.push(Target::path(&root), Content::Absent)?;
        plan.notes.push(format!(
            "A running {} still calls {}, so that stays as a script that only starts the shell.",
            client.title(),
            launcher::NAME
        ));
    }
    plan.changes.push(site.binary_copy(), Content::Absent)?;
    exclude::set(site, &[], &mut plan.changes)?;
    plan.changes.push(Record::path(site), Content::Absent)?;
    plan.spare_folders.extend(record.into_iter().flat_map(|record| record.folders));
    Ok(plan)
}

impl Plan {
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
        let Some(path) = site.settings_path() else { return Ok(()) };
        let after = site.parse(text.as_deref())?.entries();
        if let Some(change) =
            self.changes.push(path.to_owned(), text.map_or(Content::Absent, Content::Text))?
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
    added.with_context(|| site.settings_name())?;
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
