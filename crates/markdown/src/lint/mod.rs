//! Finds what makes skills and instruction files cost more or work worse than they should.

mod duplicates;
pub(crate) mod finding;
pub(crate) mod links;
mod mirror;
pub(crate) mod placeholder;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use self::finding::{Finding, Problem};
use self::links::Target;
use crate::document::{Document, simplified};
use crate::forms::tier::{SUMMARY_TOKENS, tokens};
use crate::lexicon::{Class, listed, stem};

/// Estimated tokens for a whole file.
const FILE_TOKENS: usize = 5000;
const MAX_SHARED_KEYWORDS: usize = 3;
/// Each client has its own name for a project's instructions.
const INSTRUCTION_FILES: &str = "AGENTS.md CLAUDE.md GEMINI.md";

/// Words that any skill's description may have.
const SKILL_WORDS: &str = "skill skills agent agents claude user users ask asks asked use uses request requests task \
    tasks file files tool tools helps create creates run runs trigger triggers invoke invoked mentions wants \
    includes including provides based proactively";

pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// The findings for each of `sources`, in the order of their lines.
///
/// `follow` is given the index of a source and a relative or absolute path that the source links to.
pub fn lint(sources: &[Source], follow: impl Fn(usize, &str) -> Target) -> Vec<Vec<Finding>> {
    let documents: Vec<_> = sources.iter().map(|source| Document::parse(source.text)).collect();
    let names: Vec<_> = sources.iter().map(|source| source.name).collect();
    let is_instructions =
        |index: usize| listed(INSTRUCTION_FILES, names[index].rsplit('/').next().unwrap_or_default());
    let mut findings: Vec<Vec<Finding>> = Vec::new();
    let mut originals = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        let mut own = budgets(document);
        own.extend(links::dead(document, |path| follow(index, path)));
        own.extend(placeholder::findings(document, is_instructions(index)));
        let folder = |index: usize| is_instructions(index).then(|| Path::new(names[index]).parent());
        let mut siblings =
            originals.iter().filter(|&&other| is_instructions(index) && folder(other) == folder(index));
        let compare =
            |&other: &usize| Some((other, mirror::differences(document, &documents[other], names[other])?));
        match siblings.find_map(compare) {
            Some((other, differences)) => {
                own.retain(|new| findings[other].iter().all(|old| old.message != new.message));
                own.extend(differences);
            }
            None => originals.push(index),
        }
        findings.push(own);
    }
    for (index, finding) in
        duplicates::find(&originals, &names, &documents).into_iter().chain(overlaps(&names, &documents))
    {
        findings[index].push(finding);
    }
    findings.iter_mut().for_each(|findings| findings.sort_by_key(|finding| finding.line));
    findings
}

/// The value of a top-level key in the front matter of `text`, on one line.
pub fn front_matter_value(text: &str, key: &str) -> Option<String> {
    Document::parse(text).metadata(key).map(|(_, value)| value)
}

fn budgets(document: &Document) -> Vec<Finding> {
    let (offset, description) = document.metadata("description").unwrap_or_default();
    let limits = [
        (offset, "description", tokens(&description), SUMMARY_TOKENS),
        (0, "file", tokens(document.source), FILE_TOKENS),
    ];
    let over = limits.into_iter().filter(|(_, _, size, budget)| size > budget);
    over.map(|(offset, what, size, budget)| {
        let message = format!("the {what} takes about {size} tokens, over the budget of {budget}");
        Finding::new(document, offset, Problem::Budget, message)
    })
    .collect()
}

/// A finding for each skill and each earlier one that has most of the same keywords in its description.
fn overlaps(names: &[&str], documents: &[Document]) -> Vec<(usize, Finding)> {
    let mut skills_by_keyword = HashMap::<String, Vec<usize>>::new();
    let (mut found, mut counts) = (Vec::new(), vec![0; documents.len()]);
    for (index, document) in documents.iter().enumerate() {
        let Some((offset, description)) = document.metadata("description") else { continue };
        // The sample dialogues that follow are worded alike for every agent.
        let description = simplified(&description.replace("\\n", " "));
        let is_generic = |word: &str| {
            Class::of(word).has_any(Class::GLUE.or(Class::FORCE).or(Class::COMMON))
                || listed(SKILL_WORDS, word)
        };
        let words = description.split(' ').take_while(|word| !listed("example examples assistant", word));
        let mut shared = BTreeMap::<usize, Vec<&str>>::new();
        for word in words.filter(|word| word.len() > 2 && !is_generic(word)) {
            let skills = skills_by_keyword.entry(stem(word).to_owned()).or_default();
            if skills.last() != Some(&index) {
                skills.iter().for_each(|&skill| shared.entry(skill).or_default().push(word));
                skills.push(index);
                counts[index] += 1;
            }
        }
        shared.retain(|other, words| {
            words.len() > MAX_SHARED_KEYWORDS && words.len() * 3 >= counts[index].max(counts[*other]) * 2
        });
        found.extend(shared.into_iter().map(|(other, words)| {
            let (count, name) = (words.len(), names[other]);
            let message =
                format!("the description shares {count} keywords with {name}: {}", words.join(", "));
            (index, Finding::new(document, offset, Problem::SkillOverlap, message))
        }));
    }
    found
}
