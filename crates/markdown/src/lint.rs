//! Finds what makes skills and instruction files cost more or work worse than they should.

use std::collections::{HashMap, HashSet};

use super::document::{Document, simplified};
use super::lexicon::{Class, listed, stem};
use super::links::{self, Target};
use super::tier::{RULES_TOKENS, SUMMARY_TOKENS, instructions, tokens};
use super::{Finding, Problem, duplicates, placeholder};

/// Estimated tokens for a whole file.
const FILE_TOKENS: usize = 5000;
/// A rule that starts after this many estimated tokens is buried.
const PROMINENT_TOKENS: usize = 200;
const MAX_SHARED_KEYWORDS: usize = 3;

/// Words that any skill's description may have.
const SKILL_WORDS: &str = "skill skills agent agents claude user users ask asks asked use uses request requests task \
    tasks file files tool tools helps create creates run runs trigger triggers invoke invoked mentions wants \
    including provides based";

/// A file to lint.
pub struct Source<'a> {
    /// What findings in other files call it.
    pub name: &'a str,
    /// Its content.
    pub text: &'a str,
}

/// The findings for each of `sources`, in the order of their lines.
///
/// `follow` is given the index of a source and a relative or absolute path that the source links to.
pub fn lint(sources: &[Source], follow: impl Fn(usize, &str) -> Target) -> Vec<Vec<Finding>> {
    let documents: Vec<_> = sources.iter().map(|source| Document::parse(source.text)).collect();
    let own = documents.iter().enumerate().map(|(index, document)| {
        let mut findings = budgets(document);
        findings.extend(buried_rules(document));
        findings.extend(misplaced_output_format(document));
        findings.extend(links::dead(document, |path| follow(index, path)));
        findings.extend(placeholder::findings(document));
        findings
    });
    let mut findings: Vec<_> = own.collect();
    for (index, finding) in
        duplicates::find(sources, &documents).into_iter().chain(overlaps(sources, &documents))
    {
        findings[index].push(finding);
    }
    findings.iter_mut().for_each(|findings| findings.sort_by_key(|finding| finding.line));
    findings
}

fn budgets(document: &Document) -> Vec<Finding> {
    let (offset, description) = document.metadata("description").unwrap_or_default();
    let rules = instructions(document).iter().map(|instruction| tokens(&instruction.text)).sum();
    let tiers = [
        (offset, "the description takes", tokens(&description), SUMMARY_TOKENS),
        (0, "rules and steps take", rules, RULES_TOKENS),
        (0, "the file takes", tokens(document.source), FILE_TOKENS),
    ];
    let over = tiers.into_iter().zip(1..).filter(|((_, _, size, budget), _)| size > budget);
    over.map(|((offset, what, size, budget), tier)| {
        let message = format!("{what} about {size} tokens, over the tier {tier} budget of {budget}");
        Finding::new(document, offset, Problem::Budget, message)
    })
    .collect()
}

fn buried_rules(document: &Document) -> Vec<Finding> {
    let (mut counted, mut spent) = (document.front_matter.end, 0);
    let mut prominent = HashSet::new();
    let buried = document.sentences_in(&(0..usize::MAX)).filter_map(|sentence| {
        let word = sentence.words().find(|word| !word.is_code && matches!(word.text, "NEVER" | "MUST"))?;
        let offset = sentence.offset().max(counted);
        spent += tokens(&document.source[counted..offset]);
        counted = offset;
        if spent <= PROMINENT_TOKENS {
            prominent.insert(simplified(sentence.text()));
        }
        (!prominent.contains(&simplified(sentence.text()))).then(|| {
            let message = format!(
                "{} rule buried after about {spent} tokens; move it into the first {PROMINENT_TOKENS}",
                word.text
            );
            Finding::new(document, offset, Problem::BuriedRule, message)
        })
    });
    buried.collect()
}

fn misplaced_output_format(document: &Document) -> Option<Finding> {
    let index = document.sections.iter().rposition(|section| {
        let title = simplified(&section.title);
        let names =
            ["output format", "response format", "report format", "output template", "format of the output"];
        title == "output" || names.iter().any(|name| title.contains(name))
    })?;
    let end = document.subtree(index).end;
    let next = document.sections.get(document.section_at(end)).filter(|_| end < document.source.len())?;
    let message = format!("the output format is not at the end: \"{}\" follows it", next.title);
    Some(Finding::new(document, document.sections[index].range.start, Problem::OutputFormat, message))
}

/// A finding for each skill and each earlier one whose description shares too many keywords with it.
fn overlaps(sources: &[Source], documents: &[Document]) -> Vec<(usize, Finding)> {
    let mut skills_by_keyword = HashMap::<String, Vec<usize>>::new();
    let mut found = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        let Some((offset, description)) = document.metadata("description") else { continue };
        let description = simplified(&description);
        let is_generic = |word: &str| {
            Class::of(word).has_any(Class::GLUE.or(Class::FORCE).or(Class::COMMON))
                || listed(SKILL_WORDS, word)
        };
        let mut shared = HashMap::<usize, Vec<&str>>::new();
        for word in description.split(' ').filter(|word| word.len() > 1 && !is_generic(word)) {
            let skills = skills_by_keyword.entry(stem(word).to_owned()).or_default();
            if skills.last() != Some(&index) {
                skills.iter().for_each(|&skill| shared.entry(skill).or_default().push(word));
                skills.push(index);
            }
        }
        let mut shared: Vec<_> =
            shared.into_iter().filter(|(_, words)| words.len() > MAX_SHARED_KEYWORDS).collect();
        shared.sort();
        found.extend(shared.into_iter().map(|(other, words)| {
            let (count, name) = (words.len(), sources[other].name);
            let message =
                format!("the description shares {count} keywords with {name}: {}", words.join(", "));
            (index, Finding::new(document, offset, Problem::SkillOverlap, message))
        }));
    }
    found
}
