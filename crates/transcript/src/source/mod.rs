//! The transcript's bytes. Text is not held in memory: the model keeps a [`Span`], and reads it back.

pub(crate) mod json;

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};

use self::json::{Content, Json, Object, lossy};

/// A longer line is skipped, which bounds memory.
pub(crate) const MAX_LINE_BYTES: usize = 24 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Where one JSON value lies in the transcript.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub line: usize,
    pub offset: u64,
    pub len: usize,
}

/// One line of the transcript, or all of it if it is one document, parsed one level deep.
pub(crate) struct Record<'a> {
    pub fields: Object<'a>,
    text: &'a str,
    line: usize,
    /// Where the later lines of a document start in `text`.
    breaks: Vec<usize>,
    offset: u64,
}

impl Record<'_> {
    /// The place of a value that was borrowed from this record.
    pub fn span(&self, value: Json<'_>) -> Span {
        let start = (value.0.as_ptr() as usize).checked_sub(self.text.as_ptr() as usize);
        let start = start.filter(|start| start + value.0.len() <= self.text.len());
        let (start, len) = start.map_or((0, 0), |start| (start, value.0.len()));
        let line = self.line + self.breaks.partition_point(|at| *at < start);
        Span { line, offset: self.offset + start as u64, len }
    }
}

/// A line that could not be read.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Broken,
    NotUtf8,
    Torn,
    TooLong,
}

trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

struct Reader {
    bytes: BufReader<Box<dyn ReadSeek>>,
    position: u64,
}

pub(crate) struct Source {
    reader: RefCell<Reader>,
    /// How much was scanned. A live transcript may have grown since.
    len: u64,
}

impl Source {
    /// Lends each line that is not blank to `visit`, with its number.
    pub fn scan(
        input: impl Read + Seek + 'static,
        mut visit: impl FnMut(usize, Result<Record<'_>, Fault>),
    ) -> io::Result<Source> {
        let mut bytes = BufReader::with_capacity(64 << 10, Box::new(input) as Box<dyn ReadSeek>);
        let (mut buffer, mut len) = (Vec::new(), 0);
        for line in 1.. {
            buffer.clear();
            let mut read = bytes.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut buffer)?;
            if read == 0 {
                break;
            }
            // Only a pretty-printed document opens with a lone brace.
            if line == 1 && buffer.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&buffer).trim_ascii() == b"{" {
                read += bytes.by_ref().take((MAX_LINE_BYTES - read) as u64).read_to_end(&mut buffer)?;
            }
            let ended = buffer.ends_with(b"\n") && read < MAX_LINE_BYTES;
            let body = buffer.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&buffer);
            let offset = len + (read - body.len()) as u64;
            len += read as u64;
            if !ended && read == MAX_LINE_BYTES {
                len += if buffer.ends_with(b"\n") { 0 } else { bytes.skip_until(b'\n')? as u64 };
                visit(line, Err(Fault::TooLong));
            } else if !body.trim_ascii().is_empty() {
                let record = str::from_utf8(body).or(Err(Fault::NotUtf8)).and_then(|text| {
                    let breaks = memchr::memchr_iter(b'\n', body.trim_ascii_end()).collect();
                    Ok(Record {
                        fields: Object::parse(text).ok_or(Fault::Broken)?,
                        text,
                        line,
                        breaks,
                        offset,
                    })
                });
                visit(line, record.map_err(|fault| if ended { fault } else { Fault::Torn }));
            }
        }
        Ok(Source { reader: RefCell::new(Reader { bytes, position: len }), len })
    }

    /// Lends the value at `span` to `read`.
    pub fn with_json<T>(&self, span: Span, read: impl FnOnce(Json<'_>) -> T) -> io::Result<T> {
        let mut bytes = Vec::with_capacity(span.len);
        self.copy(span.offset, span.offset + span.len as u64, &mut bytes)?;
        Ok(read(Json(&lossy(&bytes))))
    }

    pub fn content(&self, span: Span) -> io::Result<Content> {
        self.with_json(span, |value| value.content())
    }

    pub fn text(&self, span: Span) -> io::Result<String> {
        Ok(self.content(span)?.text)
    }

    /// Writes all that was scanned, with the value at each span replaced.
    pub fn splice(&self, mut changes: Vec<(Span, String)>, out: &mut dyn Write) -> io::Result<()> {
        changes.sort_by_key(|(span, _)| span.offset);
        let mut done = 0;
        for (span, value) in changes {
            self.copy(done, span.offset, out)?;
            out.write_all(value.as_bytes())?;
            done = span.offset + span.len as u64;
        }
        self.copy(done, self.len, out)
    }

    fn copy(&self, from: u64, to: u64, out: &mut dyn Write) -> io::Result<()> {
        let reader = &mut *self.reader.borrow_mut();
        reader.bytes.seek_relative(from.wrapping_sub(reader.position).cast_signed())?;
        reader.position = from;
        while reader.position < to {
            let buffered = reader.bytes.fill_buf()?;
            let len = buffered.len().min(usize::try_from(to - reader.position).unwrap_or(usize::MAX));
            if len == 0 {
                return Err(io::Error::other("the transcript shrank while it was being read"));
            }
            out.write_all(&buffered[..len])?;
            reader.bytes.consume(len);
            reader.position += len as u64;
        }
        Ok(())
    }
}
