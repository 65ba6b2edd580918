//! The start of a run's file. docs/stored-formats.md gives the layout.

use std::io::BufRead;
use std::path::PathBuf;

use super::access::Owner;
use super::layout;
use crate::sys::files;

const VERSION: u8 = b'3';
const DIGITS: usize = 20;

/// How much of the input a copy has.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum State {
    /// The input has not ended, or squeeze was stopped before it did.
    Open = b'o',
    Complete = b'c',
    /// The disk was full, or the input went past the cap of version 1.
    Partial = b'p',
}

pub struct Header {
    pub state: State,
    /// When the run began, in nanoseconds since 1970.
    pub time: u64,
    /// The size of the input. It is 0 until the input ends or passes the cap, and always in version 1.
    pub bytes: u64,
    pub lines: u64,
    /// How the command ended, if there was one and it has.
    pub status: Option<u8>,
    pub owner: Owner,
    /// The name of the program, or nothing. Never its arguments.
    pub program: String,
    pub directory: PathBuf,
}

impl Header {
    pub fn new(owner: Owner, program: String) -> Header {
        let (time, directory) =
            (layout::now().as_nanos() as u64, std::env::current_dir().unwrap_or_default());
        Header { state: State::Open, time, bytes: 0, lines: 0, status: None, owner, program, directory }
    }

    /// Its length does not depend on the state or the numbers, so it can be written over.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Header { state, time, bytes, lines, status, owner, program, directory } = self;
        let status = status.map_or("---".into(), |status| format!("{status:03}"));
        let fields =
            format!("{time:0DIGITS$}{bytes:0DIGITS$}{lines:0DIGITS$}{status}{}\0{program}\0", owner.name());
        [&[VERSION, *state as u8], fields.as_bytes(), directory.as_os_str().as_encoded_bytes(), b"\0"]
            .concat()
    }

    pub fn read(file: &mut impl BufRead) -> Option<Header> {
        let first = field(file)?;
        let (version, mut rest) = match &first[..] {
            [version @ b'2'..=VERSION, rest @ ..] => (*version, rest),
            rest => (b'1', rest),
        };
        let state = *rest.split_off_first()?;
        let state = [State::Open, State::Complete, State::Partial].into_iter().find(|&s| s as u8 == state)?;
        let mut number = |digits: usize| str::from_utf8(rest.split_off(..digits)?).ok()?.parse::<u64>().ok();
        let mut header = Header { state, time: number(DIGITS)?, ..Header::new(Owner::Person, String::new()) };
        if version == b'1' {
            return Some(Header { directory: files::path_of(rest.to_vec()), ..header });
        }
        (header.bytes, header.lines) = (number(DIGITS)?, number(DIGITS)?);
        if version == VERSION {
            header.status = number(3).and_then(|status| status.try_into().ok());
            header.program = String::from_utf8(field(file)?).ok()?;
        }
        header.owner = Owner::named(str::from_utf8(rest).ok()?);
        Some(Header { directory: files::path_of(field(file)?), ..header })
    }
}

/// The bytes up to the next NUL.
fn field(file: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut field = Vec::new();
    file.read_until(0, &mut field).ok()?;
    field.pop_if(|last| *last == 0).map(|_| field)
}
