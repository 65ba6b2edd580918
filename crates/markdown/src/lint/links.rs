//! Finds links and imports that lead nowhere. Links to other hosts are not followed.

use std::collections::{HashMap, HashSet};

use crate::document::html::{self, Piece};
use crate::document::passage::Place;
use crate::document::{Document, NodeKind};
use crate::lexicon::listed;
use crate::lint::finding::{Finding, Problem};

/// What a path in a link leads to.
pub enum Target {
    Missing,
    /// A markdown file, with its text.
    Markdown(String),
    /// A folder, or a file whose anchors are unknown.
    Other,
}

pub(crate) fn dead(document: &Document, follow: impl Fn(&str) -> Target) -> Vec<Finding> {
    // For each path: `None` if it is missing, and else its anchors if they are known.
    let mut visited = HashMap::from([(String::new(), Some(Some(anchors(document))))]);
    let mut fault = |target: &str| {
        let (path, anchor) = target.split_once('#').unwrap_or((target, ""));
        let path = percent_decoded(path.split('?').next().unwrap_or(path));
        let found = visited.entry(path).or_insert_with_key(|path| match follow(path) {
            Target::Missing => None,
            Target::Markdown(text) => Some(Some(anchors(&Document::parse(&text)))),
            Target::Other => Some(None),
        });
        match found {
            None => Some("no such file"),
            Some(Some(anchors)) if !anchors.contains(&percent_decoded(anchor).to_lowercase()) => {
                Some("no such heading")
            }
            Some(_) => None,
        }
    };
    let mut findings = Vec::new();
    let mut report =
        |offset, message| findings.push(Finding::new(document, offset, Problem::DeadLink, message));
    for node in &document.nodes {
        if let NodeKind::Link { target, .. } = &node.kind
            && is_local(target)
            && !document.source[node.range.clone()].starts_with('<')
            && let Some(fault) = fault(target)
        {
            report(node.range.start, format!("dead link {target}: {fault}"));
        }
    }
    for (offset, path) in mentions(document).filter(|(_, path)| is_import(path, &follow)) {
        fault(path).inspect(|fault| report(offset, format!("dead import @{path}: {fault}")));
    }
    findings
}

/// What follows each `@` that opens a word outside code: the paths that `text` may import.
pub fn imports(text: &str) -> Vec<String> {
    mentions(&Document::parse(text)).map(|(_, path)| path.to_owned()).collect()
}

fn mentions<'a>(document: &'a Document) -> impl Iterator<Item = (usize, &'a str)> {
    document.sentences_in(&(0..usize::MAX)).flat_map(|sentence| {
        let words = sentence.words().filter(|word| !word.is_code);
        words.filter_map(move |word| {
            Some((sentence.offset(), word.text.strip_prefix('@').filter(|path| is_local(path))?))
        })
    })
}

/// A URL is not, nor is a slot of a template: `$ARGUMENTS`, `{name}.md`, `url`.
fn is_local(target: &str) -> bool {
    !target.starts_with("//")
        && !target.contains(['$', '{', '<', '['])
        && !listed("url URL link path ...", target)
        && !target.split(['/', '#', '?']).next().is_some_and(|first| first.contains(':'))
}

/// `@docs/a.md` is. A package (`@nodelib/fs.walk`) or a person (`@ana.lee`) is none.
fn is_import(path: &str, follow: impl Fn(&str) -> Target) -> bool {
    let is_in_folder =
        || path.split_once('/').is_some_and(|(first, _)| !matches!(follow(first), Target::Missing));
    path.ends_with(".md") || path.starts_with(['.', '~']) || is_in_folder()
}

/// The anchors that GitHub gives the headings, and those set in HTML.
fn anchors(document: &Document) -> HashSet<String> {
    let mut anchors = HashSet::from([String::new(), "top".to_owned()]);
    let mut repeats = HashMap::<String, usize>::new();
    for heading in document.passages.iter().filter(|passage| passage.place == Place::Heading) {
        let slug = slug(&heading.text);
        let count = repeats.entry(slug.clone()).or_default();
        anchors.insert(if *count == 0 { slug } else { format!("{slug}-{count}") });
        *count += 1;
    }
    for node in
        document.nodes.iter().filter(|node| matches!(node.kind, NodeKind::HtmlBlock | NodeKind::InlineHtml))
    {
        let mut pieces = html::pieces(&document.source[node.range.clone()]).peekable();
        while let Some(piece) = pieces.next() {
            if let Piece::Tag(tag) = piece {
                let title = pieces.peek().filter(|_| tag.is("h1 h2 h3 h4 h5 h6"));
                anchors.extend(title.map(|title| slug(title.source())));
                anchors.extend(
                    ["id", "name"].into_iter().filter_map(|name| tag.attribute(name)).map(str::to_lowercase),
                );
            }
        }
    }
    anchors
}

fn slug(title: &str) -> String {
    let dashed = title.trim().to_lowercase().replace(' ', "-");
    dashed.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}
