//! Keeping a project's set-up out of its commits, through the repository's own list of excluded files.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::ensure;

use crate::git;
use crate::setup::changes::{Changes, Content, read_text};
use crate::setup::site::Site;

/// Has git ignore exactly `files` for this site. A file that git tracks is an error.
pub fn set(site: &Site, files: &[&Path], changes: &mut Changes) -> anyhow::Result<()> {
    let Some(project) = &site.project else { return Ok(()) };
    let place = git::output(project, &["rev-parse", "--git-path", "info/exclude", "--show-prefix"]);
    let Some((list, subfolder)) =
        place.as_deref().and_then(|place| place.strip_suffix('\n')?.split_once('\n'))
    else {
        return Ok(());
    };
    let list = project.join(list);
    let mark = format!("# squeeze init: {}\n", site.own_folder.file_name().unwrap_or_default().display());
    let mut text = String::new();
    for file in files.iter().filter_map(|file| file.strip_prefix(project).ok()?.to_str()) {
        ensure!(
            git::output(project, &["ls-files", "--", file]).is_none_or(|tracked| tracked.is_empty()),
            "git tracks {file}, and the set-up holds paths of this machine: use `squeeze init {}` instead",
            site.name
        );
        text += &format!("{mark}/{}{file}\n", literal(subfolder));
    }
    // The new lines go first, where a missing final newline cannot join them to the user's.
    let old = read_text(&list)?.unwrap_or_default();
    let mut lines = old.split_inclusive('\n');
    while let Some(line) = lines.next() {
        if line == mark {
            lines.next();
        } else {
            text += line;
        }
    }
    if BTreeSet::from_iter(text.lines()) != BTreeSet::from_iter(old.lines()) {
        changes.push(list, Content::Text(text))?;
    }
    Ok(())
}

/// A path as a pattern that matches nothing else.
fn literal(path: &str) -> String {
    let escape = |c| match c {
        '*' | '?' | '[' | '\\' => format!("\\{c}"),
        '\n' => "?".into(),
        _ => c.to_string(),
    };
    path.chars().map(escape).collect()
}
