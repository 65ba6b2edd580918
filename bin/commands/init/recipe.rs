//! What each client needs: entries in its settings, and files of squeeze's own.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::settings::{Entry, HOOK_MARK};
use super::site::Site;
use crate::clients::Client;
use crate::quote;

/// Marks a file as squeeze's own, to be replaced and removed without asking.
pub const FILE_MARK: &str = "# Written by `squeeze init`. Delete this line to keep your own changes.";

/// What a set-up is made from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Choices {
    /// The installed squeeze.
    pub binary: PathBuf,
    pub context: bool,
    pub remind: bool,
}

/// The entries for the settings, sorted.
pub fn entries(site: &Site, choices: &Choices) -> anyhow::Result<Vec<Entry>> {
    let binary = quote::shell(text(&choices.binary)?);
    // Once the binary is gone, the hook succeeds and says nothing.
    let hook = |event: &str, matcher: &str, arguments: &str| Entry::Hook {
        event: event.into(),
        matcher: matcher.into(),
        command: format!("[ ! -x {binary} ] || exec {binary} {arguments}{HOOK_MARK}"),
    };
    let mut entries = match site.client {
        Client::Claude => {
            let launcher = text(&site.launcher())?.to_owned();
            ensure!(!launcher.contains(" -"), "Claude Code would split the path {launcher} at ` -`");
            vec![Entry::Prefix(launcher), Entry::RecallRule]
        }
        Client::Codex => {
            vec![hook(
                "PreToolUse",
                "Bash",
                &format!("hook codex {}", quote::shell(text(&codex_script(site))?)),
            )]
        }
        Client::Gemini => vec![hook("AfterTool", "run_shell_command", "hook gemini")],
    };
    if choices.context {
        let arguments = if choices.remind { "hook context --remind" } else { "hook context" };
        let events = [
            ("PostToolUse", "*"),
            ("PostToolUseFailure", "*"),
            ("PreCompact", ""),
            ("SessionStart", "compact"),
        ];
        entries.extend(events.map(|(event, matcher)| hook(event, matcher, arguments)));
    }
    entries.sort();
    Ok(entries)
}

/// Every marked file that the site may have, with its text if these choices call for it.
pub fn files(site: &Site, choices: &Choices) -> anyhow::Result<Vec<(PathBuf, Option<String>)>> {
    let marked = |text: &str| Some(format!("{FILE_MARK}\n{text}"));
    Ok(match site.client {
        Client::Claude => {
            let commands = [
                ("commands/headroom.md", include_str!("files/headroom.md")),
                ("commands/compress-session.md", include_str!("files/compress-session.md")),
                ("commands/minify-context.md", include_str!("files/minify-context.md")),
            ];
            // The mark is a comment in the front matter, which the model does not see.
            let command = |text| choices.context.then(|| format!("---\n{FILE_MARK}\n{text}"));
            commands.map(|(name, text)| (site.folder.join(name), command(text))).into()
        }
        Client::Codex => {
            let script = codex_script(site);
            let body = include_str!("files/squeeze-on.sh")
                .replace("@SQUEEZE@", &quote::shell(text(&choices.binary)?));
            // Without this rule, the added `source` would keep the user's allow rules from matching.
            let pattern = serde_json::to_string(&["source", text(&script)?])?;
            let rule = format!("prefix_rule(pattern={pattern}, decision=\"allow\")\n");
            vec![(site.folder.join("rules/squeeze.rules"), marked(&rule)), (script, marked(&body))]
        }
        // Gemini CLI reads no policies from a project.
        Client::Gemini if site.project.is_some() => Vec::new(),
        Client::Gemini => {
            // The lowest priority, so that any rule of the user's wins.
            let rule = "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = \"squeeze show\"\n\
                        decision = \"allow\"\npriority = 0\n";
            vec![(site.folder.join("policies/squeeze.toml"), marked(rule))]
        }
    })
}

/// What takes the launcher's place after an undo, since a running Claude Code goes on calling it.
pub fn retired_launcher(prefix: &[String]) -> String {
    let words: Vec<_> = prefix.iter().map(|word| quote::shell(word)).collect();
    let shell = if words.is_empty() { "\"${SHELL:-/bin/sh}\" -c".into() } else { words.join(" ") };
    format!("#!/bin/sh\n# Safe to delete once Claude Code has been restarted.\nexec {shell} \"$1\"\n")
}

fn codex_script(site: &Site) -> PathBuf {
    site.own_folder.join("squeeze-on.sh")
}

fn text(path: &Path) -> anyhow::Result<&str> {
    path.to_str()
        .with_context(|| format!("the path {} is not UTF-8, so settings cannot hold it", path.display()))
}
