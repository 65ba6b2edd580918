//! Parts of a file for an agent that does not need all of it yet.

use crate::document::category::lists_rules;
use crate::document::passage::{Passage, Place, Sentence};
use crate::document::{Document, NodeKind, on_one_line, simplified};
use crate::forms::agent::for_agent;
use crate::lexicon::{Class, listed};
use squeeze_filter::estimate_tokens;

/// Estimated tokens for what a file is, when to use it, and its index.
pub(crate) const SUMMARY_TOKENS: usize = 150;
/// Estimated tokens for its rules and steps.
const RULES_TOKENS: usize = 800;
/// What a marker for the parts left out may take.
const MARKER_TOKENS: usize = 15;

const STEP_HEADINGS: &str = "steps workflow procedure process instructions checklist";

/// What `text` is, when to use it, and an index of its sections, in about 150 tokens.
pub fn summary(text: &str) -> String {
    let document = Document::parse(text);
    let mut lines = introduction(&document);
    let usage =
        document.sections.iter().find(|section| simplified(&section.title).starts_with("when to use"));
    if let Some(section) = usage {
        let cases: Vec<_> = document.sentences_in(&section.range).map(Sentence::text).collect();
        lines += &format!("When to use: {}\n", clipped(&cases.join(" "), SUMMARY_TOKENS / 4));
    }
    let sections = &document.sections[1 + usize::from(title(&document).is_some())..];
    let mut order: Vec<_> = (0..sections.len()).collect();
    order.sort_by_key(|&index| sections[index].level);
    let costs = order.into_iter().map(|index| (index, tokens(&sections[index].title) + 1));
    let shown = fitting(costs, SUMMARY_TOKENS.saturating_sub(tokens(&lines) + MARKER_TOKENS / 2));
    let mut index: Vec<_> = shown.iter().map(|&index| sections[index].title.clone()).collect();
    if shown.len() < sections.len() {
        index.push(format!("[... {} more]", sections.len() - shown.len()));
    }
    if index.is_empty() { lines } else { format!("{lines}Sections: {}\n", index.join("; ")) }
}

/// What `text` is, and its rules and steps under their headings, in about 800 tokens.
pub fn rules_and_steps(text: &str) -> String {
    let text = for_agent(text);
    let document = Document::parse(&text);
    let mut lines = introduction(&document);
    let items = instructions(&document);
    let heading = |section: usize| match &document.sections[section] {
        _ if section == 0 || section == 1 && title(&document).is_some() => String::new(),
        section => format!("{} {}\n", "#".repeat(section.level), section.title),
    };
    let mut order: Vec<_> = (0..items.len()).collect();
    order.sort_by_key(|&index| items[index].rank);
    let mut has_heading = vec![false; document.sections.len()];
    let costs = order.into_iter().map(|index| {
        let Instruction { section, text, .. } = &items[index];
        let is_first = !std::mem::replace(&mut has_heading[*section], true);
        (index, tokens(text) + if is_first { tokens(&heading(*section)) } else { 0 })
    });
    let shown = fitting(costs, RULES_TOKENS.saturating_sub(tokens(&lines) + MARKER_TOKENS));
    for run in shown.chunk_by(|&a, &b| items[a].section == items[b].section) {
        lines += &heading(items[run[0]].section);
        lines.extend(run.iter().map(|&index| items[index].text.as_str()));
    }
    if shown.len() < items.len() {
        lines += &format!("[... {} more rules and steps; --tier 3 prints all]\n", items.len() - shown.len());
    }
    lines
}

/// The section called `name` with its subsections, in the form for agents, or else the headings there are.
///
/// A whole heading wins over one that starts with `name`, and that over one that only contains it.
pub fn section(text: &str, name: &str) -> Result<String, Vec<String>> {
    let text = for_agent(text);
    let document = Document::parse(&text);
    let titles: Vec<_> =
        document.sections.iter().map(|section| format!(" {} ", simplified(&section.title))).collect();
    let name = format!(" {} ", simplified(name));
    let tests: [fn(&str, &str) -> bool; 3] = [|a, b| a == b, |a, b| a.starts_with(b), |a, b| a.contains(b)];
    let found = tests.iter().find_map(|test| (1..titles.len()).find(|&index| test(&titles[index], &name)));
    let Some(index) = found else {
        return Err(document.sections.into_iter().skip(1).map(|section| section.title).collect());
    };
    let range = document.subtree(index);
    let labels = document.labels_in(&range);
    let definitions = document.nodes.iter().filter(|node| {
        !range.contains(&node.range.start)
            && matches!(&node.kind, NodeKind::Definition(label) if labels.contains(label.as_str()))
    });
    let definitions: String = definitions.flat_map(|node| ["\n", &text[node.range.clone()]]).collect();
    let gap = if definitions.is_empty() { "" } else { "\n" };
    Ok(format!("{}{gap}{definitions}\n", text[range].trim_end()))
}

/// A rule or a step, as tier 2 prints it.
struct Instruction {
    text: String,
    section: usize,
    rank: Rank,
}

/// The first is the last to be left out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Absolute,
    Step,
    Advice,
    Remark,
}

impl Rank {
    fn of(sentence: Sentence) -> Self {
        let opens_with_ban = ["do not", "don't", "don’t"].iter().any(|ban| sentence.lower().starts_with(ban));
        if opens_with_ban || sentence.force().has_any(Class::NEVER.or(Class::MUST)) {
            Self::Absolute
        } else if sentence.is_imperative() || sentence.force().has_any(Class::SHOULD) {
            Self::Advice
        } else {
            Self::Remark
        }
    }
}

fn instructions(document: &Document) -> Vec<Instruction> {
    let mut found = Vec::new();
    let lists_rules = lists_rules(document);
    for passage in document.passages.iter().filter(|passage| passage.place != Place::Heading) {
        let section = document.section_at(passage.range.start);
        let code = introduced_code(document, passage).unwrap_or_default();
        let lists_steps = || {
            simplified(&document.sections[section].title).split(' ').any(|word| listed(STEP_HEADINGS, word))
        };
        if matches!(&passage.place, Place::Item(item) if item.is_numbered || item.is_task || lists_rules[section] || lists_steps())
        {
            let step = on_one_line(&document.source[document.lines_around(&passage.range)]);
            let rank = passage.sentences().map(Rank::of).fold(Rank::Step, Rank::min);
            found.push(Instruction { text: format!("{step}\n{code}"), section, rank });
            continue;
        }
        for sentence in passage.sentences().filter(|sentence| sentence.is_binding()) {
            // The source has the targets of links, but over several lines it may have a quote's markers too.
            let source = passage.source_of(sentence.range()).and_then(|range| document.source.get(range));
            let rule = source.filter(|source| !source.contains(['\n', '\r'])).unwrap_or(sentence.text());
            let code = if sentence.range().end == passage.text.len() { &code } else { "" };
            let text = format!("- {}\n{code}", rule.replace('\n', " "));
            found.push(Instruction { text, section, rank: Rank::of(sentence) });
        }
    }
    found
}

/// The code block after a passage that ends in a colon, which is nothing without it.
fn introduced_code(document: &Document, passage: &Passage) -> Option<String> {
    let next = document.nodes_in(&(passage.range.end..usize::MAX)).first()?;
    let is_introduced = passage.text.ends_with(':')
        && matches!(next.kind, NodeKind::CodeBlock(_))
        && document.is_blank(passage.range.end..next.range.start);
    is_introduced.then(|| format!("{}\n", document.source[document.lines_around(&next.range)].trim_end()))
}

/// The file's only top-level heading, if it comes first.
fn title<'a>(document: &'a Document) -> Option<&'a str> {
    let (first, rest) = document.sections[1..].split_first()?;
    rest.iter().all(|section| section.level > first.level).then_some(&first.title)
}

/// The name, and the description or else the first sentence.
fn introduction(document: &Document) -> String {
    let name = title(document).map(str::to_owned).or_else(|| Some(document.metadata("name")?.1));
    let description = document.metadata("description").map(|(_, description)| description).or_else(|| {
        let mut sentences = document.sentences_in(&(0..usize::MAX));
        Some(sentences.find(|sentence| sentence.words().len() >= 3)?.text().to_owned())
    });
    let name = name.map(|name| format!("# {}\n", clipped(&name, MARKER_TOKENS)));
    let description = description.map(|description| clipped(&description, SUMMARY_TOKENS / 2) + "\n");
    name.into_iter().chain(description).collect()
}

/// The indexes whose costs fit in `budget`, taken in the order given and returned in their own.
fn fitting(costs: impl Iterator<Item = (usize, usize)>, mut budget: usize) -> Vec<usize> {
    let fits = costs.filter(|&(_, cost)| budget.checked_sub(cost).map(|left| budget = left).is_some());
    let mut chosen: Vec<_> = fits.map(|(index, _)| index).collect();
    chosen.sort_unstable();
    chosen
}

/// The words of `text` that fit in `budget`, and a marker if that is not all of them.
fn clipped(text: &str, budget: usize) -> String {
    let mut spent = 0;
    let mut words = text.split_whitespace().peekable();
    let kept = std::iter::from_fn(|| {
        words.next_if(|word| {
            spent += tokens(word);
            spent <= budget
        })
    });
    let kept = kept.collect::<Vec<_>>().join(" ");
    if words.peek().is_some() { kept + " [... clipped]" } else { kept }
}

pub(crate) fn tokens(text: &str) -> usize {
    estimate_tokens(text.as_bytes())
}
