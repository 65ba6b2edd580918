//! The user's settings: one TOML file, and the `SQUEEZE=off` switch.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::{env, fs, io};

use anyhow::{Context, anyhow};
use clap::ValueEnum;
use serde::Deserialize;
use squeeze::{Options, Pattern};
use toml::Spanned;

use crate::sys::{paths, term};

const VERSION: u32 = 1;

/// Whether `SQUEEZE=off` asks for everything to pass through.
pub fn switched_off() -> bool {
    env::var_os("SQUEEZE").is_some_and(|value| value.eq_ignore_ascii_case("off"))
}

/// What the config file sets.
#[derive(Default)]
pub struct Config {
    /// The defaults for every filter.
    pub options: Options,
    exempt: Vec<String>,
    /// Those with more words come later.
    commands: Vec<CommandRules>,
    level: Level,
}

/// The settings under the first words of a command.
struct CommandRules {
    words: String,
    level: Option<Level>,
    budget: Option<usize>,
    keep: Vec<Pattern>,
    drop: Vec<Pattern>,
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

#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<u32>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Keys {
    #[serde(rename = "version")]
    _version: u32,
    level: Option<Level>,
    budget: Option<Spanned<i64>>,
    keep: Vec<Spanned<String>>,
    drop: Vec<Spanned<String>>,
    exempt: Vec<String>,
    commands: BTreeMap<Spanned<String>, CommandKeys>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CommandKeys {
    level: Option<Level>,
    budget: Option<Spanned<i64>>,
    keep: Vec<Spanned<String>>,
    drop: Vec<Spanned<String>>,
}

/// What is wrong with the file, and at which bytes.
struct Fault(Range<usize>, String);

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Fault {
        Fault(error.span().unwrap_or_default(), error.message().trim().into())
    }
}

impl Config {
    /// Where the file is, whether or not it exists.
    pub fn path() -> Option<PathBuf> {
        Some(paths::config()?.join("config.toml"))
    }

    /// Reads the file. Having none is fine; an error names the file and the line.
    pub fn load() -> anyhow::Result<Config> {
        use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
        let Some(path) = Config::path().filter(|_| !switched_off()) else { return Ok(Config::default()) };
        let bytes = match fs::read(&path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Vec::new(),
            // Under another user's HOME, not even the folder can be seen.
            Err(error) if error.kind() == PermissionDenied && !path.exists() => Vec::new(),
            read => read.with_context(|| path.display().to_string())?,
        };
        if bytes.is_empty() {
            return Ok(Config::default());
        }
        Config::parse(&bytes).map_err(|Fault(place, message)| {
            let line = 1 + memchr::memchr_iter(b'\n', &bytes[..place.start.min(bytes.len())]).count();
            anyhow!("{}:{line}: {message}", path.display())
        })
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
        self.exempt.iter().any(|entry| begins_with(words, entry))
    }

    /// The options for the joint output of `commands`, each given as its words with and without its runners.
    ///
    /// The output cannot be told apart, so nothing is cut that one of the commands would keep.
    pub fn options_for(&self, commands: &[Vec<&[String]>]) -> Options {
        let mut options = self.options.clone();
        if commands.is_empty() {
            return options;
        }
        let applies = |rules: &CommandRules, forms: &Vec<&[String]>| {
            forms.iter().any(|words| begins_with(words, &rules.words))
        };
        let rules_of = |forms| self.commands.iter().rev().filter(move |rules| applies(rules, forms));
        let levels = commands.iter().map(|forms| rules_of(forms).find_map(|rules| rules.level));
        options.level = levels.map(|level| level.unwrap_or(self.level)).min().unwrap_or_default().into();
        let budgets = commands.iter().map(|forms| rules_of(forms).find_map(|rules| rules.budget));
        options.budget =
            budgets.map(|own| own.or(options.budget)).try_fold(0, |most, budget| Some(budget?.max(most)));
        for rules in &self.commands {
            if commands.iter().any(|forms| applies(rules, forms)) {
                options.keep.extend_from_slice(&rules.keep);
            }
            if commands.iter().all(|forms| applies(rules, forms)) {
                options.drop.extend_from_slice(&rules.drop);
            }
        }
        options
    }

    fn parse(bytes: &[u8]) -> Result<Config, Fault> {
        let text = str::from_utf8(bytes)
            .map_err(|error| Fault(error.valid_up_to()..bytes.len(), "the file is not UTF-8".into()))?;
        // The version comes first, since another version may have other keys.
        let Versioned { version } = toml::from_str(text)?;
        if let Some(version) = version.filter(|version| *version.get_ref() != VERSION) {
            return Err(Fault(version.span(), format!("this squeeze reads version {VERSION} only")));
        }
        let keys: Keys = toml::from_str(text)?;
        let mut options = Options::default();
        let level = keys.level.unwrap_or_default();
        options.level = level.into();
        options.budget = keys.budget.map(budget).transpose()?;
        options.keep = patterns(&keys.keep)?;
        options.drop = patterns(&keys.drop)?;
        let mut commands: Vec<_> = keys.commands.into_iter().map(command_rules).collect::<Result<_, _>>()?;
        commands.sort_by_key(|rules| rules.words.split_whitespace().count());
        Ok(Config { options, exempt: keys.exempt, commands, level })
    }
}

/// Whether `entry` gives the first of a command's `words`. It may leave out the program's folder.
fn begins_with(words: &[impl AsRef<str>], entry: &str) -> bool {
    let (mut wanted, mut given) = (entry.split_whitespace(), words.iter().map(AsRef::as_ref));
    let (Some(first), Some(path)) = (wanted.next(), given.next()) else { return false };
    (first == path || Some(first) == path.rsplit('/').next()) && wanted.all(|word| given.next() == Some(word))
}

fn command_rules((words, keys): (Spanned<String>, CommandKeys)) -> Result<CommandRules, Fault> {
    if words.get_ref().trim().is_empty() {
        return Err(Fault(words.span(), "name a command, as in [commands.\"cargo test\"]".into()));
    }
    Ok(CommandRules {
        words: words.into_inner(),
        level: keys.level,
        budget: keys.budget.map(budget).transpose()?,
        keep: patterns(&keys.keep)?,
        drop: patterns(&keys.drop)?,
    })
}

fn budget(tokens: Spanned<i64>) -> Result<usize, Fault> {
    let positive = usize::try_from(*tokens.get_ref()).ok().filter(|&tokens| tokens > 0);
    positive.ok_or_else(|| Fault(tokens.span(), "the budget must be at least 1".into()))
}

fn patterns(sources: &[Spanned<String>]) -> Result<Vec<Pattern>, Fault> {
    let pattern = |source: &Spanned<String>| {
        Pattern::new(source.get_ref())
            .map_err(|error| Fault(source.span(), format!("bad pattern `{}`: {error}", source.get_ref())))
    };
    sources.iter().map(pattern).collect()
}
