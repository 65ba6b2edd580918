//! Saving an input as it goes by. No failure here stops the filter.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use squeeze::Recall;

use super::access::Owner;
use super::header::{Header, State};
use super::last;
use super::layout::{self, END_BYTES, RUN_BYTES};
use super::saved::{Id, Saved};
use super::usage::{charge, reserve};
use crate::sys::files::{self, FileExt};

/// An input this small and quick gets a file only when something is cut.
const HELD_BYTES: usize = 64 * 1024;
const HELD_FOR: Duration = Duration::from_millis(500);

/// Where an input comes from, as far as that is known.
#[derive(Clone, Default)]
pub struct Origin {
    /// The kind of client that ran the command, where the environment may not tell.
    pub client: Option<&'static str>,
    /// The name of the program. Never its arguments.
    pub program: Option<String>,
    /// Only its hash is stored.
    pub command: Option<last::Command>,
}

/// The copy of one input.
pub struct Recorder {
    place: Place,
    may_save: bool,
    owner: Owner,
    origin: Origin,
    began: Instant,
    /// The copy has to stay even if nothing is cut, as when the output has given out its ID.
    is_wanted: bool,
}

enum Place {
    Memory(Vec<u8>),
    Disk(RunFile),
    Nowhere,
}

impl Recorder {
    pub fn new(may_save: bool) -> Recorder {
        Recorder::of(Origin::default(), may_save)
    }

    pub fn of(origin: Origin, may_save: bool) -> Recorder {
        Recorder {
            place: Place::Memory(Vec::new()),
            may_save,
            owner: Owner::under(origin.client),
            origin,
            began: Instant::now(),
            is_wanted: false,
        }
    }

    /// Lets any agent in this project that is given its ID read the copy, as one that is meant for a conversation still to come.
    pub fn for_project(self) -> Recorder {
        Recorder { owner: Owner::Project, ..self }
    }

    pub fn push(&mut self, input: &[u8]) {
        if let Place::Memory(held) = &mut self.place {
            if held.len() + input.len() <= HELD_BYTES && self.began.elapsed() < HELD_FOR {
                return held.extend_from_slice(input);
            }
            self.save();
        }
        if let Place::Disk(run) = &mut self.place {
            run.append(input);
        } else {
            self.place = Place::Nowhere;
        }
    }

    /// Notes how many `lines` the input has so far, by which the end of a copy without its middle is numbered.
    pub fn note_lines(&mut self, lines: impl FnOnce() -> u64) {
        if let Place::Disk(run) = &mut self.place
            && run.has_gap()
        {
            run.header.lines = lines();
            run.mark(run.header.state);
        }
    }

    /// Whether the input is in memory only, and [`Recorder::save`] would write it.
    pub fn is_unsaved(&self) -> bool {
        self.may_save && matches!(self.place, Place::Memory(_))
    }

    /// Moves the copy to disk, where it outlives a kill.
    pub fn save(&mut self) {
        if let (Place::Memory(held), true) = (&self.place, self.may_save) {
            let header = || Header::new(self.owner.clone(), self.origin.program.clone().unwrap_or_default());
            match layout::write_in(|folder| RunFile::create(folder, header(), held)) {
                Some(run) => self.place = Place::Disk(run),
                None => self.may_save = false,
            }
        }
    }

    /// The name of the copy, if there is one on disk.
    pub fn recall(&mut self) -> Option<Recall> {
        self.save();
        let Place::Disk(run) = &self.place else { return None };
        self.is_wanted = true;
        run.exists().then(|| Recall { id: run.id.to_string(), partial: run.is_partial() })
    }

    /// All of the input so far, if the copy has it.
    pub fn replay(&self) -> Option<Vec<u8>> {
        match &self.place {
            Place::Memory(held) => Some(held.clone()),
            Place::Disk(run) if !run.is_partial() => {
                Some(Saved::find(run.id).and_then(Saved::read).ok()?.start)
            }
            _ => None,
        }
    }

    /// Notes how the command ended.
    pub fn note_status(&mut self, status: u8) {
        if let Place::Disk(run) = &mut self.place {
            run.header.status = Some(status);
        }
    }

    /// Keeps the copy if something was `cut`, and returns its name. `ended` says that all input came.
    pub fn close(self, cut: bool, ended: bool) -> Option<Id> {
        let command = self.origin.command.as_ref();
        match self.place {
            Place::Disk(mut run) if cut || self.is_wanted => {
                let is_complete = ended && run.header.state == State::Open;
                run.mark(if is_complete { State::Complete } else { run.header.state });
                last::note(&run.folder, &self.owner, command, run.id);
                return Some(run.id);
            }
            Place::Disk(run) => drop(fs::remove_file(run.id.path_in(&run.folder))),
            Place::Memory(_) | Place::Nowhere => {}
        }
        if self.may_save {
            last::forget(&self.owner, command);
        }
        None
    }
}

struct RunFile {
    id: Id,
    folder: PathBuf,
    file: File,
    header: Header,
    header_bytes: u64,
    /// The size that the file would have without a cap.
    bytes: u64,
}

impl RunFile {
    fn create(folder: &Path, header: Header, input: &[u8]) -> io::Result<RunFile> {
        let mut contents = header.to_bytes();
        let header_bytes = contents.len() as u64;
        contents.extend_from_slice(input);
        let bytes = contents.len() as u64;
        let _lock = reserve(folder, charge(bytes))?;
        let (id, mut file) = loop {
            let id = Id::random();
            match files::private().create_new(true).open(id.path_in(folder)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                opened => break (id, opened?),
            }
        };
        file.write_all(&contents).inspect_err(|_| drop(fs::remove_file(id.path_in(folder))))?;
        Ok(RunFile { id, folder: folder.to_owned(), file, header, header_bytes, bytes })
    }

    fn has_gap(&self) -> bool {
        self.bytes > RUN_BYTES
    }

    fn is_partial(&self) -> bool {
        self.has_gap() || self.header.state == State::Partial
    }

    fn append(&mut self, input: &[u8]) {
        if self.header.state == State::Partial {
            return;
        }
        let (fitting, rest) = input.split_at(input.len().min(RUN_BYTES.saturating_sub(self.bytes) as usize));
        if self.grow(fitting).and_then(|()| self.overwrite(rest)).is_err() {
            self.mark(State::Partial);
        }
    }

    /// Past the cap, the newest input takes the place of the oldest in the last part of the file.
    fn overwrite(&mut self, mut input: &[u8]) -> io::Result<()> {
        while !input.is_empty() {
            let at = (self.bytes - RUN_BYTES) % END_BYTES;
            let (piece, rest) = input.split_at(input.len().min((END_BYTES - at) as usize));
            self.file.write_all_at(piece, RUN_BYTES - END_BYTES + at)?;
            (self.bytes, input) = (self.bytes + piece.len() as u64, rest);
        }
        Ok(())
    }

    fn grow(&mut self, input: &[u8]) -> io::Result<()> {
        let bytes = self.bytes + input.len() as u64;
        let _lock = match charge(bytes) - charge(self.bytes) {
            0 => None,
            more if self.exists() => {
                let lock = reserve(&self.folder, more)?;
                files::allocate(&self.file, charge(self.bytes), more);
                Some(lock)
            }
            _ => return Err(io::ErrorKind::NotFound.into()),
        };
        self.file.write_all(input)?;
        self.bytes = bytes;
        Ok(())
    }

    /// A sweep or a purge may have removed the file.
    fn exists(&self) -> bool {
        files::has_name(&self.file)
    }

    /// If this fails the copy stays open, which also tells a reader that it may lack its end.
    fn mark(&mut self, state: State) {
        (self.header.state, self.header.bytes) = (state, self.bytes - self.header_bytes);
        let _ = self.file.write_all_at(&self.header.to_bytes(), 0);
    }
}
