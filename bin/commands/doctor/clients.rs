//! The checks on each agent client's set-up, for the user and for the project in the current folder.

use std::env;
use std::path::Path;

use super::check::{Check, Status};
use crate::clients::{self, Client, Obstacle};
use crate::commands::init::plan;
use crate::setup::launcher::is_launcher;
use crate::setup::record::Record;
use crate::setup::settings::Entry;
use crate::setup::site::Site;
use crate::setup::{reach, trial};
use crate::sys::paths::{is_program, same_build};

pub fn checks() -> Vec<Check> {
    let mut checks = Vec::new();
    for client in clients::ALL {
        let name = client.name();
        let project =
            client.project_site().ok().map(|site| check(&format!("{name} --project"), client, &site));
        checks.push(match client.user_site() {
            Ok(site) => check(name, client, &site),
            Err(error) => Check::new(name, Status::Off, format!("{error:#}")),
        });
        checks.extend(project.filter(|check| check.status != Status::Off));
    }
    checks
}

fn check(name: &str, client: &dyn Client, site: &Site) -> Check {
    examine(name, client, site).unwrap_or_else(|error| {
        Check::new(name, Status::Problem, format!("{error:#}"))
            .fix("correct that, then run squeeze doctor again")
    })
}

fn examine(name: &str, client: &dyn Client, site: &Site) -> anyhow::Result<Check> {
    let (settings, record) = (site.settings()?, Record::of(site)?);
    let (present, mut init) = (settings.entries(), site.init_command());
    let Some(Record { choices, written, .. }) = record else {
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
    if reach::is_in_an_environment(&choices.binary) {
        return problem(format!("it runs {}, which an agent could replace", choices.binary.display()));
    }
    let recipe = plan::recipe(client, site, &choices)?;
    if let Some(missing) = recipe.entries.iter().find(|entry| !present.contains(entry)) {
        let installed = site.parse(Some(&written))?.entries();
        if installed.iter().all(|entry| present.contains(entry)) {
            let detail = format!("set up by an earlier version: it works, but lacks {missing}");
            return Ok(Check::new(name, Status::Warning, detail).fix(&init));
        }
        return problem(format!("{} lacks {missing}", site.settings_name()));
    }
    let plan = plan::install(client, site, choices.clone(), &choices.binary).unwrap_or_default();
    // The record follows the user's edits, and an old launcher hands over to the new binary.
    let may_differ = |path: &Path| path == Record::path(site) || is_launcher(path);
    if let Some(change) = plan.changes.0.iter().find(|change| !may_differ(&change.path)) {
        return problem(format!("{} is missing or out of date", change.path.display()));
    }
    if let Err(error) = trial::run(&recipe, |trial| client.play(trial)) {
        return problem(format!("a trial run failed: {error:#}"));
    }
    let is_old_copy = choices.binary == site.binary_copy()
        && env::current_exe().is_ok_and(|own| !same_build(&own, &choices.binary));
    let old_copy =
        || Obstacle { detail: "it runs a copy of another build of squeeze".into(), fix: init.clone() };
    let obstacle = client.obstacle(site, &settings).or_else(|| projects_own_shell(client, site));
    Ok(match obstacle.or_else(|| is_old_copy.then(old_copy)) {
        Some(Obstacle { detail, fix }) => Check::new(name, Status::Warning, detail).fix(fix),
        None => {
            let extra = if choices.context { ", with the context hooks" } else { "" };
            Check::new(name, Status::Ok, format!("set up{extra}, and a trial run was filtered"))
        }
    })
}

/// A project's shell or shell prefix overrides the launcher in the user's settings.
fn projects_own_shell(client: &dyn Client, site: &Site) -> Option<Obstacle> {
    let project = client.project_site().ok().filter(|_| site.project.is_none())?;
    let shell = project.shell(&project.settings().ok()?).filter(|shell| !is_launcher(shell))?;
    let detail = format!("this project runs its commands with {shell}, in place of squeeze");
    Some(Obstacle { detail, fix: project.init_command() })
}
