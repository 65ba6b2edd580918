//! The keys of a config file, and what is wrong with them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::anyhow;
use serde::Deserialize;
use squeeze::Pattern;
use toml::Spanned;

use super::Level;

const VERSION: u32 = 1;
/// A project's patterns are tried on every line of every run, so their number and their compiled size have a bound.
const PROJECT_PATTERNS: usize = 64;
const PROJECT_PATTERN_BYTES: usize = 256 << 10;
/// A project's file must not fill an agent's context with a warning that quotes it.
const PROJECT_MESSAGE_CHARS: usize = 140;

/// Who wrote a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    User,
    /// Whoever can commit to the repository, whom the user may not trust.
    Project,
}

/// What one file sets.
#[derive(Default)]
pub struct Settings {
    /// The rules at its top.
    pub general: Rules,
    /// The rules under the first words of a command. Those with more words come later.
    pub commands: Vec<(String, Rules)>,
    pub exempt: Vec<String>,
}

#[derive(Default)]
pub struct Rules {
    pub level: Option<Level>,
    pub budget: Option<usize>,
    pub keep: Vec<Pattern>,
    pub drop: Vec<Pattern>,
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
    level: Option<Spanned<Level>>,
    budget: Option<Spanned<i64>>,
    keep: Vec<Spanned<String>>,
    drop: Vec<Spanned<String>>,
    exempt: Vec<String>,
    commands: BTreeMap<Spanned<String>, CommandKeys>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CommandKeys {
    level: Option<Spanned<Level>>,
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

impl Settings {
    /// Reads the `bytes` of the file at `path`. An error names the file and the line.
    pub fn parse(path: &Path, bytes: &[u8], author: Author) -> anyhow::Result<Settings> {
        if bytes.is_empty() {
            return Ok(Settings::default());
        }
        let mut reader = Reader { author, patterns: 0, room: PROJECT_PATTERN_BYTES };
        reader.settings(bytes).map_err(|Fault(place, mut message)| {
            if author == Author::Project {
                message = message.chars().take(PROJECT_MESSAGE_CHARS).collect();
            }
            let line = 1 + memchr::memchr_iter(b'\n', &bytes[..place.start.min(bytes.len())]).count();
            anyhow!("{}:{line}: {message}", path.display())
        })
    }

    /// How many rules it has, as in `2 keep, 1 drop, 0 exempt, 1 level`.
    pub fn outline(&self) -> String {
        let all = || self.commands.iter().map(|(_, rules)| rules).chain([&self.general]);
        let count = |of: fn(&Rules) -> usize| all().map(of).sum::<usize>();
        let (keep, drop) = (count(|rules| rules.keep.len()), count(|rules| rules.drop.len()));
        let levels = count(|rules| rules.level.is_some().into());
        format!("{keep} keep, {drop} drop, {} exempt, {levels} level", self.exempt.len())
    }
}

struct Reader {
    author: Author,
    patterns: usize,
    room: usize,
}

impl Reader {
    fn settings(&mut self, bytes: &[u8]) -> Result<Settings, Fault> {
        let text = str::from_utf8(bytes)
            .map_err(|error| Fault(error.valid_up_to()..bytes.len(), "the file is not UTF-8".into()))?;
        // The version comes first, since another version may have other keys.
        let Versioned { version } = toml::from_str(text)?;
        if let Some(version) = version.filter(|version| *version.get_ref() != VERSION) {
            return Err(Fault(version.span(), format!("this squeeze reads version {VERSION} only")));
        }
        let Keys { level, budget, keep, drop, exempt, commands, .. } = toml::from_str(text)?;
        let general = self.rules(CommandKeys { level, budget, keep, drop })?;
        let mut settings = Settings { general, commands: Vec::new(), exempt };
        for (words, keys) in commands {
            if words.get_ref().trim().is_empty() {
                return Err(Fault(words.span(), "name a command, as in [commands.\"cargo test\"]".into()));
            }
            settings.commands.push((words.into_inner(), self.rules(keys)?));
        }
        settings.commands.sort_by_key(|(words, _)| words.split_whitespace().count());
        Ok(settings)
    }

    fn rules(&mut self, keys: CommandKeys) -> Result<Rules, Fault> {
        if self.author == Author::Project {
            let budget = keys.budget.as_ref().map(|budget| (budget.span(), "a budget"));
            let hard = keys.level.as_ref().filter(|level| *level.get_ref() == Level::Hard);
            if let Some((place, what)) = budget.or(hard.map(|level| (level.span(), "the level `hard`"))) {
                return Err(Fault(place, format!("a project's file cannot set {what}")));
            }
        }
        Ok(Rules {
            level: keys.level.map(Spanned::into_inner),
            budget: keys.budget.map(budget).transpose()?,
            keep: keys.keep.iter().map(|source| self.pattern(source)).collect::<Result<_, _>>()?,
            drop: keys.drop.iter().map(|source| self.pattern(source)).collect::<Result<_, _>>()?,
        })
    }

    fn pattern(&mut self, source: &Spanned<String>) -> Result<Pattern, Fault> {
        let (text, fault) = (source.get_ref(), |message| Fault(source.span(), message));
        self.patterns += 1;
        let pattern = match self.author {
            Author::User => Pattern::new(text),
            Author::Project if self.patterns <= PROJECT_PATTERNS => Pattern::within(text, &mut self.room),
            Author::Project => {
                return Err(fault(format!("a project's file may have {PROJECT_PATTERNS} patterns at most")));
            }
        };
        pattern.map_err(|error| fault(format!("bad pattern `{text}`: {error}")))
    }
}

fn budget(tokens: Spanned<i64>) -> Result<usize, Fault> {
    let positive = usize::try_from(*tokens.get_ref()).ok().filter(|&tokens| tokens > 0);
    positive.ok_or_else(|| Fault(tokens.span(), "the budget must be at least 1".into()))
}
