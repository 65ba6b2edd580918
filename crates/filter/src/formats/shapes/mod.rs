//! The shapes that most tools share: diagnostics, stack traces, test results, log records, progress.
//!
//! [`Shape`] is what one line looks like by itself, and [`Shapes`] follows lines into blocks.

mod body;
mod cache;
mod codes;
mod frames;
mod headline;
mod record;
mod results;

use body::Block;
pub(crate) use cache::{Cache, Look};

use super::{Class, Part, Plain, Role, Style, Urgency};
use crate::lines::{Line, Stamp};
use crate::text::words;
use crate::vector::ByteSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    Plain,
    /// Has a word of trouble, and no more structure than that.
    Alarm,
    /// A path or a function's name, which diagnostics may follow.
    Title,
    /// A count of tests or problems, or a final status.
    Tally {
        failed: bool,
    },
    Passed,
    Progress,
    /// A line of dashes or the like.
    Rule,
    /// A log record: it has a time, or a level below warnings.
    Record(Urgency),
    /// `INFO ...` or `DEBUG ...` with no time and no trouble.
    Chatter,
    /// A log record at the level of an error.
    LoggedError,
    Error,
    /// `ERROR ...` or `WARN ...` with no time: a tool's diagnostic, or a server's record.
    Shouted {
        is_error: bool,
    },
    /// Starts with the bare word `error`, as a diagnostic may, or the name of a test.
    Mention,
    /// `program: trouble`.
    Remark,
    /// Names a test that failed.
    Failure,
    Warning,
    /// A note that belongs to an earlier diagnostic.
    Note,
    /// `Traceback (most recent call last):`
    Traceback,
}

impl Shape {
    #[inline(never)]
    fn of(text: &[u8], status: Option<u16>) -> Shape {
        record::structured(text, status)
            .or_else(|| results::marked(text))
            .or_else(|| headline::located(text))
            .or_else(|| record::plain(text, status))
            .unwrap_or_else(|| Shape::by_words(text))
    }

    fn by_words(text: &[u8]) -> Shape {
        // Most lines have no word that tells anything, and one look at each word spares four.
        let may_tell = words::telling(text).next().is_some();
        headline::phrased(text)
            .or_else(|| may_tell.then(|| headline::leveled(text)).flatten())
            .or_else(|| results::worded(text, may_tell))
            .unwrap_or_else(|| headline::unstructured(text, may_tell))
    }

    pub fn is_record(self) -> bool {
        matches!(self, Shape::Record(_) | Shape::Chatter | Shape::LoggedError)
    }
}

/// Whose output a line stands in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    Unknown,
    Server,
    /// A known tool's, or a CI job's, where log records are a side matter.
    Tool,
}

/// Follows one stream's lines into blocks.
#[derive(Default)]
pub(crate) struct Shapes {
    block: Option<Block>,
    /// How many more lines count as closely following an error.
    after_error: u8,
    /// How many more lines count as standing among passing tests.
    among_passes: u8,
    /// How many indented names came in a row.
    names: u8,
}

impl Shapes {
    /// Takes note of a role, whoever gave it.
    #[inline(always)]
    pub fn follow(&mut self, line: &Line, role: Role) {
        match role {
            Role::Furniture if let Some(block) = &mut self.block => block.blank(),
            Role::Body(part) if let Some(block) = &mut self.block => block.follow(part),
            Role::Furniture | Role::Body(_) => {}
            Role::Start(start) => {
                self.block = Some(Block::new(line, start));
                self.after_error =
                    if matches!(start.class, Class::Error | Class::Failure | Class::Remark) { 4 } else { 2 };
            }
            Role::Plain(_) | Role::Heading => {
                self.block = None;
                self.after_error = self.after_error.saturating_sub(1);
                self.among_passes = self.among_passes.saturating_sub(1);
                self.names = match line.indent {
                    _ if line.indent == 0 && self.names == 0 || !is_name(line.text) => 0,
                    0 => self.names / 2,
                    _ => (self.names + 1).min(8),
                };
            }
            _ => {
                (self.block, self.after_error, self.among_passes) =
                    (None, 0, if line.indent > 0 && matches!(role, Role::Noise) { 4 } else { 0 })
            }
        }
    }

    /// Whether an unindented log record would leave all of this as it is.
    #[inline]
    pub fn is_calm(&self) -> bool {
        self.block.is_none() && self.after_error == 0 && self.among_passes == 0 && self.names == 0
    }

    /// What `line` is to the open block, unless it ends the block.
    #[inline]
    pub fn continuation(&mut self, line: &Line, cache: &mut Cache) -> Option<Part> {
        self.block.as_mut()?.part(line, cache)
    }

    /// What a line outside any block is.
    #[inline]
    pub fn role(&self, line: &Line, look: Look, setting: Setting) -> Role {
        let in_server = setting == Setting::Server;
        let plain = |style, urgency| {
            Role::Plain(Plain { template: look.template, codes: look.codes, style, urgency })
        };
        let record = if setting == Setting::Tool { Style::Logged } else { Style::Served };
        let calm = if self.after_error > 0 { Urgency::AfterError } else { Urgency::Calm };
        let unknown = if line.stamp == Stamp::Other { record } else { Style::Text };
        match look.shape {
            Shape::Record(urgency) => plain(record, urgency),
            Shape::Chatter => plain(Style::Logged, Urgency::Calm),
            Shape::LoggedError => Role::start(Class::Logged, look.template),
            Shape::Shouted { is_error: true } if in_server => Role::start(Class::Logged, look.template),
            Shape::Shouted { is_error: false } if in_server => plain(record, Urgency::Alarm),
            Shape::Passed | Shape::Rule => Role::Noise,
            Shape::Progress => Role::Spare,
            Shape::Tally { failed } => {
                plain(Style::Tally, if failed { Urgency::Alarm } else { Urgency::Calm })
            }
            Shape::Error | Shape::Traceback | Shape::Shouted { is_error: true } => Role::ERROR,
            Shape::Mention if line.indent == 0 => Role::ERROR,
            Shape::Remark if line.indent == 0 && setting != Setting::Server => Role::start(Class::Remark, 0),
            Shape::Failure => Role::FAILURE,
            Shape::Warning | Shape::Shouted { is_error: false } => Role::WARNING,
            Shape::Plain | Shape::Alarm | Shape::Mention
                if self.names_tests(line)
                    && (line.indent > 0 || look.shape == Shape::Plain && !line.text.contains(&b' ')) =>
            {
                Role::Heading
            }
            // A trace or an arrow under a line that no shape knew: that line was the message.
            _ if line.indent > 0 && frames::needs_headline(line.text) => Role::ERROR,
            Shape::Alarm | Shape::Mention | Shape::Remark => plain(unknown, Urgency::Alarm),
            Shape::Title => plain(Style::Title, calm),
            Shape::Plain | Shape::Note => plain(unknown, calm),
        }
    }

    /// Spec reporters print the names of groups between the tests, and some give a test nothing but its name.
    fn names_tests(&self, line: &Line) -> bool {
        (self.among_passes > 0 && line.indent > 0 || self.names > 3) && is_name(line.text)
    }
}

#[inline]
fn is_name(text: &[u8]) -> bool {
    const IN_NO_NAME: &ByteSet = &ByteSet::of(":=(./");
    text.len() < 60 && !IN_NO_NAME.is_in(text)
}
