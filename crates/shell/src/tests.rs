use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Output, claude_call, parse};

/// Each command as its words between commas, then `|`, `>` or `;` for where its output goes.
fn outline(text: &str) -> String {
    let ending = |output| match output {
        Output::Reader => ";",
        Output::Pipe => "|",
        Output::File => ">",
    };
    parse(text).unwrap().commands.iter().map(|c| c.words.join(",") + ending(c.output)).collect()
}

#[test]
fn lists_and_pipelines_split_into_commands() {
    assert_eq!(outline(""), "");
    assert_eq!(outline("cd a && A=1 make -j4 || echo no; ls\npwd &"), "cd,a;A=1,make,-j4;echo,no;ls;pwd;");
    assert_eq!(outline("a|b |& c |\n d"), "a|b|c|d;");
    assert_eq!(outline("(cd a; b) && { c; }"), "cd,a;b;c;");
    assert_eq!(outline("for f in *; do if ! cat $f; then x; fi; done"), "for,f,in,*;cat,$f;x;");
    assert_eq!(outline("a \\\n b # it's | c\nd#e"), "a,b;d#e;");
}

#[test]
fn quoted_operators_are_text() {
    assert_eq!(outline(r#"a 'b | c' "d; \"e\" \n" f\ \>g '' é"#), r#"a,b | c,d; "e" \n,f >g,,é;"#);
    assert_eq!(outline(r"a $'it\'s' b"), "a,$,b;");
}

#[test]
fn only_standard_output_counts_as_redirected() {
    for hidden in ["a > f", "a >>f", "a 1>f", "a &>f", "a >| f 2>&1", ">f a", "a >&f", "a > >(b)"] {
        assert_eq!(outline(hidden), "a>", "{hidden}");
    }
    for visible in ["a 2>&1", "a 2>/dev/null", "a <f", "a >&2", "a >/dev/stderr", "a <<< 'x y'"] {
        assert_eq!(outline(visible), "a;", "{visible}");
    }
    assert_eq!(outline("head -n 2 >f; a 2&>f"), "head,-n,2>a,2>");
}

#[test]
fn substitutions_are_skipped() {
    assert_eq!(outline("n=$(git log | (wc -l)) && diff <(a; b) `c | d`"), "n=$;diff,$,$;");
    assert_eq!(outline("a \"${x:-\"}\"} $(b \")\")\" $((1 << (2)))\nc"), "a,$ $,$;c;");
}

#[test]
fn heredoc_bodies_are_skipped() {
    assert_eq!(outline("cat <<'E' > f\nit's $(\n\nE\nmake"), "cat>make;");
    assert_eq!(outline("a <<-A <<B\n\tx\n\tA\n\tB\nB\nb"), "a;b;");
    assert_eq!(outline("git commit -m \"$(cat <<'E'\nDon't :)\nE\n)\" && ls"), "git,commit,-m,$;ls;");
    assert_eq!(outline("a <<E\nnever closed"), "a;");
}

#[test]
fn plain_means_literal_words_in_a_list() {
    for plain in ["a 'b $c' && d 2>&1 | e; f", "A=1 b"] {
        assert!(parse(plain).unwrap().plain, "{plain}");
    }
    for other in ["a &", "(a)", "a $B", "a \"$(b)\"", "a > f", "a < f", "! a", "a <<E\nE"] {
        assert!(!parse(other).unwrap().plain, "{other}");
    }
}

#[test]
fn open_ends_and_excess_are_not_read() {
    for open in ["a 'b", "a \"b", "a $(b", "a `b", "a ${b", "a $((1"] {
        assert_eq!(parse(open), None, "{open}");
    }
    let nested = |depth| parse(&("$(a ".repeat(depth) + &")".repeat(depth))).is_some();
    assert_eq!([32, 33, 100_000].map(nested), [true, false, false]);
    assert_eq!(parse(&"a".repeat(2 << 20)), None);
}

#[test]
fn claudes_command_is_the_last_eval() {
    let claude_command = |text: &str| claude_call(text).map(|call| call.command);
    let call =
        |eval| format!("source s || true && {{ 'eval' 'x' || :; }} && eval {eval} && pwd -P >| /tmp/cwd");
    assert_eq!(claude_command(&call("pwd < /dev/null")).unwrap(), "pwd");
    assert_eq!(claude_command(&call(r#"'echo '"'"'a b'"'"' | cat'"#)).unwrap(), "echo 'a b' | cat");
    assert_eq!(claude_command("hook \"a b\" | cat"), None);
    assert_eq!(claude_command("echo 'eval x && pwd -P >| f'"), None);
}

#[test]
fn only_a_literal_folder_in_claudes_preamble_is_its_temporary_one() {
    let folder = |start| claude_call(&format!("{start} && pwd -P >| f")).unwrap().temporary_folder;
    assert_eq!(folder("source s && export TMPDIR='/tmp/a b' && eval x").unwrap(), "/tmp/a b");
    assert_eq!(folder("export TMPDIR=/tmp/$X && eval x"), None);
    assert_eq!(folder("eval 'export TMPDIR=/tmp/a'"), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

    #[test]
    fn any_string_ends_in_commands_with_words(text in r#"[a12 \t\n'"`$(){}<>|&;#\\é-]{0,24}"#) {
        let commands = parse(&text).map(|script| script.commands).unwrap_or_default();
        prop_assert!(commands.iter().all(|command| !command.words.is_empty()));
    }

    #[test]
    fn quoted_words_come_back(words in prop::collection::vec("[ -~\né]{0,8}", 0..5)) {
        let quoted: Vec<_> = words.iter().map(|word| format!("'{}'", word.replace('\'', r"'\''"))).collect();
        let script = parse(&format!("program {}", quoted.join(" "))).unwrap();
        prop_assert_eq!(&script.commands[0].words[1..], words);
        prop_assert!(script.plain);
    }
}
