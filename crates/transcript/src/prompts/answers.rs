//! Gives a bare answer, such as "yes" or "2", the question that it means nothing without.

use std::io;

use crate::conversation::Conversation;
use crate::model::{Call, Kind, Outcome};
use crate::prompts::paste::is_list_item;
use crate::source::json::Json;
use crate::text::words::{Phrases, Words, sentences};
use crate::text::{clip, listed};

/// A prompt of at most this many words says little by itself.
pub(crate) const SHORT_WORDS: usize = 5;
const MAX_QUESTION_BYTES: usize = 600;
const MAX_OPTION_BYTES: usize = 300;
const MAX_OPTIONS: usize = 5;
const ORDINALS: [&str; 5] = ["first", "second", "third", "fourth", "fifth"];

static ANSWER: Phrases = Phrases::new(
    "yes|y|yeah|yep|yup|sure|ok|okay|no|n|nope|both|neither|all|either|agreed|approved|do it|do that|go ahead|\
    go for|go with|please do|sounds good|lets do|lets go|option|the first|the second|the third|the last|the latter|the former",
);

/// What `answer` replies to in `reply`, if it is an answer.
pub(crate) fn question(answer: &str, reply: &str) -> Option<String> {
    let words = Words::of(answer.lines().next()?);
    let is_short = answer.split_whitespace().count() <= SHORT_WORDS;
    let options: Vec<(String, &str)> =
        reply.lines().filter_map(|line| Some((label(line)?, line.trim()))).collect();
    let option = |word: &str| {
        let nth = ORDINALS.iter().position(|ordinal| *ordinal == word);
        let names = nth.map_or([word.to_owned(), word.to_owned()], |nth| {
            [(nth + 1).to_string(), char::from(b'a' + nth as u8).into()]
        });
        options.iter().rfind(|(label, _)| names.contains(label)).map(|(_, line)| clip(line, MAX_OPTION_BYTES))
    };
    // In a longer sentence, "a" is an article.
    let named = words.iter().take(12).filter(|word| *word != "a" || is_short).filter_map(option);
    let chosen: Vec<_> = named.take(MAX_OPTIONS).collect();
    let ending = ending(reply);
    let asks = ending.contains(['?', '？']);
    // A numbered list is the user's own, and chooses nothing.
    let opens_as_answer = words.starts_with(&ANSWER)
        || !answer.contains('\n')
            && words.iter().next().is_some_and(|word| word != "a" && option(word).is_some());
    let is_thanks = words.iter().next().is_some_and(|word| listed("thanks thank thx", word));
    let is_answer = match is_short {
        true => !is_thanks && (asks || opens_as_answer || !chosen.is_empty()),
        false => opens_as_answer && (asks || !chosen.is_empty()),
    };
    let asked = questions(ending).last().filter(|asked| !chosen.iter().any(|option| option.contains(asked)));
    (is_answer && !ending.is_empty()).then(|| match chosen.is_empty() {
        true => ending.to_owned(),
        false => asked.into_iter().chain(chosen.iter().map(AsRef::as_ref)).collect::<Vec<_>>().join("\n"),
    })
}

/// The user's words inside a result: the answers to a form of questions, or the reason for a refusal.
pub(crate) fn users_answer(conversation: &Conversation, call: &Call) -> io::Result<String> {
    if call.kind() == Kind::Ask && call.succeeded() {
        let result = conversation.output(call)?;
        return conversation.source.with_json(call.input, |input| filled_form(input, &result));
    }
    if call.actions[0].outcome != Outcome::Denied {
        return Ok(String::new());
    }
    let refusal = conversation.output(call)?;
    let leads = ["the user said:", "reason for the rejection:"];
    let (_, said) = leads.iter().find_map(|lead| refusal.split_once(lead)).unwrap_or_default();
    Ok(said.split("Note: The user's next").next().unwrap_or(said).trim().to_owned())
}

/// Each answer in `result`, without the client's wording, with its question and what its option stands for.
fn filled_form(input: Json<'_>, result: &str) -> String {
    // Codex encodes its arguments twice.
    let decoded = input.string();
    let questions = if decoded.is_empty() { input } else { Json(&decoded) }.object().get("questions").items();
    // Codex and Gemini CLI answer in JSON, and Claude Code as `"Question"="Answer", "Question"="Answer".`
    let by_key = Json(result).object().object("answers");
    let prose = result.rsplit_once(". You can now").map_or(result, |(answers, _)| answers);
    let lines = questions.iter().map(|asked| asked.object()).enumerate().filter_map(|(at, asked)| {
        let question = asked.string("question");
        let options = || asked.get("options").items().into_iter().map(Json::object);
        let mut labels = options().map(|option| option.string("label"));
        let given = by_key.get(&asked.string("id")).or(by_key.get(&at.to_string()));
        let answer = match prose.split_once(&format!("{question}\"=\"")) {
            Some((_, rest)) => rest.split("\", \"").next()?.trim_end_matches('"').to_owned(),
            None if given.is_present() => given.object().get("answers").or(given).content().text,
            None => labels.find(|label| prose.contains(&**label))?.into(),
        };
        let chosen = options().find(|option| option.string("label") == answer).unwrap_or_default();
        let meaning = chosen.string("description");
        Some(format!("{answer} [in answer to: {}]", format!("{question} {meaning}").trim_end()))
    });
    let unmatched = if prose.contains("\"=\"") { prose } else { "" };
    lines.reduce(|all, line| all + "\n" + &line).unwrap_or(unmatched.to_owned())
}

/// The sentences of `text` that ask something.
pub(crate) fn questions(text: &str) -> impl Iterator<Item = &str> {
    let all = text.lines().flat_map(sentences).map(str::trim);
    all.filter(|sentence| sentence.trim_end_matches('*').ends_with(['?', '？']))
}

/// The `2` of "2. Delete them", and the `b` of "**Option B:** keep them".
fn label(line: &str) -> Option<String> {
    let line = line.trim_start_matches(['*', '#', '-', '|', '(', ' ']);
    let (is_named, rest) = line.strip_prefix("Option ").map_or((false, line), |rest| (true, rest));
    let (label, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric())?);
    let is_label = label.len() == 1 || label.len() == 2 && label.parse::<u8>().is_ok();
    let after = after.trim_start_matches('*');
    let is_marked =
        after.starts_with(['.', ')', ':']) && after[1..].starts_with([' ', '*']) || after.starts_with(" |");
    (is_label && (is_named || is_marked)).then(|| label.to_lowercase())
}

/// The last paragraph of a reply, with those before it that it leans on, as "Shall I?" and a list do.
fn ending(reply: &str) -> &str {
    let reply = reply.trim();
    let limit = reply.ceil_char_boundary(reply.len().saturating_sub(MAX_QUESTION_BYTES));
    let mut starts =
        reply.rmatch_indices("\n\n").map(|(at, _)| at + 2).chain([0]).take_while(|at| *at >= limit);
    let is_enough = |at: &usize| reply.len() - at > MAX_QUESTION_BYTES / 6 && !is_list_item(&reply[*at..]);
    let by_line = || reply[limit..].find(['\n', ' ']).map_or(limit, |at| limit + at + 1);
    let start = starts.clone().find(is_enough).or_else(|| starts.by_ref().last().filter(|at| *at == 0));
    reply[start.unwrap_or_else(by_line)..].trim()
}
