//! A line of a dependency tree, as any package manager draws it.

use crate::text::Text;

/// Words that a package manager puts beside a package with which something is wrong.
const PROBLEMS: &str = "circular conflict conflicting cycle deprecated error extraneous failed incompatible invalid latest \
    missing unmet unresolved unsatisfied vulnerable yanked";

pub(super) enum Line<'a> {
    /// A package, after a fork in this column.
    Branch { column: usize, text: &'a [u8] },
    /// A download, or a heading deep in the tree.
    Noise,
    /// A root, a heading, or a message.
    Other,
}

pub(super) fn parse(line: &[u8]) -> Line<'_> {
    let whole = line.after("[INFO] ").unwrap_or(line);
    let (mut rest, mut column) = (whole, 0);
    while let Some(after) =
        [" ", "\u{a0}", "│", "| "].iter().find_map(|bar| Some((rest.after(bar)?, bar.chars().count())))
    {
        (rest, column) = (after.0, column + after.1);
    }
    let is_fork = rest.starts_any(&["├", "└", "+-", "`-", "\\-", "|-"]) || column > 0 && rest.starts("- ");
    if is_fork {
        Line::Branch { column, text: rest }
    } else if column > 0 && rest.ends("-dependencies]")
        || rest.starts_any(&["Downloading ", "Downloaded ", "Progress ("])
    {
        Line::Noise
    } else {
        Line::Other
    }
}

/// Whether the `text` of a branch tells of a problem. A package's own name, such as `error`, does not.
pub(super) fn is_problem(text: &[u8]) -> bool {
    let mut words =
        text.split(|&b| b == b' ').filter(|word| word.iter().any(u8::is_ascii_alphanumeric)).enumerate();
    let is_problem = |(nth, word): (usize, &[u8])| {
        let word: Vec<_> = word.iter().copied().filter(|b| !b"()[]:,;".contains(b)).collect();
        (nth > 0 || word.iter().all(u8::is_ascii_uppercase))
            && PROBLEMS.split(' ').any(|problem| word.eq_ignore_ascii_case(problem.as_bytes()))
    };
    text.has("installed: ?") || words.any(is_problem) && !text.has("UNMET OPTIONAL")
}

/// Whether it is a member of npm's workspace, whose dependencies are direct ones too.
pub(super) fn is_member(text: &[u8]) -> bool {
    text.has(" -> ./")
}
