//! The checks on each agent client's set-up, for the user and for the project in the current folder.

use std::fs;

use super::{Check, Status, trial};
use crate::clients::Client;
use crate::clients::launcher::is_launcher;
use crate::commands::init::record::Record;
use crate::commands::init::settings::{Entry, Settings};
use crate::commands::init::site::Site;
use crate::commands::init::{plan, recipe};
use crate::sys::paths::is_program;

pub fn checks() -> Vec<Check> {
    let mut checks = Vec::new();
    for client in Client::ALL {
        let name = client.name();
        let project = Site::for_project(client).ok().map(|site| check(&format!("{name} --project"), &site));
        checks.push(match Site::for_user(client) {
            Ok(site) => check(name, &site),
            Err(error) => Check::new(name, Status::Off, format!("{error:#}")),
        });
        checks.extend(project.filter(|check| check.status != Status::Off));
    }
    checks
}

fn check(name: &str, site: &Site) -> Check {
    examine(name, site).unwrap_or_else(|error| {
        Check::new(name, Status::Problem, format!("{error:#}"))
            .fix("correct that, then run squeeze doctor again")
    })
}

fn examine(name: &str, site: &Site) -> anyhow::Result<Check> {
    let (settings, record) = (site.settings()?, Record::of(site)?);
    let (present, mut init) = (settings.entries(), site.init_command());
    let Some(Record { choices, .. }) = record else {
        let (status, detail) = if present.iter().all(|entry| *entry == Entry::RecallRule) {
            (Status::Off, "not set up".into())
        } else {
            (
                Status::Problem,
                format!("the settings call squeeze, but {} is gone", Record::path(site).display()),
            )
        };
        return Ok(Check::new(name, status, detail).fix(init));
    };
    init.extend(choices.context.then_some(" --context"));
    init.extend(choices.remind.then_some(" --remind"));
    let problem = |detail: String| Ok(Check::new(name, Status::Problem, detail).fix(&init));

    if !is_program(&choices.binary) {
        return problem(format!("{} is gone, so commands run unfiltered", choices.binary.display()));
    }
    let expected = recipe::entries(site, &choices)?;
    if let Some(missing) = expected.iter().find(|entry| !present.contains(entry)) {
        return problem(format!("{} lacks {missing}", site.settings_path().display()));
    }
    let changes = plan::install(site, choices.clone()).map(|plan| plan.changes.0).unwrap_or_default();
    // The record follows the user's edits, and an old launcher hands over to the new binary.
    let may_differ = [Record::path(site), site.launcher()];
    if let Some(change) = changes.iter().find(|change| !may_differ.contains(&change.path)) {
        return problem(format!("{} is missing or out of date", change.path.display()));
    }
    if let Err(error) = trial::run(site, &expected) {
        return problem(format!("a trial run failed: {error:#}"));
    }
    Ok(match obstacle(site, &settings) {
        Some((detail, fix)) => Check::new(name, Status::Warning, detail).fix(fix),
        None => {
            let extra = if choices.context { ", with the context hooks" } else { "" };
            Check::new(name, Status::Ok, format!("set up{extra}, and a trial run was filtered"))
        }
    })
}

/// What keeps the client from using a sound set-up, and how to lift it.
fn obstacle(site: &Site, settings: &Settings) -> Option<(String, String)> {
    let has_hooks = settings.entries().iter().any(|entry| matches!(entry, Entry::Hook { .. }));
    let value = settings.value();
    if has_hooks && (value["disableAllHooks"] == true || value["hooksConfig"]["enabled"] == false) {
        return Some((
            "hooks are turned off".into(),
            format!("turn them on in {}", site.settings_path().display()),
        ));
    }
    match site.client {
        Client::Claude if site.project.is_none() => {
            let project = Site::for_project(site.client).ok()?;
            let prefix = project.settings().ok()?.prefix().or_else(|| project.shared_prefix())?;
            let detail = format!("this project sets its own shell prefix, {prefix}, in place of squeeze's");
            (!is_launcher(&prefix)).then(|| (detail, "squeeze init claude --project".into()))
        }
        Client::Codex => {
            // Codex notes each hook that the user trusts under the path of its file.
            let trusted = fs::read_to_string(Site::for_user(site.client).ok()?.folder.join("config.toml"));
            let key = format!("{}:pre_tool_use:", site.settings_path().display());
            let detail = "Codex skips the hook until you trust it";
            (!trusted.is_ok_and(|text| text.contains(&key)))
                .then(|| (detail.into(), "enter /hooks in Codex".into()))
        }
        _ => None,
    }
}
