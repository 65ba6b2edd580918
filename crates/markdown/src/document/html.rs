//! The little that is read of HTML inside markdown: tags, comments, link targets and badges.

use std::collections::HashMap;
use std::ops::Range;

use crate::lexicon::{Class, listed};

/// Tags that only lay out. Others, such as `<example>`, may be meant for the agent.
const LAYOUT_TAGS: &str = "p div center span br hr small big font picture a img b i em strong h1 h2 h3";

/// A piece of HTML, as it stands in the source.
#[derive(Clone, Copy)]
pub(crate) enum Piece<'a> {
    Text(&'a str),
    Comment(&'a str),
    Tag(Tag<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Tag<'a>(pub &'a str);

pub(crate) fn pieces(mut html: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let piece = first_piece(html)?;
        html = &html[piece.source().len()..];
        Some(piece)
    })
}

fn first_piece(html: &str) -> Option<Piece<'_>> {
    let first = html.chars().next()?.len_utf8();
    if html.starts_with("<!--") {
        return Some(html.find("-->").map_or(Piece::Text(html), |end| Piece::Comment(&html[..end + 3])));
    }
    let until_next = &html[..html[first..].find('<').map_or(html.len(), |next| first + next)];
    let opens_tag = html.strip_prefix('<').is_some_and(|rest| {
        rest.strip_prefix('/').unwrap_or(rest).starts_with(|c: char| c.is_ascii_alphabetic())
    });
    let mut is_quoted = false;
    let end = until_next.find(|c| {
        is_quoted ^= c == '"';
        c == '>' && !is_quoted
    });
    Some(end.filter(|_| opens_tag).map_or(Piece::Text(until_next), |end| Piece::Tag(Tag(&html[..=end]))))
}

impl<'a> Piece<'a> {
    pub fn source(self) -> &'a str {
        let (Self::Text(source) | Self::Comment(source) | Self::Tag(Tag(source))) = self;
        source
    }
}

impl<'a> Tag<'a> {
    pub fn name(self) -> &'a str {
        let rest = self.0.trim_start_matches(['<', '/']);
        rest.split(|c: char| c.is_whitespace() || c == '>' || c == '/').next().unwrap_or(rest)
    }

    pub fn is_closing(self) -> bool {
        self.0.starts_with("</")
    }

    /// Whether its name is among `names`, which have spaces between them.
    pub fn is(self, names: &str) -> bool {
        listed(names, &self.name().to_ascii_lowercase())
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.0.match_indices(name).find_map(|(at, _)| {
            let value = self.0[at + name.len()..].strip_prefix('=')?;
            let value = match value.chars().next()? {
                quote @ ('"' | '\'') => value[1..].split(quote).next(),
                _ => value.split([' ', '\n', '\r', '>']).next(),
            };
            value.filter(|_| self.0[..at].ends_with(char::is_whitespace))
        })
    }

    pub fn target(self) -> Option<&'a str> {
        self.attribute("href").or_else(|| self.attribute("src"))
    }

    pub fn is_badge(self) -> bool {
        self.is("img") && self.target().is_some_and(is_badge)
    }
}

/// Whether `html` is a comment that gives no rule.
pub(crate) fn is_idle_comment(html: &str) -> bool {
    let words = html.split(|c: char| !c.is_alphabetic() && c != '\'');
    html.starts_with("<!--")
        && !words.map(|word| Class::of(&word.to_lowercase())).any(|class| class.has_any(Class::FORCE))
}

/// The elements that open a line and hold code or are no layout, in order. CommonMark ends such a block at its
/// first blank line, and would take the rest for prose.
pub(crate) fn verbatim_ranges(source: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut open) = (Vec::<Range<usize>>::new(), HashMap::<&str, Vec<usize>>::new());
    let (mut end, mut last_fence) = (0, None);
    for piece in pieces(source) {
        let start = end;
        end += piece.source().len();
        match piece {
            Piece::Text(text) if text.contains("```") || text.contains("~~~") => last_fence = Some(start),
            Piece::Tag(tag) if tag.is_closing() => {
                let opened = open.get_mut(tag.name()).and_then(Vec::pop);
                if let Some(from) = opened.filter(|&from| !tag.is(LAYOUT_TAGS) || last_fence > Some(from)) {
                    ranges.truncate(ranges.partition_point(|inner| inner.end <= from));
                    ranges.push(from..end);
                }
            }
            Piece::Tag(tag)
                if source[..start]
                    .trim_end_matches([' ', '\t'])
                    .chars()
                    .next_back()
                    .is_none_or(|c| "\n\r>\u{feff}".contains(c)) =>
            {
                open.entry(tag.name()).or_default().push(start)
            }
            _ => {}
        }
    }
    ranges
}

/// The pieces without idle comments, badges, and links around nothing but a badge.
pub(crate) fn content(html: &str) -> Vec<Piece<'_>> {
    let mut kept = Vec::new();
    // The open link, while it has held nothing else, and whether it has held a badge.
    let mut link: Option<(usize, bool)> = None;
    for piece in pieces(html) {
        match (piece, link) {
            (Piece::Comment(comment), _) if is_idle_comment(comment) => continue,
            (Piece::Tag(tag), _) if tag.is_badge() => {
                link = link.map(|(start, _)| (start, true));
                continue;
            }
            (Piece::Tag(tag), Some((start, true))) if tag.is("a") && tag.is_closing() => {
                kept.truncate(start);
                link = None;
                continue;
            }
            (Piece::Tag(tag), _) if tag.is("a") && !tag.is_closing() => link = Some((kept.len(), false)),
            (Piece::Text(text), _) if text.trim().is_empty() => {}
            _ => link = None,
        }
        kept.push(piece);
    }
    kept
}

/// A block of layout without its comments and badges, and empty if it says nothing. `None` for any other block.
pub(crate) fn without_layout(html: &str) -> Option<String> {
    let kept = content(html);
    let is_layout = |piece: &Piece| !matches!(piece, Piece::Tag(tag) if !tag.is(LAYOUT_TAGS));
    let is_empty = |piece: &Piece| match piece {
        Piece::Tag(tag) => !tag.is("a img") && tag.attribute("id").is_none(),
        _ => piece.source().replace("&nbsp;", "").trim().is_empty(),
    };
    let lines = |text: String| text.split_inclusive('\n').filter(|line| !line.trim().is_empty()).collect();
    let says_something = !kept.iter().all(is_empty);
    let text = kept.iter().filter(|_| says_something).map(|piece| piece.source());
    (kept.iter().all(is_layout) && !html.contains("```")).then(|| lines(text.collect()))
}

/// Whether an image at `url` is a status badge.
pub(crate) fn is_badge(url: &str) -> bool {
    const SERVICES: &str = "shields.io badge badgen travis-ci. coveralls.io codecov.io appveyor.com circleci.com \
        david-dm.org nodei.co saucelabs.com testling.com codeclimate.com deps.rs gitter.im /_apis/build/ \
        api.cirrus-ci.com isitmaintained.com inch-ci.org snyk.io versionbadg.es gemnasium.com app.fossa. \
        licenses.dev api.netlify.com repology.org";
    let Some((_, address)) = url.split_once("//") else { return false };
    let address = address.to_ascii_lowercase();
    SERVICES.split_ascii_whitespace().any(|service| address.contains(service))
}
