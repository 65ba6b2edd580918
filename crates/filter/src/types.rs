//! The kinds of content that `-t` names.

/// A kind of content that squeeze knows, such as `cargo` or `json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type(u8);

/// Each type's name, its family and what it covers. `-t` allows a whole family, as `npm test` runs jest.
const TYPES: &[(&str, &str, &str)] = &[
    (
        "generic",
        "generic",
        "Any tool, by shape: diagnostics, stack traces, test results, progress, rare lines",
    ),
    ("server", "server", "Server logs: text, access logs, logfmt, JSON lines"),
    ("ci", "ci", "Job logs of GitHub Actions, GitLab, Travis, Azure, Jenkins, CircleCI and Buildkite"),
    ("json", "json", "JSON documents"),
    ("search", "search", "grep and ripgrep results"),
    (
        "listing",
        "listing",
        "Oversize output of ls -R, find, tree or git ls-files, as a tree (only on request)",
    ),
    (
        "dependencies",
        "dependencies",
        "Oversize trees of npm ls, cargo tree, Maven, Gradle or pipdeptree (only on request)",
    ),
    ("source", "source", "An outline of source code (only on request)"),
    ("prose", "prose", "The gist of prose (only on request)"),
    ("diff", "git", "git diff, and diff in its unified, context and normal forms"),
    ("gitlog", "git", "git log and git show"),
    ("cargo", "rust", "cargo build, clippy, test and nextest"),
    ("pytest", "python", "pytest"),
    ("unittest", "python", "Python's unittest, and Django's runner"),
    ("pip", "python", "pip install"),
    ("npm", "node", "npm, pnpm and yarn"),
    ("jest", "node", "jest and vitest"),
    ("tap", "node", "TAP, from node's runner, prove or bats"),
    ("go", "go", "go test, with or without -v and -json"),
    ("maven", "jvm", "Maven and Gradle"),
    ("apt", "apt", "apt and dpkg"),
    ("docker", "docker", "docker build and pull"),
    ("plan", "plan", "Plans and applies of terraform, kubectl, ansible and helm"),
];

impl Type {
    pub(crate) const GENERIC: Type = Type::listed("generic");
    pub(crate) const SERVER: Type = Type::listed("server");
    pub(crate) const CI: Type = Type::listed("ci");
    pub(crate) const JSON: Type = Type::listed("json");
    pub(crate) const SEARCH: Type = Type::listed("search");
    pub(crate) const LISTING: Type = Type::listed("listing");
    pub(crate) const DEPENDENCIES: Type = Type::listed("dependencies");
    pub(crate) const SOURCE: Type = Type::listed("source");
    pub(crate) const PROSE: Type = Type::listed("prose");
    pub(crate) const DIFF: Type = Type::listed("diff");
    pub(crate) const GITLOG: Type = Type::listed("gitlog");
    pub(crate) const COUNT: usize = TYPES.len();

    /// Every type, in the order of `squeeze types`.
    pub fn all() -> impl Iterator<Item = Type> {
        (0..).map(Type).take(Type::COUNT)
    }

    /// The type with this name.
    pub fn named(name: &str) -> Option<Type> {
        Type::all().find(|known| known.name() == name)
    }

    /// The name that `-t` takes.
    pub fn name(self) -> &'static str {
        TYPES[self.index()].0
    }

    /// One line on the output that this type covers.
    pub fn about(self) -> &'static str {
        TYPES[self.index()].2
    }

    /// For a constant. It does not compile unless the name is in the list.
    pub(crate) const fn listed(name: &str) -> Type {
        let mut index = 0;
        while !TYPES[index].0.eq_ignore_ascii_case(name) {
            index += 1;
        }
        Type(index as u8)
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    /// Whether a log that was named as this type may hold output of the `other`.
    pub(crate) fn allows(self, other: Type) -> bool {
        self == Type::CI || TYPES[self.index()].1 == TYPES[other.index()].1
    }

    /// Whether it is read as a whole, rather than line by line.
    pub(crate) fn is_document(self) -> bool {
        matches!(
            self,
            Type::JSON | Type::SEARCH | Type::LISTING | Type::DEPENDENCIES | Type::SOURCE | Type::PROSE
        )
    }

    /// Whether its lines are what the user asked to see, rather than a tool's report on its work.
    pub(crate) fn is_git(self) -> bool {
        matches!(self, Type::DIFF | Type::GITLOG)
    }
}
