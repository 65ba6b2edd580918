//! What a caller may ask of a filter.

use std::fmt;

use regex_automata::meta::{Config, Regex};
use regex_automata::util::syntax;

use crate::dedupe::Baseline;
use crate::types::Type;

const TOO_LARGE: &str = "it is too large";

/// How a [`Filter`](crate::Filter) treats its input. Start from `Options::default()`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Read the input as this type instead of detecting it.
    pub content_type: Option<Type>,
    /// How hard to cut.
    pub level: Level,
    /// A hard ceiling on the output, in estimated tokens.
    pub budget: Option<usize>,
    /// Lines that match are always kept.
    pub keep: Vec<Pattern>,
    /// Lines that match are cut, unless `keep` matches too.
    pub drop: Vec<Pattern>,
    /// Rules that came with a project, which its reader may not trust. They cut only a log's routine lines and warnings,
    /// and the closing line says so.
    pub shared_drop: Vec<Pattern>,
    /// The same project's rules for what to keep of a log. They yield to `drop`, and get only a small part of a ceiling.
    pub shared_keep: Vec<Pattern>,
    /// What markers tell the reader to run, before the ID of the saved copy. The default is `squeeze show`.
    pub recall_command: Option<String>,
    /// Print every input line with its format and its fate, instead of the filtered text.
    pub explain: bool,
    /// The command was asked for detail (`go test -v`), so what passing tests print stays.
    pub verbose: bool,
    /// Input of at most this many bytes passes whole, whatever it is.
    pub whole_up_to: usize,
    /// The output goes to an agent client that cuts it at these limits.
    pub client: Option<ClientLimits>,
    /// The output is that of the user's own script. For a `client`, up to 3,000 tokens of it lose only exact repeats
    /// and library frames, unless it is a test run.
    pub script: bool,
    /// What the reader has had already.
    pub baseline: Option<Baseline>,
}

/// The sizes past which an agent client cuts a command's output itself.
///
/// With limits, a diff passes whole while it fits `success_bytes`, JSON passes whole up to 3,000 tokens,
/// unrecognised output of that size loses only exact repeats and library frames, and a log stays under `failure_bytes`, with room for its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClientLimits {
    /// The limit when the command succeeds.
    pub success_bytes: usize,
    /// The limit when the command fails.
    pub failure_bytes: usize,
}

/// How hard to cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// Cut only noise and repeats.
    Light,
    /// Keep what a reader needs in order to act.
    #[default]
    Normal,
    /// Keep only errors and summaries.
    Hard,
}

/// A regular expression over the bytes of one line. Classes and case folding are ASCII.
#[derive(Clone)]
pub struct Pattern {
    regex: Regex,
    text: String,
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pattern").field(&self.text).finish()
    }
}

impl Pattern {
    /// Compiles a pattern.
    pub fn new(pattern: &str) -> Result<Pattern, PatternError> {
        Pattern::build(pattern, Config::new())
    }

    /// Compiles a stranger's pattern, and takes its size off the bytes of `room`. Size bounds the time of a match too.
    #[doc(hidden)]
    pub fn within(pattern: &str, room: &mut usize) -> Result<Pattern, PatternError> {
        let plain = Config::new().auto_prefilter(false).onepass(false).backtrack(false);
        let pattern =
            Pattern::build(pattern, plain.nfa_size_limit(Some(*room)).hybrid_cache_capacity(64 << 10))?;
        *room = room.checked_sub(pattern.regex.memory_usage()).ok_or(PatternError(TOO_LARGE.into()))?;
        Ok(pattern)
    }

    fn build(pattern: &str, config: Config) -> Result<Pattern, PatternError> {
        Regex::builder()
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .configure(config.utf8_empty(false))
            .build(pattern)
            .map(|regex| Pattern { regex, text: pattern.to_owned() })
            .map_err(|error| {
                let cause = error.syntax_error().map_or_else(|| TOO_LARGE.into(), ToString::to_string);
                // A syntax error is a drawing of several lines; its last one names the cause.
                let cause = cause.lines().last().unwrap_or_default();
                PatternError(cause.trim_start_matches("error: ").to_owned())
            })
    }

    /// Whether the pattern matches anywhere in `line`.
    pub fn is_match(&self, line: &[u8]) -> bool {
        self.regex.is_match(line)
    }
}

/// Why a pattern did not compile, in one line.
#[derive(Clone, Debug)]
pub struct PatternError(String);

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PatternError {}
