//! Runs the built command in a scratch HOME, with a cleared environment.

#![allow(dead_code, reason = "each test file uses its own part")]
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

/// The built command.
pub const SQUEEZE: &str = env!("CARGO_BIN_EXE_squeeze");

/// A scratch folder that holds `home`, `tmp`, and `work` for commands to run in.
pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    pub tmp: PathBuf,
    pub work: PathBuf,
}

/// How a command ended. `status` is -1 after a signal, and `stdout` is `bytes` as text.
#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    pub bytes: Vec<u8>,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let folder = tempfile::tempdir().unwrap();
        let [home, tmp, work] = ["home", "tmp", "work"].map(|name| {
            let path = folder.path().canonicalize().unwrap().join(name);
            fs::create_dir(&path).unwrap();
            path
        });
        Sandbox { _folder: folder, home, tmp, work }
    }

    /// Any program, set to run in the sandbox, with `squeeze` first on its PATH.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = Path::new(SQUEEZE).parent().map(Path::to_owned).into_iter();
        let path = env::join_paths(folders.chain(env::split_paths(&inherited))).unwrap();
        let mut command = Command::new(program);
        command.env_clear().env("PATH", path).env("HOME", &self.home).env("TMPDIR", &self.tmp);
        command.current_dir(&self.work).stdin(Stdio::null());
        command
    }

    /// `squeeze ARGS`, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(SQUEEZE);
        command.args(args);
        command
    }

    /// Runs `squeeze ARGS` on empty input.
    pub fn run(&self, args: &[&str]) -> Outcome {
        self.pipe(args, "")
    }

    /// Runs `squeeze ARGS` on `input`.
    pub fn pipe(&self, args: &[&str], input: impl AsRef<[u8]>) -> Outcome {
        outcome(&mut self.command(args), input)
    }

    /// Runs `sh -c SCRIPT`.
    pub fn shell(&self, script: &str) -> Outcome {
        outcome(self.program("sh").args(["-c", script]), "")
    }

    /// Writes a file and its folders. A relative path starts at `work`.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.work.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }
}

/// Runs `command` on `input`, to its end.
pub fn outcome(command: &mut Command, input: impl AsRef<[u8]>) -> Outcome {
    let input = input.as_ref();
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = thread::scope(|scope| {
        // The command need not read all of its input.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    Outcome {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        bytes: output.stdout,
    }
}

/// The output of a `cargo test` in which `passing` tests pass and one fails, saying `message`.
pub fn failing_test_log(passing: usize, message: &str) -> String {
    let passes: String = (0..passing).map(|n| format!("test parser::tests::case_{n} ... ok\n")).collect();
    format!(
        "running {} tests\n{passes}test parser::tests::broken ... FAILED\n\nfailures:\n\n\
         ---- parser::tests::broken stdout ----\n\
         thread 'parser::tests::broken' panicked at src/parser.rs:81:5:\n{message}\n\n\
         failures:\n    parser::tests::broken\n\n\
         test result: FAILED. {passing} passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.23s\n",
        passing + 1
    )
}

/// The ID in the last recall command of `output`.
pub fn recall_id(output: &str) -> Option<&str> {
    output.rsplit_once("squeeze show ").map(|(_, rest)| &rest[..8])
}

/// A new terminal: the side that reads its screen, and the side for a command to write to.
pub fn terminal() -> (fs::File, std::os::fd::OwnedFd) {
    use rustix::fs::{Mode, OFlags};
    use rustix::pty::{self, OpenptFlags};
    let screen = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&screen).and_then(|()| pty::unlockpt(&screen)).unwrap();
    let name = pty::ptsname(&screen, Vec::new()).unwrap();
    let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC;
    (screen.into(), rustix::fs::open(name, flags, Mode::empty()).unwrap())
}

/// Every file below `folder`.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Reads until `wanted` has come, and returns all that came. Fails if the output ends or stalls first.
pub fn read_until(output: &mut (impl Read + AsFd), wanted: &str) -> String {
    let mut seen = Vec::new();
    while !seen.ends_with(wanted.as_bytes()) {
        let mut byte = [0];
        assert_eq!(
            output.read(&mut byte).unwrap(),
            1,
            "no {wanted:?} in {:?}",
            String::from_utf8_lossy(&seen)
        );
        seen.extend(byte);
    }
    String::from_utf8_lossy(&seen).into_owned()
}

/// Waits until `condition` holds. Fails after a minute.
pub fn wait_for(mut condition: impl FnMut() -> bool) {
    let held = (0..6000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        condition()
    });
    assert!(held, "waited in vain");
}
