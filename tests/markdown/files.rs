//! Which files minify writes, and how.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::PLAN;
use crate::common::Sandbox;

const WORDY: &str = "Note that it runs to help.\n";
const SHORT: &str = "It runs to help.\n";

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// The other files in the folder of `path`, in order.
fn neighbours(path: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(path.parent().unwrap()).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|other| other != path && other.is_file()).collect();
    files.sort();
    files
}

#[test]
fn it_previews_and_writes_only_after_a_yes() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("docs/context/product.md", WORDY);
    for answer in ["", "n\n", "yet\n"] {
        let preview = sandbox.pipe(&["minify"], answer);
        assert!(preview.stdout.contains("REFERENCE_DOCS       1.1 to 1.3:1"), "{preview:?}");
        assert!(preview.stdout.contains(&format!("-{WORDY}+{SHORT}")));
        assert_eq!((preview.status, read(&path).as_str(), neighbours(&path).len()), (0, WORDY, 0));
    }
    assert!(sandbox.pipe(&["minify"], "y\n").stdout.contains("docs/context/product.md.minify-backup-2"));
    assert_eq!(read(&path), SHORT);
}

#[test]
fn a_backup_never_replaces_another_and_is_as_private_as_its_file() {
    let sandbox = Sandbox::new();
    let texts = [WORDY.to_owned(), format!("# A\n{WORDY}")];
    for text in &texts {
        fs::set_permissions(sandbox.write("a.md", text), fs::Permissions::from_mode(0o600)).unwrap();
        assert_eq!(sandbox.run(&["minify", "--write", "a.md", "./a.md"]).status, 0);
    }
    assert!(sandbox.run(&["minify", "--write", "a.md"]).stdout.contains("a.md: nothing to cut"));
    let backups = neighbours(&sandbox.work.join("a.md"));
    assert_eq!(backups.iter().map(read).collect::<Vec<_>>(), texts);
    assert_eq!(fs::metadata(&backups[0]).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_narrative_lands_in_the_archive_and_its_link_leads_there() {
    let sandbox = Sandbox::new();
    let paths = ["docs/context/my plan (1).md", "notes/my plan (1).md"];
    paths.iter().for_each(|path| drop(sandbox.write(path, PLAN)));
    let report = sandbox.run(&["minify", "--write", "--json", paths[0], paths[1]]);
    let report: serde_json::Value = serde_json::from_str(&report.stdout).unwrap();
    let archives = [0, 1].map(|index| report["files"][index]["archive"].as_str().unwrap());
    assert_ne!(archives[0], archives[1]);
    for (path, archive) in paths.into_iter().zip(archives) {
        assert!(archive.starts_with("docs/archive/"));
        assert!(read(sandbox.work.join(archive)).contains("Somebody brought biscuits"));
        assert!(read(sandbox.work.join(path)).contains("[Full text](../"));
        assert!(!sandbox.run(&["lint", path]).stdout.contains("dead link"));
    }
}

#[test]
fn a_pipe_writes_no_file() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.pipe(&["minify", "-"], PLAN);
    assert_eq!(outcome.stdout, include_str!("../../testdata/markdown/plan.minified.md"));
    assert_eq!(outcome.stderr, "squeeze: line 18: unfilled placeholder TBD\n");
    assert_eq!(fs::read_dir(&sandbox.work).unwrap().count(), 0);
    assert_eq!(sandbox.pipe(&["minify", "-"], "").stdout, "");
}

#[test]
fn protocol_files_are_refused_by_any_name() {
    let sandbox = Sandbox::new();
    for name in ["CLAUDE.md", "AGENTS.md", "claude/agents/architect.md"] {
        let path = sandbox.write(name, WORDY);
        let link = format!("link-{}.md", name.replace('/', "-"));
        symlink(&path, sandbox.work.join(&link)).unwrap();
        for given in [name, path.to_str().unwrap(), &link] {
            let outcome = sandbox.run(&["minify", "--write", given]);
            assert_eq!(
                outcome.stderr,
                format!("PROTOCOL_CANON exclusion — {name} is not eligible for minification.\n")
            );
            assert_eq!((outcome.status, read(&path).as_str()), (2, WORDY));
        }
    }
}

#[test]
fn the_archive_and_claudes_folder_are_left_alone_but_not_a_work_tree_in_it() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/worktrees/a/.git", "gitdir: elsewhere\n");
    for (name, expected) in [
        ("docs/archive/a.md", WORDY),
        (".claude/skills/a/SKILL.md", WORDY),
        (".claude/worktrees/a/b.md", SHORT),
    ] {
        let path = sandbox.write(name, WORDY);
        assert_eq!((sandbox.run(&["minify", "--write", name]).status, read(path).as_str()), (0, expected));
    }
}

#[test]
fn a_symlink_stays_a_symlink() {
    let sandbox = Sandbox::new();
    let target = sandbox.write("real/a.md", WORDY);
    symlink("real/a.md", sandbox.work.join("link.md")).unwrap();
    sandbox.run(&["minify", "--write", "link.md"]);
    assert!(sandbox.work.join("link.md").is_symlink());
    assert_eq!(read(target), SHORT);
}

#[test]
fn a_bad_file_gets_a_clear_error_and_the_others_are_still_written() {
    let sandbox = Sandbox::new();
    let huge = vec![b'a'; squeeze_markdown::MAX_BYTES + 1];
    for (bytes, cause) in [
        (&b"a\n\n\n\0"[..], "binary"),
        (b"a\n\n\ncaf\xe9", "line 4 is not UTF-8"),
        (b"a\0b\0", "UTF-16 without a byte order mark"),
        (&huge, "16 MiB"),
    ] {
        let (bad, good) = (sandbox.write("bad.md", bytes), sandbox.write("good.md", WORDY));
        let outcome = sandbox.run(&["minify", "--write", "bad.md", "good.md"]);
        assert!(outcome.stderr.contains("bad.md") && outcome.stderr.contains(cause), "{}", outcome.stderr);
        assert_eq!((outcome.status, read(good).as_str()), (2, SHORT));
        assert!(fs::read(bad).unwrap() == bytes);
    }
}

#[test]
fn a_file_that_changed_since_the_preview_is_not_written() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("a.md", WORDY);
    let mut command = sandbox.command(&["minify", "a.md"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    fs::write(&path, "Newer.\n").unwrap();
    child.stdin.take().unwrap().write_all(b"y\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .contains("a.md is not written: it has changed since the preview")
    );
    assert_eq!(
        (output.status.code(), read(&path).as_str(), neighbours(&path).len()),
        (Some(2), "Newer.\n", 0)
    );
}

#[test]
fn a_write_that_fails_leaves_everything_as_it_was() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("a.md", PLAN);
    let full_disk = sandbox.shell("trap '' XFSZ; ulimit -f 1; squeeze minify --write a.md");
    assert!(full_disk.stderr.contains("a.md is not written"), "{full_disk:?}");
    sandbox.write("docs/archive", "a file in the way");
    assert_eq!(sandbox.run(&["minify", "--write", "a.md"]).status, 2);
    assert_eq!((read(&path).as_str(), neighbours(&path).len()), (PLAN, 0));
}

#[test]
fn a_files_text_and_name_cannot_drive_the_terminal() {
    let sandbox = Sandbox::new();
    let name = "a\x1b[2J.md";
    sandbox.write(name, "# A\x1b]0;x\x07\n\nIt \u{9b}2J runs [your \x1b[1m] [a](\u{202e}b).\n");
    for args in [&["lint", name][..], &["minify", "--section", "none", name], &["minify", "--write", name]] {
        let outcome = sandbox.run(args);
        let printed = outcome.stdout + &outcome.stderr;
        assert!(
            printed.contains("\\u{1b}") && !printed.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
            "{printed:?}"
        );
    }
}

#[test]
fn a_utf_16_file_is_read_and_its_backup_keeps_its_bytes() {
    let sandbox = Sandbox::new();
    let bytes: Vec<u8> = format!("\u{feff}{WORDY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let path = sandbox.write("a.md", &bytes);
    assert_eq!(sandbox.run(&["minify", "--write", "a.md"]).status, 0);
    assert_eq!((read(&path).as_str(), fs::read(&neighbours(&path)[0]).unwrap()), (SHORT, bytes));
}
