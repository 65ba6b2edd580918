//! Man pages and completions.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use common::{Sandbox, files_under};

#[test]
fn the_checked_in_man_pages_match_the_flags() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["man", "--dir", "man"]).status, 0);
    let pages = |folder: &Path| -> BTreeMap<_, _> {
        let files = files_under(folder).into_iter();
        files.map(|path| (path.file_name().unwrap().to_owned(), fs::read(&path).unwrap())).collect()
    };
    assert!(
        pages(&sandbox.work.join("man")) == pages(&Path::new(env!("CARGO_MANIFEST_DIR")).join("man")),
        "man/ is out of date; renew it with: rm -rf man && cargo run -- man --dir man"
    );
    assert_eq!(sandbox.run(&["man"]).bytes, fs::read(sandbox.work.join("man/squeeze.1")).unwrap());
}

#[test]
fn bash_completes_subcommands_and_types_but_nothing_hidden() {
    let sandbox = Sandbox::new();
    sandbox.write("script", sandbox.run(&["completions", "bash"]).bytes);
    let offered = |before: &str, word: &str| {
        let script = format!(
            ". ./script; COMP_WORDS=(squeeze {before} {word}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _squeeze squeeze {word} \"${{COMP_WORDS[COMP_CWORD - 1]}}\"; echo ${{COMPREPLY[@]}}"
        );
        String::from_utf8(sandbox.program("bash").args(["-c", &script]).output().unwrap().stdout).unwrap()
    };
    assert_eq!(
        [offered("", "sho"), offered("-t", "gener"), offered("", "hoo")],
        ["show\n", "generic\n", "\n"]
    );
}
