//! A transcript that has been read, and the text of its entries.

use std::io::{self, Read, Seek};

use crate::clients;
use crate::model::{Body, Call, Client, History};
use crate::source::{Fault, MAX_LINE_BYTES, Source, Span};
use crate::text::{self, counted, headline};

const MAX_LABEL_BYTES: usize = 120;
/// Skipped lines past this many are counted, and not named.
const MAX_NAMED_FAULTS: usize = 5;

/// A transcript that has been read. Its text stays in the input until it is needed.
pub struct Conversation {
    pub(crate) client: Client,
    pub(crate) history: History,
    pub(crate) source: Source,
    faults: Vec<(usize, Fault)>,
    pub(crate) skipped_lines: usize,
}

impl Conversation {
    /// Reads the transcript of any client. Input that is none is an error of kind `InvalidData`.
    pub fn read(input: impl Read + Seek + 'static) -> io::Result<Conversation> {
        let (mut reader, mut faults, mut skipped_lines) = (None, Vec::new(), 0);
        let source = Source::scan(input, |line, record| match record {
            Ok(record) => {
                if reader.is_none() {
                    reader = clients::recognise(&record.fields);
                }
                if let Some((_, reader)) = &mut reader {
                    reader.read(&record);
                }
            }
            Err(fault) => {
                skipped_lines += 1;
                faults.extend((faults.len() < MAX_NAMED_FAULTS).then_some((line, fault)));
            }
        })?;
        let Some((client, reader)) = reader else {
            let cause = match faults.first() {
                Some((1, Fault::TooLong)) => &format!("a record is over {} MiB", MAX_LINE_BYTES >> 20),
                _ => "not a transcript: expected the UTF-8 JSON of Claude Code, Codex or Gemini CLI",
            };
            return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
        };
        let mut history = reader.finish();
        let mut responses = 0;
        for entry in &mut history.entries {
            responses += usize::from(matches!(entry.body, Body::Response(_)));
            let leads_up = matches!(entry.body, Body::Prompt(_) | Body::Summary(_) | Body::Injected(_));
            entry.turn = responses + usize::from(leads_up);
        }
        Ok(Conversation { client, history, source, faults, skipped_lines })
    }

    /// The client that wrote it.
    pub fn client(&self) -> Client {
        self.client
    }

    /// The folder that the agent was started in, if the transcript says.
    pub fn directory(&self) -> Option<&str> {
        self.history.directory.as_deref()
    }

    /// The lines that were skipped, and why.
    pub fn warnings(&self) -> Vec<String> {
        let named = self.faults.iter().map(|(line, fault)| match fault {
            Fault::Broken => format!("skipped line {line}: it is not a JSON record"),
            Fault::NotUtf8 => format!("skipped line {line}: it is not UTF-8"),
            Fault::Torn => format!("skipped line {line}: it is cut off"),
            Fault::TooLong => format!("skipped line {line}: it is longer than {} MiB", MAX_LINE_BYTES >> 20),
        });
        let more = self.skipped_lines - self.faults.len();
        named.chain((more > 0).then(|| format!("skipped {}", counted(more, "more line")))).collect()
    }

    /// The calls on the live branch, with their places among the entries.
    pub(crate) fn calls(&self) -> impl Iterator<Item = (usize, &Call)> {
        self.history.entries.iter().enumerate().filter_map(|(at, entry)| Some((at, entry.call()?)))
    }

    /// The words of an entry, or a call's output.
    pub(crate) fn text(&self, entry: usize) -> io::Result<String> {
        match &self.history.entries[entry].body {
            Body::Prompt(span) => Ok(clients::typed_text(self.client, self.source.text(*span)?)),
            Body::Reply(span) | Body::Summary(span) | Body::Injected(span) => self.source.text(*span),
            Body::Call(call) => self.output(call),
            Body::Response(_) => Ok(String::new()),
        }
    }

    /// A call's result, without what the client wraps around it.
    pub(crate) fn output(&self, call: &Call) -> io::Result<String> {
        self.output_at(call.result.unwrap_or_default())
    }

    pub(crate) fn output_at(&self, result: Span) -> io::Result<String> {
        Ok(clients::command_output(self.client, &self.source.text(result)?).into_owned())
    }

    /// The line of the transcript that holds an entry's words, or a call's result.
    pub(crate) fn line(&self, entry: usize) -> usize {
        match &self.history.entries[entry].body {
            Body::Prompt(span) | Body::Reply(span) | Body::Summary(span) | Body::Injected(span) => span.line,
            Body::Call(call) => call.result.unwrap_or(call.input).line,
            Body::Response(_) => 0,
        }
    }

    /// A call in a few words, on one line.
    pub(crate) fn label(&self, call: &Call) -> String {
        match call.subject() {
            subject if subject.is_empty() => call.tool.clone(),
            subject => headline(self.shown(&subject), MAX_LABEL_BYTES),
        }
    }

    /// A path as the user knows it.
    pub(crate) fn shown<'a>(&self, path: &'a str) -> &'a str {
        text::relative(&text::resolve("", self.directory().unwrap_or_default()), path)
    }
}
