//! Has GitHub's runner take text for text, by switching its commands off around it.

use std::hash::{BuildHasher, RandomState};

pub struct Guard {
    /// The name of the command that switches them on again. The text cannot know it.
    token: String,
    is_up: bool,
    is_mid_line: bool,
}

impl Guard {
    pub fn new() -> Guard {
        let random = RandomState::new();
        let token = format!("{:016x}{:016x}", random.hash_one(0), random.hash_one(1));
        Guard { token, is_up: false, is_mid_line: false }
    }

    pub fn write(&mut self, text: &[u8], out: &mut Vec<u8>) {
        let Some(&last) = text.last() else { return };
        if !std::mem::replace(&mut self.is_up, true) {
            out.extend(format!("::stop-commands::{}\n", self.token).bytes());
        }
        out.extend_from_slice(text);
        self.is_mid_line = last != b'\n';
    }

    /// What follows can be a command.
    pub fn lift(&mut self, out: &mut Vec<u8>) {
        if std::mem::take(&mut self.is_up) {
            out.extend(self.is_mid_line.then_some(b'\n'));
            out.extend(format!("::{}::\n", self.token).bytes());
        }
    }
}
