//! Reads a whole text into records, for a sink that holds what it needs of them itself.

use super::{NO_RECORD, Recorder, Sink};
use crate::guard::Search;
use crate::lines::{Block, RawLines, Reader, Splitter};
use crate::options::Options;
use crate::parse::ci::Service;
use crate::text::unicode::Utf8;

/// The window only has to hold the open records and their headings.
const WINDOW_BYTES: usize = 512 << 10;
const PIECE_BYTES: usize = 32 << 10;

pub(crate) struct Replay {
    decoder: Utf8,
    splitter: Splitter,
    reader: Reader,
    recorder: Recorder,
    lines: u64,
}

impl Replay {
    pub fn new(options: &Options) -> Replay {
        let plain = Options { content_type: options.content_type, ..Options::default() };
        let (decoder, splitter, reader) = Default::default();
        Replay { decoder, splitter, reader, recorder: Recorder::new(&plain), lines: 0 }
    }

    pub fn lines(&self) -> u64 {
        self.lines
    }

    /// Takes the next bytes, split anywhere.
    pub fn feed(&mut self, input: &[u8], sink: &mut impl Sink) {
        let mut splitter = std::mem::take(&mut self.splitter);
        for piece in self.decoder.decode(input).chunks(PIECE_BYTES) {
            splitter.feed(piece, |block| self.read(block, sink));
        }
        self.splitter = splitter;
    }

    /// Ends the records that are open.
    pub fn pause(&mut self, sink: &mut impl Sink) {
        self.recorder.close_all(sink);
    }

    pub fn finish(&mut self, sink: &mut impl Sink) {
        std::mem::take(&mut self.splitter).finish(|block| self.read(block, sink));
        self.recorder.close_all(sink);
    }

    fn read(&mut self, Block { text, .. }: Block, sink: &mut impl Sink) {
        let (mut lines, mut search) = (RawLines::new(text), Search::default());
        while let (start, Some(raw)) = (lines.used(), lines.next()) {
            self.lines += 1;
            let replaced = sink.replaced(raw.bytes);
            let bytes = sink.unmarked(replaced.as_deref().unwrap_or(raw.bytes));
            let line = self.reader.read(raw.with(bytes), self.lines);
            if let Some(service) = Service::of(&line) {
                self.recorder.parser.join_step(service);
            }
            let has_needle = search.is_in(text, start..start + raw.bytes.len());
            let (role, rank) = self.recorder.read(&line, || has_needle, sink);
            sink.replayed(&line, role, rank, &self.recorder.parser);
            let most = if self.recorder.open_record() == NO_RECORD { WINDOW_BYTES } else { 2 * WINDOW_BYTES };
            if self.recorder.window.bytes() > most {
                self.recorder.close_all(sink);
                self.recorder.clear();
            }
        }
    }
}
