//! The formats: for each tool, a small state machine that says what a line is.
//!
//! A format claims only what is peculiar to its tool. Every line that it leaves goes to the
//! [`shapes`], which all tools share.

mod apt;
mod cargo;
pub(crate) mod ci;
mod diff;
mod docker;
mod gitlog;
mod go;
mod jest;
mod maven;
mod npm;
mod pip;
mod pytest;
mod role;
pub(crate) mod shapes;
mod tap;
mod unittest;

pub(crate) use role::*;

use crate::Type;
use crate::lines::{Batch, Line, Run};

pub(crate) trait Format: Send {
    /// Whether `line` is so typical of the tool that its output has probably begun. The answer is kept for all
    /// lines with the same words, so the words should decide it, and digits, marks and indent only confirm it.
    fn opens(line: &Line) -> bool
    where
        Self: Sized;

    /// What `line` is, or `None` to leave it to the shapes.
    fn read(&mut self, line: &Line) -> Option<Role>;

    /// The fast path, which a format may leave out: what `read` would say of a line with this `own` text,
    /// if that is `Noise` or `Spare` and changes no state. It must not accept a line that has a prefix.
    fn routine(&self, _own: &[u8]) -> Option<Role> {
        None
    }

    /// Passes the routine lines at the start of `batch` but the last, if they come to `least` bytes, and gives
    /// the last one's role. It is here so that it is built for each format, with no call for each line.
    fn skim<'a>(&self, batch: &mut Batch<'a>, least: usize) -> Option<(Run<'a>, Role)> {
        let mut is_spare = false;
        let is_routine =
            |own: &[u8], _| self.routine(own).map(|role| is_spare = matches!(role, Role::Spare)).is_some();
        let run = batch.skim_all_but_last(least, is_routine)?;
        Some((run, if is_spare { Role::Spare } else { Role::Noise }))
    }

    /// Passes lines of the open hunk.
    fn skim_hunk<'a, 'b: 'a>(&'a mut self, _batch: &mut Batch<'b>) -> Option<HunkLines<'a>> {
        None
    }

    /// The text for a line that was just read as [`Role::Relaid`].
    fn relaid(&self) -> &[u8] {
        &[]
    }
}

/// One entry of the registry.
pub(crate) struct Entry {
    pub name: &'static str,
    pub about: &'static str,
    /// `-t` with any type of a family allows all of that family, as `npm test` runs jest.
    pub family: &'static str,
    pub tool: Option<Tool>,
}

/// How to know a format, and how to start one.
pub(crate) struct Tool {
    pub opens: fn(&Line) -> bool,
    pub new: fn() -> Box<dyn Format>,
}

const fn tool<F: Format + Default + 'static>(
    name: &'static str,
    family: &'static str,
    about: &'static str,
) -> Entry {
    Entry { name, about, family, tool: Some(Tool { opens: F::opens, new: || Box::new(F::default()) }) }
}

/// A type that the shapes, the CI frame or a document reader serve.
const fn other(name: &'static str, about: &'static str) -> Entry {
    Entry { name, about, family: name, tool: None }
}

/// Every type. Where two formats would open on a line, the earlier one does.
pub(crate) const REGISTRY: &[Entry] = &[
    other("generic", "Any tool, by shape: diagnostics, stack traces, test results, progress, rare lines"),
    other("server", "Server logs: text, access logs, logfmt, JSON lines"),
    other("ci", "GitHub Actions and GitLab job logs"),
    other("json", "JSON documents"),
    other("search", "grep and ripgrep results"),
    other("listing", "Oversize output of ls -R, find, tree or git ls-files, as a tree (only on request)"),
    other("source", "An outline of source code (only on request)"),
    other("prose", "The gist of prose (only on request)"),
    tool::<diff::Diff>("diff", "git", "git diff and diff -u"),
    tool::<gitlog::GitLog>("gitlog", "git", "git log and git show"),
    tool::<cargo::Cargo>("cargo", "rust", "cargo build, clippy, test and nextest"),
    tool::<pytest::Pytest>("pytest", "python", "pytest"),
    tool::<unittest::Unittest>("unittest", "python", "Python's unittest, and Django's runner"),
    tool::<pip::Pip>("pip", "python", "pip install"),
    tool::<npm::Npm>("npm", "node", "npm, pnpm and yarn"),
    tool::<jest::Jest>("jest", "node", "jest and vitest"),
    tool::<tap::Tap>("tap", "node", "TAP, from node's runner, prove or bats"),
    tool::<go::Go>("go", "go", "go test, with or without -v and -json"),
    tool::<maven::Maven>("maven", "jvm", "Maven and Gradle"),
    tool::<apt::Apt>("apt", "apt", "apt and dpkg"),
    tool::<docker::Docker>("docker", "docker", "docker build and pull"),
];

impl Type {
    pub(crate) const GENERIC: Type = Type::registered("generic");
    pub(crate) const SERVER: Type = Type::registered("server");
    pub(crate) const CI: Type = Type::registered("ci");
    pub(crate) const JSON: Type = Type::registered("json");
    pub(crate) const SEARCH: Type = Type::registered("search");
    pub(crate) const LISTING: Type = Type::registered("listing");
    pub(crate) const SOURCE: Type = Type::registered("source");
    pub(crate) const PROSE: Type = Type::registered("prose");
    const DIFF: Type = Type::registered("diff");
    const GITLOG: Type = Type::registered("gitlog");

    const fn registered(name: &str) -> Type {
        let mut index = 0;
        while !REGISTRY[index].name.eq_ignore_ascii_case(name) {
            index += 1;
        }
        Type(index as u8)
    }

    pub(crate) fn entry(self) -> &'static Entry {
        &REGISTRY[usize::from(self.0)]
    }

    /// The first type whose tool's output `line` may start.
    #[inline(never)]
    pub(crate) fn opened_by(line: &Line) -> Option<Type> {
        let index =
            REGISTRY.iter().position(|entry| entry.tool.as_ref().is_some_and(|tool| (tool.opens)(line)));
        index.map(|index| Type(index as u8))
    }

    /// Whether it is read as a whole, rather than line by line.
    pub(crate) fn is_document(self) -> bool {
        matches!(self, Type::JSON | Type::SEARCH | Type::LISTING | Type::SOURCE | Type::PROSE)
    }

    /// Whether its lines are what the user asked to see, rather than a tool's report on its work.
    pub(crate) fn is_git(self) -> bool {
        matches!(self, Type::DIFF | Type::GITLOG)
    }
}
