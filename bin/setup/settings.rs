//! Adding squeeze's entries to a client's JSON settings, and taking them out again.
//!
//! The text is edited in place, so that order, layout and comments stay as the user had them.

use std::fmt;

use anyhow::{Context, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::launcher;

/// Ends the command of each of squeeze's hooks.
pub const HOOK_MARK: &str = " # squeeze init";
const RECALL_RULE: &str = "Bash(squeeze show:*)";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// How a client writes its settings.
#[derive(Clone, Copy, Default)]
pub struct Format {
    pub syntax: Syntax,
    /// The key for the shell or shell prefix, and its section if that is not the top.
    pub shell_key: Option<&'static str>,
    pub shell_section: Option<&'static str>,
}

/// What a client takes beyond JSON. Each includes the one before.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Json,
    Comments,
    TrailingCommas,
}

impl Format {
    /// The entry that has the client run its commands with `launcher`, if it has such a setting.
    pub fn shell_entry(self, launcher: &str) -> Option<Entry> {
        Some(Entry::Shell { section: self.shell_section, key: self.shell_key?, launcher: launcher.into() })
    }
}

/// Something that squeeze puts in the settings.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    /// The launcher, as the client's shell or shell prefix.
    Shell {
        section: Option<&'static str>,
        key: &'static str,
        launcher: String,
    },
    /// Claude Code's permission to run `squeeze show`.
    RecallRule,
    Hook {
        event: String,
        matcher: String,
        command: String,
    },
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Entry::Shell { section: Some(section), key, launcher } => {
                write!(f, "{section}.{key}: {launcher}")
            }
            Entry::Shell { section: None, key, launcher } => write!(f, "{key}: {launcher}"),
            Entry::RecallRule => write!(f, "permissions.allow: {RECALL_RULE}"),
            Entry::Hook { event, command, .. } => write!(f, "hooks.{event}: {command}"),
        }
    }
}

pub struct Settings {
    format: Format,
    byte_order_mark: &'static str,
    root: CstRootNode,
    top: CstObject,
}

impl Settings {
    /// Takes what the client takes. Blank text is `{}`.
    pub fn parse(text: &str, format: Format) -> anyhow::Result<Settings> {
        let byte_order_mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        let options = ParseOptions {
            allow_comments: true,
            allow_loose_object_property_names: false,
            allow_trailing_commas: format.syntax == Syntax::TrailingCommas,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let json = &text[byte_order_mark.len()..];
        let root = CstRootNode::parse(json, &options).context("invalid JSON")?;
        // The parser above takes comments whatever its options say.
        if format.syntax == Syntax::Json && !json.trim().is_empty() {
            serde_json::from_str::<IgnoredAny>(json).context("invalid JSON")?;
        }
        let top = root.object_value_or_create().context("the settings are not a JSON object")?;
        Ok(Settings { format, byte_order_mark, root, top })
    }

    pub fn value(&self) -> Value {
        self.top.to_serde_value().unwrap_or_default()
    }

    /// The shell or shell prefix, whoever set it.
    pub fn shell(&self) -> Option<String> {
        string(&self.shell_object()?, self.format.shell_key?).filter(|shell| !shell.is_empty())
    }

    /// The entries that squeeze could have made, sorted.
    pub fn entries(&self) -> Vec<Entry> {
        let launcher = self.shell().filter(|shell| launcher::is_launcher(shell));
        let shell = launcher.and_then(|launcher| self.format.shell_entry(&launcher));
        let rule = self.recall_rule().map(|_| Entry::RecallRule);
        let hooks = self.own_hooks().into_iter().map(|hook| hook.entry);
        let mut entries: Vec<_> = shell.into_iter().chain(rule).chain(hooks).collect();
        entries.sort();
        entries
    }

    pub fn add(&self, entry: &Entry) -> anyhow::Result<()> {
        let pair = |key: &str, value: CstInputValue| (key.to_owned(), value);
        match entry {
            Entry::Shell { section, key, launcher } => {
                let object = section.map_or(Ok(self.top.clone()), |name| self.section(name))?;
                ensure_single(&object, key)?;
                set(&object, key, launcher);
            }
            Entry::RecallRule if self.recall_rule().is_some() => {}
            Entry::RecallRule => drop(self.list("permissions", "allow")?.append(RECALL_RULE.into())),
            Entry::Hook { event, matcher, command } => {
                let hook = vec![pair("type", "command".into()), pair("command", command.as_str().into())];
                let hooks = CstInputValue::Array(vec![CstInputValue::Object(hook)]);
                let group = vec![pair("matcher", matcher.as_str().into()), pair("hooks", hooks)];
                self.list("hooks", event)?.append(CstInputValue::Object(group));
            }
        }
        Ok(())
    }

    /// Takes squeeze's entries out, and puts back what `original` had in their place.
    pub fn remove_entries(&self, original: &Settings) {
        let before = original.value();
        let is_empty = |node: CstNode| node.children_exclude_trivia_and_tokens().is_empty();
        let prune = |section: &str, key: &str| {
            let Some(object) = self.top.object_value(section) else { return };
            if before[section].get(key).is_none()
                && object.array_value(key).is_some_and(|l| is_empty(l.into()))
            {
                remove(&object, key);
            }
            if before.get(section).is_none() && is_empty(object.into()) {
                remove(&self.top, section);
            }
        };
        if let (Some(object), Some(key)) = (self.shell_object(), self.format.shell_key)
            && self.shell().is_some_and(launcher::is_launcher)
        {
            match original.shell() {
                Some(shell) => set(&object, key, &shell),
                None => remove(&object, key),
            }
            self.format.shell_section.inspect(|section| prune(section, key));
        }
        if let (Some(rule), None) = (self.recall_rule(), original.recall_rule()) {
            rule.remove();
            prune("permissions", "allow");
        }
        for OwnHook { entry, group, hook } in self.own_hooks() {
            hook.remove();
            if elements(&group, "hooks").is_empty() {
                group.remove();
            }
            if let Entry::Hook { event, .. } = entry {
                prune("hooks", &event);
            }
        }
    }

    fn shell_object(&self) -> Option<CstObject> {
        self.format.shell_section.map_or(Some(self.top.clone()), |name| self.top.object_value(name))
    }

    fn recall_rule(&self) -> Option<CstNode> {
        let rules = elements(&self.top.object_value("permissions")?, "allow");
        rules.into_iter().find(|rule| rule.to_serde_value().is_some_and(|rule| rule == RECALL_RULE))
    }

    fn own_hooks(&self) -> Vec<OwnHook> {
        let Some(events) = self.top.object_value("hooks") else { return Vec::new() };
        let mut found = Vec::new();
        for event in events.properties().iter().filter_map(|property| property.decoded_name()) {
            for group in elements(&events, &event).iter().filter_map(CstNode::as_object) {
                for hook in elements(&group, "hooks").iter().filter_map(CstNode::as_object) {
                    if let Some(command) = string(&hook, "command").filter(|text| text.ends_with(HOOK_MARK)) {
                        let matcher = string(&group, "matcher").unwrap_or_default();
                        let entry = Entry::Hook { event: event.clone(), matcher, command };
                        found.push(OwnHook { entry, group: group.clone(), hook });
                    }
                }
            }
        }
        found
    }

    fn section(&self, name: &str) -> anyhow::Result<CstObject> {
        ensure_single(&self.top, name)?;
        self.top.object_value_or_create(name).with_context(|| format!("\"{name}\" is not an object"))
    }

    fn list(&self, section: &str, name: &str) -> anyhow::Result<CstArray> {
        let object = self.section(section)?;
        ensure_single(&object, name)?;
        object.array_value_or_create(name).with_context(|| format!("\"{section}.{name}\" is not a list"))
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.byte_order_mark, self.root)
    }
}

struct OwnHook {
    entry: Entry,
    group: CstObject,
    hook: CstObject,
}

/// A client reads the last of two equal keys, and an edit would go to the first.
fn ensure_single(object: &CstObject, name: &str) -> anyhow::Result<()> {
    if object.properties().iter().filter(|key| key.decoded_name().as_deref() == Some(name)).count() > 1 {
        bail!("\"{name}\" is set twice");
    }
    Ok(())
}

fn string(object: &CstObject, key: &str) -> Option<String> {
    object.get(key)?.value()?.as_string_lit()?.decoded_value().ok()
}

fn elements(object: &CstObject, key: &str) -> Vec<CstNode> {
    object.array_value(key).map(|list| list.elements()).unwrap_or_default()
}

fn set(object: &CstObject, key: &str, value: &str) {
    match object.get(key) {
        Some(property) => property.set_value(value.into()),
        None => drop(object.append(key, value.into())),
    }
}

fn remove(object: &CstObject, key: &str) {
    if let Some(property) = object.get(key) {
        property.remove();
    }
}
