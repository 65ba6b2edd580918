//! The user's settings: one TOML file, and the `SQUEEZE=off` switch.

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
}

/// A level as flags and the file spell it.
#[derive(Clone, Copy, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Cut only noise and repeats
    Light,
    /// Keep what a reader needs in order to act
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
        let Some((program, arguments)) = words.split_first() else { return false };
        let (path, name) = (program.as_ref(), program.as_ref().rsplit('/').next());
        self.exempt.iter().any(|entry| {
            let mut wanted = entry.split_whitespace();
            let mut given = arguments.iter().map(AsRef::as_ref);
            wanted.next().is_some_and(|first| first == path || Some(first) == name)
                && wanted.all(|word| given.next() == Some(word))
        })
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
        options.level = keys.level.map(Into::into).unwrap_or_default();
        options.budget = keys.budget.map(budget).transpose()?;
        options.keep = keys.keep.iter().map(pattern).collect::<Result<_, _>>()?;
        options.drop = keys.drop.iter().map(pattern).collect::<Result<_, _>>()?;
        Ok(Config { options, exempt: keys.exempt })
    }
}

fn budget(tokens: Spanned<i64>) -> Result<usize, Fault> {
    let positive = usize::try_from(*tokens.get_ref()).ok().filter(|&tokens| tokens > 0);
    positive.ok_or_else(|| Fault(tokens.span(), "the budget must be at least 1".into()))
}

fn pattern(source: &Spanned<String>) -> Result<Pattern, Fault> {
    Pattern::new(source.get_ref())
        .map_err(|error| Fault(source.span(), format!("bad pattern `{}`: {error}", source.get_ref())))
}
