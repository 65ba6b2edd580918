//! The way through for anything that is read line by line: lines, sniff and format, select, write.

use crate::explain::Note;
use crate::formats::Role;
use crate::lines::{Batch, Lent, Line, Lines};
use crate::marker::{self, Closing};
use crate::select::{Ceiling, Select, Size};
use crate::sniff::Sniffer;
use crate::write::Writer;
use crate::{Options, Recall, Type};

/// A slow test suite pauses after the name of each test. After this many, such lines are no news.
const PROMPTS_OF_A_KIND: u32 = 3;

pub(crate) struct Log {
    lines: Lines,
    pub stages: Stages,
    /// The last line that was there when the input last paused.
    previewed_through: u64,
    /// How many unfinished lines have been shown.
    prompts: u32,
    has_named_recall: bool,
    has_said_it_holds_back: bool,
}

/// What each line goes through.
pub(crate) struct Stages {
    pub sniffer: Sniffer,
    pub select: Select,
    /// For `--explain`: what each line was read as.
    pub notes: Option<Vec<(u64, Note)>>,
}

impl Log {
    /// A log that follows `lines` lines, for which `spent` was written.
    pub fn new(options: &Options, lines: u64, spent: Size) -> Log {
        let mut writer = Writer::new(Ceiling::new(options).is_some(), options.explain);
        writer.start_after(lines, spent.bytes as u64, spent, None);
        let forced = options.content_type.filter(|kind| !kind.is_document());
        let (sniffer, select) = (Sniffer::new(forced), Select::new(options, writer));
        let stages = Stages { sniffer, select, notes: options.explain.then(Vec::new) };
        Log {
            lines: Lines::after(lines, spent.bytes as u64),
            stages,
            previewed_through: 0,
            prompts: 0,
            has_named_recall: false,
            has_said_it_holds_back: false,
        }
    }

    pub fn lines_read(&self) -> u64 {
        self.lines.count()
    }

    pub fn previewed_through(&self) -> u64 {
        self.previewed_through
    }

    pub fn is_in_ci(&self) -> bool {
        self.main_type() == Type::CI
    }

    pub fn main_type(&self) -> Type {
        self.stages.sniffer.main_type()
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

    /// The line that has not ended, if a reader may be waiting for it.
    pub fn prompt(&self) -> Option<Vec<u8>> {
        self.lines
            .unfinished(self.prompts >= PROMPTS_OF_A_KIND && !self.stages.select.writer.is_mid_line())
            .filter(|_| !self.stages.select.is_recording() && !self.stages.sniffer.current().is_git())
    }

    pub fn has_unfinished_error(&self) -> bool {
        !self.stages.select.writer.is_mid_line()
            && self.lines.unfinished_has_alarm()
            && self.prompt().is_some()
    }

    /// Shows the held lines that could still be kept, unless they must wait.
    pub fn preview(&mut self, before_prompt: bool, out: &mut Vec<u8>) -> bool {
        self.previewed_through = self.lines.count();
        self.prompts += u32::from(before_prompt && !self.stages.select.writer.is_mid_line());
        self.stages.select.preview(before_prompt, out)
    }

    /// Follows a preview with the recall command, once, and with the unfinished line.
    pub fn end_preview(
        &mut self,
        unfinished: Option<Vec<u8>>,
        recall: impl FnOnce() -> Option<Recall>,
        out: &mut Vec<u8>,
    ) {
        let (more, is_holding_back) =
            (self.stages.select.unmarked_savings(), self.stages.select.is_holding_back());
        let is_cutting = more > 0 || self.stages.select.writer.closing.is_needed();
        let mut note = Vec::new();
        if is_holding_back && !std::mem::replace(&mut self.has_said_it_holds_back, true) {
            marker::write(
                &mut note,
                format_args!("half of the limit is used, so the rest waits for the end"),
            );
            note.push(b'\n');
        }
        if is_cutting
            && !self.has_named_recall
            && let Some(recall) = recall()
        {
            marker::recall_so_far(&mut note, &recall);
            note.push(b'\n');
        }
        if !note.is_empty() {
            let room = self.stages.select.room(if is_holding_back {
                Ceiling::room_at_the_end
            } else {
                Ceiling::room_for_now
            });
            self.has_named_recall |= self.stages.select.writer.write_note(&note, more, room, out);
        }
        if let Some(text) = unfinished {
            let room = self.stages.select.room(Ceiling::room_for_now);
            self.stages.select.writer.show_unfinished(&text, room, out);
        }
    }

    /// All whole lines so far have gone out raw, and the `prompt` too, in `spent`.
    pub fn skip_to_here(&mut self, prompt: Option<Vec<u8>>, spent: Size) {
        self.stages.select.writer.start_after(self.lines.count(), self.lines.offset(), spent, prompt);
        self.stages.select.seal();
    }

    pub fn finish(&mut self, has_failed: bool, out: &mut Vec<u8>) -> Closing {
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
        Closing { lines: self.lines.count(), ..stages.select.writer.closing.clone() }
    }
}

impl Stages {
    /// Takes lines one by one, and skims where a run of noise or a hunk has begun.
    #[inline(never)]
    fn take_batch(&mut self, batch: &mut Batch, out: &mut Vec<u8>) {
        while let Some(line) = batch.next_line() {
            self.take(&line, out);
            if !(self.select.can_skim() && self.sniffer.can_skim() && batch.can_be_skimmed()) {
                continue;
            }
            while self.select.is_in_hunk()
                && let Some(hunk) = self.sniffer.skim_hunk(batch)
            {
                self.select.push_hunk_run(batch.skimmed(), hunk, out);
            }
            if self.select.is_in_gap()
                && let Some(role) = self.sniffer.skim(batch, |template| self.select.count_repeat(template))
            {
                self.select.push_noise_run(batch.skimmed());
                let Some(last) = batch.next_line() else { return };
                self.sniffer.follow_skimmed(&last, role);
                self.select.push(&last, role, out);
            }
        }
    }

    #[inline(never)]
    fn take(&mut self, line: &Line, out: &mut Vec<u8>) {
        let role = self.sniffer.read(line);
        if let Some(notes) = &mut self.notes {
            notes.push((line.number, Note { kind: self.sniffer.current(), role: role.name() }));
        }
        if matches!(role, Role::Relaid) {
            self.select.writer.closing.trimmed = true;
            return self.select.push(&Line { shown: self.sniffer.relaid(), ..*line }, role, out);
        }
        self.select.push(line, role, out);
    }

    /// Takes a line whose start has been shown already.
    fn end_unfinished(&mut self, line: &Line, out: &mut Vec<u8>) {
        let room = self.select.room(Ceiling::room_at_the_end);
        self.select.writer.end_unfinished(line, room, out);
        self.take(line, out);
        self.select.seal();
    }
}
