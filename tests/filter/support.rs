//! Inputs, and short ways to filter them.

use std::path::{Path, PathBuf};
use std::{fs, iter};

use squeeze::Options;

use crate::promises::run_split;

/// A captured log, and what a reader needs from it.
pub struct Sample {
    pub name: String,
    pub folder: PathBuf,
    pub input: Vec<u8>,
    pub kind: String,
    pub must_keep: Vec<String>,
}

pub fn samples() -> Vec<Sample> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/logs");
    let mut folders: Vec<_> =
        fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    let sample = |folder: PathBuf| {
        let facts: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
        Sample {
            name: folder.file_name().unwrap().to_str().unwrap().to_owned(),
            input: fs::read(folder.join("input.log")).unwrap(),
            kind: facts["kind"].as_str().unwrap().to_owned(),
            must_keep: serde_json::from_value(facts["must_keep"].clone()).unwrap(),
            folder,
        }
    };
    folders.into_iter().map(sample).collect()
}

pub fn sample(name: &str) -> String {
    fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/logs").join(name).join("input.log"),
    )
    .unwrap()
}

pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

pub fn filter_with(input: impl AsRef<[u8]>, options: &Options) -> String {
    String::from_utf8_lossy(&run_split(input.as_ref(), options, &[], false).bytes).into_owned()
}

pub fn filter(input: impl AsRef<[u8]>) -> String {
    filter_with(input, &Options::default())
}

/// One line for each number below `count`.
pub fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

/// Progress of a tool that no format knows.
pub fn noise(count: usize) -> String {
    lines(count, |n| format!("Processing batch {n} of {count} in the queue"))
}

/// `text` amid enough noise that the filter has to cut.
pub fn buried(text: &str) -> String {
    format!("{}{text}\n{}", noise(200), noise(200))
}

/// A different word of letters for each number, since lines that differ only in digits are repeats.
pub fn word(n: usize) -> String {
    let digits = iter::successors(Some(n + 26 * 26), |n| Some(n / 26).filter(|&n| n > 0));
    digits.map(|n| char::from(b'a' + (n % 26) as u8)).collect()
}

/// The text with its whitespace collapsed.
pub fn flat(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_keeps(output: &str, wanted: &[&str]) {
    for text in wanted {
        assert!(output.contains(text), "{text:?} is missing from:\n{output}");
    }
}

#[track_caller]
pub fn assert_cuts(output: &str, unwanted: &[&str]) {
    for text in unwanted {
        assert!(!output.contains(text), "{text:?} is still in:\n{output}");
    }
}
