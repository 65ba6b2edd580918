//! The little that is read of HTML inside markdown: tags, comments, link targets and badges.

use super::lexicon::listed;

pub(super) const EMPHASIS_TAGS: &str = "b i em strong";
/// Tags that only lay out. Others, such as `<example>`, may be meant for the agent.
const LAYOUT_TAGS: &str = "p div center span br hr small big font picture source";

/// A piece of HTML, as it stands in the source.
#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Text(&'a str),
    Comment(&'a str),
    Tag(Tag<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct Tag<'a>(pub &'a str);

pub(super) fn pieces(mut html: &str) -> impl Iterator<Item = Piece<'_>> {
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

    /// A tag of HTML's own with only the attributes that say something.
    pub fn bare(self) -> String {
        let is_known = self.is(LAYOUT_TAGS) || self.is("a img h1 h2 h3 h4 h5 h6 table tr td th");
        let attributes = "href src alt id name title colspan rowspan".split(' ').filter_map(|name| {
            Some(format!(" {name}=\"{}\"", self.attribute(name).filter(|value| !value.is_empty())?))
        });
        let bare = format!("<{}{}>", self.name(), attributes.collect::<String>());
        if is_known && !self.is_closing() && bare.len() < self.0.len() { bare } else { self.0.to_owned() }
    }

    pub fn is_badge(self) -> bool {
        self.is("img") && self.target().is_some_and(is_badge)
    }
}

/// The pieces without comments, badges, and links around nothing but a badge.
pub(super) fn content(html: &str) -> Vec<Piece<'_>> {
    let mut kept = Vec::new();
    // The open link, while it has held nothing else, and whether it has held a badge.
    let mut link: Option<(usize, bool)> = None;
    for piece in pieces(html) {
        match (piece, link) {
            (Piece::Comment(_), _) => continue,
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

/// A block of HTML without its presentation. `None` if white space counts in it.
pub(super) fn without_layout(html: &str) -> Option<String> {
    let pieces = content(html);
    let tags =
        || pieces.iter().filter_map(|piece| if let Piece::Tag(tag) = piece { Some(*tag) } else { None });
    if tags().any(|tag| tag.is("pre script style textarea")) {
        return None;
    }
    let is_layout = |piece: &Piece| match piece {
        Piece::Tag(tag) => (tag.is(LAYOUT_TAGS) || tag.is(EMPHASIS_TAGS)) && tag.attribute("id").is_none(),
        _ => piece.source().replace("&nbsp;", "").trim().is_empty(),
    };
    let says_something = !pieces.iter().all(is_layout);
    let kept = pieces.iter().filter(|_| says_something).map(|piece| match piece {
        Piece::Tag(tag) if tag.is(EMPHASIS_TAGS) || tag.is("source") => String::new(),
        Piece::Tag(tag) => tag.bare(),
        _ => piece.source().replace("&nbsp;", " "),
    });
    Some(kept.collect())
}

/// Whether an image at `url` is a status badge.
pub(super) fn is_badge(url: &str) -> bool {
    const SERVICES: &str = "shields.io badge badgen travis-ci. coveralls.io codecov.io appveyor.com circleci.com \
        david-dm.org nodei.co saucelabs.com testling.com codeclimate.com deps.rs gitter.im /_apis/build/ \
        api.cirrus-ci.com isitmaintained.com inch-ci.org snyk.io versionbadg.es gemnasium.com app.fossa. \
        licenses.dev api.netlify.com repology.org";
    let Some((_, address)) = url.split_once("//") else { return false };
    let address = address.to_ascii_lowercase();
    SERVICES.split_ascii_whitespace().any(|service| address.contains(service))
}
