//! The way through for anything that is read line by line: lines, sniff and format, select, write.

use crate::ceiling::{Ceiling, Size};
use crate::formats::Role;
use crate::lines::{Batch, Lent, Line, Lines};
use crate::marker::{self, Closing};
use crate::select::{Rank, Select};
use crate::sniff::Sniffer;
use crate::write::Writer;
use crate::{Options, Recall, Type};

/// A slow test suite pauses after the name of each test. After this many, such lines are no news.
const PROMPTS_OF_A_KIND: u32 = 3;

pub(crate) struct Log {
    lines: Lines,
    stages: Stages,
    pauses: Pauses,
}

/// What a line was read as.
#[derive(Clone, Copy)]
pub(crate) struct Note {
    pub kind: Type,
    pub role: &'static str,
}

/// What earlier pauses have shown.
#[derive(Default)]
struct Pauses {
    /// The last line that was there when the input last paused.
    through: u64,
    /// How many unfinished lines have been shown.
    prompts: u32,
    has_named_recall: bool,
    has_said_it_holds_back: bool,
}

/// What each line goes through.
struct Stages {
    sniffer: Sniffer,
    select: Select,
    /// For `--explain`: what each line was read as.
    notes: Option<Vec<(u64, Note)>>,
}

impl Log {
    /// A log that follows `lines` lines, for which `spent` was written.
    pub fn new(options: &Options, lines: u64, spent: Size) -> Log {
        let mut writer = Writer::new(Ceiling::new(options).is_some(), options.explain);
        writer.start_after(lines, spent.bytes as u64, spent, None);
        let forced = options.content_type.filter(|kind| !kind.is_document());
        let (sniffer, select) = (Sniffer::new(forced), Select::new(options, writer));
        let stages = Stages { sniffer, select, notes: options.explain.then(Vec::new) };
        Log { lines: Lines::after(lines, spent.bytes as u64), stages, pauses: Pauses::default() }
    }

    pub fn feed(&mut self, mut input: &[u8], out: &mut Vec<u8>) {
        let stages = &mut self.stages;
        if stages.select.writer.is_mid_line() {
            let first = input.split_inclusive(|&b| b == b'\n').next().unwrap_or_default();
            self.lines.feed(first, |line| stages.end_unfinished(line, out));
            input = &input[first.len()..];
        }
        self.lines.feed_batches(input, |lines| match lines {
            Lent::One(line) => stages.take(line, out),
            Lent::Many(batch) => stages.take_batch(batch, out),
        });
    }

    /// Settles the held lines as if the store were full.
    pub fn make_room(&mut self, out: &mut Vec<u8>) {
        self.stages.select.make_room(out);
    }

    /// What has been written is final: the raw input can no longer take its place.
    pub fn commit(&mut self) {
        self.stages.select.writer.release();
    }

    /// All whole lines so far have gone out raw, and the `prompt` too, in `spent`.
    pub fn skip_to_here(&mut self, prompt: Option<Vec<u8>>, spent: Size) {
        self.stages.select.writer.start_after(self.lines.count(), self.lines.offset(), spent, prompt);
        self.stages.select.seal();
        // What was kept of them never went out, so there is nothing to explain.
        self.take_kept();
    }

    pub fn finish(&mut self, has_failed: bool, out: &mut Vec<u8>) {
        let stages = &mut self.stages;
        self.lines.finish(|line| {
            if stages.select.writer.is_mid_line() {
                stages.end_unfinished(line, out)
            } else {
                stages.take(line, out)
            }
        });
        let mut recent = Vec::new();
        self.lines.replay_recent(|line| {
            if !line.shown.trim_ascii().is_empty() {
                recent.push((line.number, line.end, line.shown.to_vec()));
            }
        });
        let recent: Vec<Line> = recent
            .iter()
            .map(|&(number, end, ref shown)| Line { number, end, shown, ..Line::default() })
            .collect();
        stages.select.finish(&recent, has_failed, out);
    }
}

/// What has been read and written so far.
impl Log {
    pub fn lines_read(&self) -> u64 {
        self.lines.count()
    }

    /// Every line up to this one has been written, or passed by a marker.
    pub fn shown_through(&self) -> u64 {
        self.stages.select.writer.books().shown_through
    }

    /// All output, with what came before this log.
    pub fn spent(&self) -> Size {
        self.stages.select.writer.books().written
    }

    pub fn closing(&self) -> Closing {
        Closing { lines: self.lines.count(), ..self.stages.select.writer.closing.clone() }
    }

    /// Whether the cuts that are marked pay for a closing line.
    pub fn has_saved_enough(&self) -> bool {
        self.stages.select.writer.books().has_saved_enough(0)
    }

    /// The same, with the cuts that are sure to come.
    pub fn will_save_enough(&self) -> bool {
        self.stages.select.writer.books().has_saved_enough(self.stages.select.unmarked_savings())
    }

    /// The type that most lines had.
    pub fn main_type(&self) -> Type {
        self.stages.sniffer.main_type()
    }

    /// Whether the input has proved to be a tool's log, rather than content.
    pub fn is_proven(&self) -> bool {
        self.stages.sniffer.proof.is_log()
    }

    /// The same, by the lower standard for input that has ended.
    pub fn is_likely(&self) -> bool {
        self.stages.sniffer.proof.is_likely_log()
    }

    /// The type that it had when it proved to be a log.
    pub fn proven_type(&self) -> Option<Type> {
        self.stages.sniffer.proof.first_type
    }

    /// Whether a format has known a line of it, as opposed to the shapes alone.
    pub fn is_recognised(&self) -> bool {
        self.stages.sniffer.proof.is_recognised
    }

    pub fn has_hunks(&self) -> bool {
        self.stages.select.has_hunks()
    }

    /// For `--explain`: what the lines since the last call were read as.
    pub fn take_notes(&mut self) -> Vec<(u64, Note)> {
        self.stages.notes.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// For `--explain`: the first and last line, and the rank, of what was kept since the last call.
    pub fn take_kept(&mut self) -> Vec<(u64, u64, Rank)> {
        self.stages.select.writer.kept.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

/// Pauses in the input.
impl Log {
    /// Whether a line after `shown` has been read since the last pause.
    pub fn has_news_after(&self, shown: u64) -> bool {
        self.lines.count() > shown.max(self.pauses.through)
    }

    /// Whether an error after line `shown` has been read since the last pause.
    pub fn has_error_after(&self, shown: u64) -> bool {
        let select = &self.stages.select;
        select.open_error().unwrap_or(select.last_trouble()) > shown.max(self.pauses.through)
    }

    pub fn has_unfinished_error(&self) -> bool {
        !self.is_mid_line() && self.lines.unfinished_has_alarm() && self.prompt().is_some()
    }

    /// The line that has not ended, if a reader may be waiting for it.
    pub fn prompt(&self) -> Option<Vec<u8>> {
        if self.stages.select.has_no_prompts() || self.stages.sniffer.current().is_git() {
            return None;
        }
        self.lines.unfinished(self.pauses.prompts >= PROMPTS_OF_A_KIND && !self.is_mid_line())
    }

    /// Shows the held lines that could still be kept, unless they must wait. Says whether it did.
    pub fn preview(&mut self, before_prompt: bool, out: &mut Vec<u8>) -> bool {
        self.pauses.through = self.lines.count();
        self.pauses.prompts += u32::from(before_prompt && !self.is_mid_line());
        self.stages.select.preview(before_prompt, out)
    }

    /// Follows a preview with the recall command, once, and with the `prompt`.
    pub fn end_preview(
        &mut self,
        prompt: Option<Vec<u8>>,
        recall: impl FnOnce() -> Option<Recall>,
        out: &mut Vec<u8>,
    ) {
        let (select, pauses) = (&mut self.stages.select, &mut self.pauses);
        let (more, is_holding_back) = (select.unmarked_savings(), select.is_holding_back());
        let is_cutting = more > 0 || select.writer.closing.is_needed();
        let mut note = Vec::new();
        if is_holding_back && !pauses.has_said_it_holds_back {
            pauses.has_said_it_holds_back = true;
            marker::holding_back(&mut note);
            note.push(b'\n');
        }
        if is_cutting
            && !pauses.has_named_recall
            && let Some(recall) = recall()
        {
            marker::recall_so_far(&mut note, &recall);
            note.push(b'\n');
        }
        if !note.is_empty() {
            let room = if is_holding_back { select.room_at_the_end() } else { select.room_for_now() };
            pauses.has_named_recall |= select.writer.write_note(&note, more, room, out);
        }
        if let Some(text) = prompt {
            select.writer.show_unfinished(&text, select.room_for_now(), out);
        }
    }

    /// Whether the start of a line has been shown, and its end has not.
    fn is_mid_line(&self) -> bool {
        self.stages.select.writer.is_mid_line()
    }
}

impl Stages {
    /// Takes lines one by one, and skims where a run of noise or a hunk has begun.
    #[inline(never)]
    fn take_batch(&mut self, batch: &mut Batch, out: &mut Vec<u8>) {
        if self.notes.is_some() || self.select.has_patterns() {
            return batch.for_each(|line| self.take(line, out));
        }
        while !batch.is_empty() {
            let line = batch.next_line();
            let (role, is_empty) = (self.sniffer.read(&line), line.raw.is_empty());
            match role {
                Role::Relaid => self.take_relaid(&line, out),
                _ => self.select.push_quickly(&line, role, out),
            }
            if matches!(role, Role::Noise | Role::Spare | Role::Plain(_) | Role::Hunk(_)) {
                self.skim(batch, out);
            } else if matches!(role, Role::Furniture) && is_empty && batch.is_at_empty_line() {
                self.sniffer.follow_blanks(batch.skim_verbatim(|lines| _ = lines.take(b'\n', u32::MAX)));
            }
        }
    }

    #[inline(never)]
    fn skim(&mut self, batch: &mut Batch, out: &mut Vec<u8>) {
        if !(self.select.can_skim() && self.sniffer.can_skim() && batch.can_be_skimmed()) {
            return;
        }
        if self.select.is_in_hunk()
            && let Some(lines) = self.sniffer.skim_hunk(batch)
        {
            self.select.push_hunk_lines(lines, out);
        }
        if let Some(least) = self.select.bytes_to_a_gap()
            && let Some((run, role)) =
                self.sniffer.skim(batch, least, |template| self.select.count_repeat(template))
        {
            self.select.push_noise_run(run);
            let last = batch.next_line();
            self.sniffer.follow_skimmed(&last, role);
            self.select.push_quickly(&last, role, out);
        }
    }

    /// The plain path, which the fast ones must agree with.
    #[inline(never)]
    fn take(&mut self, line: &Line, out: &mut Vec<u8>) {
        let role = self.sniffer.read(line);
        if let Some(notes) = &mut self.notes {
            notes.push((line.number, Note { kind: self.sniffer.current(), role: role.name() }));
        }
        match role {
            Role::Relaid => self.take_relaid(line, out),
            _ => self.select.push(line, role, out),
        }
    }

    #[cold]
    fn take_relaid(&mut self, line: &Line, out: &mut Vec<u8>) {
        self.select.push_relaid(&Line { shown: self.sniffer.relaid(), ..*line }, out);
    }

    /// Takes a line whose start has been shown already.
    fn end_unfinished(&mut self, line: &Line, out: &mut Vec<u8>) {
        let room = self.select.room_at_the_end();
        self.select.writer.end_unfinished(line, room, out);
        self.take(line, out);
        self.select.seal();
    }
}
