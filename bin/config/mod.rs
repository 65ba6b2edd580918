//! Settings: the user's file, a project's file, and the `SQUEEZE=off` switch.

mod file;
pub mod project;

use std::path::PathBuf;
use std::{env, fs, io};

use anyhow::Context;
use clap::ValueEnum;
use serde::Deserialize;
use squeeze::Options;

use self::file::{Author, Rules, Settings};
use crate::sys::{paths, term};

/// Whether `SQUEEZE=off` asks for everything to pass through.
pub fn switched_off() -> bool {
    env::var_os("SQUEEZE").is_some_and(|value| value.eq_ignore_ascii_case("off"))
}

/// What the two files set. The user's wins.
#[derive(Default)]
pub struct Config {
    /// The defaults for every filter.
    pub options: Options,
    own: Settings,
    shared: Settings,
}

/// A level as flags and the file spell it, from the one that cuts least.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Cut only noise and repeats
    Light,
    /// Keep what a reader needs in order to act
    #[default]
    Normal,
    /// Keep only errors and summaries
    Hard,
}

impl From<Level> for squeeze::Level {
    fn from(level: Level) -> squeeze::Level {
        match level {
            Level::Light => squeeze::Level::Light,
            Level::Normal => squeeze::Level::Normal,
            Level::Hard => squeeze::Level::Hard,
        }
    }
}

impl Config {
    /// Where the user's file is, whether or not it exists.
    pub fn path() -> Option<PathBuf> {
        Some(paths::config()?.join("config.toml"))
    }

    /// Reads both files. Having none is fine. A bad one of the project's is a warning, and is ignored.
    pub fn load() -> anyhow::Result<Config> {
        let mut config = Config::load_own()?;
        match project::path().filter(|_| !switched_off()).map(|path| project::read(&path)) {
            Some(Ok(Some(shared))) => config.shared = shared,
            Some(Err(error)) => term::warn(format_args!("{error:#} (the file is ignored)")),
            _ => return Ok(config),
        }
        Ok(config.with_options())
    }

    /// Reads only the user's file. An error names the file and the line.
    pub fn load_own() -> anyhow::Result<Config> {
        use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
        let Some(path) = Config::path().filter(|_| !switched_off()) else { return Ok(Config::default()) };
        let bytes = match fs::read(&path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Vec::new(),
            // Under another user's HOME, not even the folder can be seen.
            Err(error) if error.kind() == PermissionDenied && !path.exists() => Vec::new(),
            read => read.with_context(|| path.display().to_string())?,
        };
        Ok(Config { own: Settings::parse(&path, &bytes, Author::User)?, ..Config::default() }.with_options())
    }

    fn with_options(self) -> Config {
        Config { options: self.options_for(&[]), ..self }
    }

    /// For a wrapped command, which has to run anyway: a bad file is a warning, and is ignored.
    pub fn load_or_warn() -> Config {
        Config::load().unwrap_or_else(|error| {
            term::warn(format_args!("{error:#} (using the default settings)"));
            Config::default()
        })
    }

    /// Whether the command made of `words` is to run unfiltered: an entry gives its first words.
    pub fn exempts(&self, words: &[impl AsRef<str>]) -> bool {
        let is_in = |settings: &Settings| settings.exempt.iter().any(|entry| begins_with(words, entry));
        // A project cannot undo a cut that the user has asked for.
        let asks_for_cut = || {
            let tables = self.own.commands.iter().filter(|(entry, _)| begins_with(words, entry));
            let mut all = tables.map(|(_, rules)| rules).chain([&self.own.general]);
            all.any(|rules| {
                rules.budget.is_some() || rules.level == Some(Level::Hard) || !rules.drop.is_empty()
            })
        };
        is_in(&self.own) || is_in(&self.shared) && !asks_for_cut()
    }

    /// For a user whose flags ask for a cut.
    pub fn forget_shared_exemptions(&mut self) {
        self.shared.exempt.clear();
    }

    /// The options for the joint output of `commands`, each given as its words with and without its runners.
    ///
    /// The output cannot be told apart, so nothing is cut that one of the commands would keep.
    pub fn options_for(&self, commands: &[Vec<&[String]>]) -> Options {
        let unknown = [Vec::new()];
        let commands = if commands.is_empty() { &unknown } else { commands };
        let applies =
            |entry: &str, forms: &Vec<&[String]>| forms.iter().any(|words| begins_with(words, entry));
        let rules_of = |forms| {
            [&self.own, &self.shared].into_iter().flat_map(move |settings| {
                let tables = settings.commands.iter().rev().filter(move |(entry, _)| applies(entry, forms));
                tables.map(|(_, rules)| rules).chain([&settings.general])
            })
        };
        let patterns = |settings: &Settings| {
            let Rules { keep, drop, .. } = &settings.general;
            let (mut keep, mut drop) = (keep.clone(), drop.clone());
            for (entry, rules) in &settings.commands {
                if commands.iter().any(|forms| applies(entry, forms)) {
                    keep.extend_from_slice(&rules.keep);
                }
                if commands.iter().all(|forms| applies(entry, forms)) {
                    drop.extend_from_slice(&rules.drop);
                }
            }
            (keep, drop)
        };
        let mut options = Options::default();
        let levels = commands.iter().map(|forms| rules_of(forms).find_map(|rules| rules.level));
        options.level = levels.map(Option::unwrap_or_default).min().unwrap_or_default().into();
        let mut budgets = commands.iter().map(|forms| rules_of(forms).find_map(|rules| rules.budget));
        options.budget = budgets.try_fold(0, |most, budget| Some(budget?.max(most)));
        (options.keep, options.drop) = patterns(&self.own);
        (options.shared_keep, options.shared_drop) = patterns(&self.shared);
        options
    }
}

/// Whether `entry` gives the first of a command's `words`. It may leave out the program's folder.
fn begins_with(words: &[impl AsRef<str>], entry: &str) -> bool {
    let (mut wanted, mut given) = (entry.split_whitespace(), words.iter().map(AsRef::as_ref));
    let (Some(first), Some(path)) = (wanted.next(), given.next()) else { return false };
    (first == path || Some(first) == path.rsplit('/').next()) && wanted.all(|word| given.next() == Some(word))
}
