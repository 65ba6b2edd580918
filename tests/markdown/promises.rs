//! What holds for any text. The fuzz target shares this file.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use squeeze_markdown::{self as markdown, Category, Role, Source, Target};

const ARCHIVE: &str = "archive/moved-text.md";

pub fn hold_for(text: &str) {
    assert_eq!(markdown::check(text, text, Category::ReferenceDocs), []);
    let roles = [
        Role::Standalone,
        Role::Archived(ARCHIVE),
        Role::Memory(Category::TransactionalState),
        Role::MemoryIndex,
    ];
    for role in roles {
        let result = markdown::minify(text, role).text;
        let default = if let Role::Memory(category) = role { category } else { Category::ReferenceDocs };
        if is_a_safe_change(text, &result, default) {
            assert_eq!(markdown::minify(&result, role).text, result, "a second pass as {role:?} changed it");
            assert_eq!(links(&events(text)), links(&events(&result)), "as {role:?}: {result:?}");
        }
    }
    let result = markdown::for_agent(text);
    if is_a_safe_change(text, &result, Category::ReferenceDocs) {
        assert_eq!(markdown::for_agent(&result), result, "a second pass for agents changed it");
        let (all, kept) = (links(&events(text)), links(&events(&result)));
        assert!(is_within(&kept, &all), "a link is new: {result:?}");
        assert!(is_within(&links(&without_images(events(text))), &kept), "a link is lost: {result:?}");
    }

    // These promise only to end without a panic, whatever they are given.
    markdown::summary(text);
    markdown::rules_and_steps(text);
    let _ = markdown::section(text, "a");
    markdown::check(text, &text[text.floor_char_boundary(text.len() / 2)..], Category::ReferenceDocs);
    markdown::lint(&[Source { name: "a.md", text }], |_, _| Target::Missing);
}

/// Whether `result` differs from `text`. Panics if it is larger, or lost anything.
fn is_a_safe_change(text: &str, result: &str, default: Category) -> bool {
    if result == text {
        return false;
    }
    assert!(result.len() <= text.len(), "it grew: {result:?}");
    assert_eq!(markdown::check(text, result, default), [], "{result:?}");
    assert_eq!(code(text), code(result), "{result:?}");
    true
}

/// The events of a parse that owes nothing to squeeze's own, after any front matter.
fn events(text: &str) -> Vec<Event<'static>> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let text = text.replace("#\u{a0}", "#  ");
    let mut lines = text.split_inclusive('\n').skip_while(|line| line.trim().is_empty());
    let fence = lines.next().map(|line| line.trim_end().trim_end_matches(char::is_alphabetic));
    let is_closed = |end: &str| lines.clone().any(|line| line.trim_end() == end);
    let end = match fence {
        Some("---") => ["---", "..."].into_iter().find(|end| is_closed(end)),
        _ => fence.filter(|fence| *fence == "+++"),
    };
    let has_front_matter = end.is_some_and(|end| lines.any(|line| line.trim_end() == end));
    let body = if has_front_matter { lines.collect() } else { text.clone() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_TASKLISTS;
    let options = options | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    Parser::new_ext(&body, options).map(Event::into_static).collect()
}

fn code(text: &str) -> Vec<String> {
    let mut blocks = Vec::new();
    let mut open = None;
    for event in events(text) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(kind)), _) => open = Some(format!("{kind:?}\n")),
            (Event::Text(text), Some(block)) => block.push_str(&text),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

/// The target and title of each link and image, other than the link to the archive.
fn links(events: &[Event]) -> Vec<(String, String)> {
    let links = events.iter().filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. }) => {
            Some((dest_url.to_string(), title.to_string()))
        }
        _ => None,
    });
    links.filter(|(target, _)| target != ARCHIVE).collect()
}

/// Leaves out whatever could be a badge: an image, and a link around one.
fn without_images(events: Vec<Event>) -> Vec<Event> {
    let is_image = |event: &Event| matches!(event, Event::Start(Tag::Image { .. }) | Event::InlineHtml(_));
    let mut kept: Vec<Event> = Vec::new();
    let mut link = None;
    for event in events {
        match event {
            Event::Start(Tag::Link { .. }) => link = Some(kept.len()),
            Event::End(TagEnd::Link) => link = None,
            _ if is_image(&event) => {
                kept.truncate(link.take().unwrap_or(kept.len()));
                continue;
            }
            _ => {}
        }
        kept.push(event);
    }
    kept
}

/// Whether all of `part` is in `whole`, in the same order.
fn is_within<T: PartialEq>(part: &[T], whole: &[T]) -> bool {
    let mut whole = whole.iter();
    part.iter().all(|item| whole.any(|other| other == item))
}
