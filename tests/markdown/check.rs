//! `squeeze minify --check`.

use squeeze_markdown::{Category, Kind, check};

use crate::common::Sandbox;

const OLD: &str = "---\nname: deploy\n---\n# Deploy\n\nDo not restart the server during a backup. NEVER push to the \
    main branch.\n\n## Limits\n\nThe timeout is 30 seconds. It retries 3 times, and waits for 5 workers.\n\n\
    ## Files\n\nOwner: Priya\n\nThe settings live in config/app.toml, as [the guide](guide.md) says.\n\n```sh\nmake deploy\n```\n";

fn kinds(old: &str, new: &str) -> Vec<Kind> {
    check(old, new, Category::ReferenceDocs).iter().map(|loss| loss.kind).collect()
}

#[test]
fn each_kind_of_damage_is_named() {
    for (from, to, kind) in [
        ("Do not restart", "Do restart", Kind::Negation),
        ("30 seconds", "60 seconds", Kind::Value),
        ("30 seconds", "30 minutes", Kind::Value),
        (" in config/app.toml", " in a file", Kind::Path),
        ("## Limits\n", "", Kind::Heading),
        ("NEVER push", "Avoid pushing", Kind::Rule),
        ("NEVER push", "Do not push", Kind::Rule),
        ("main branch", "release branch", Kind::Rule),
        ("make deploy", "make  deploy", Kind::Code),
        ("[the guide](guide.md)", "the guide", Kind::Link),
        ("Priya", "someone", Kind::Name),
        ("Owner: ", "", Kind::Field),
        ("name: deploy", "name: ship", Kind::FrontMatter),
    ] {
        assert_eq!(kinds(OLD, &OLD.replace(from, to)), [kind], "{from} -> {to}");
    }
}

#[test]
fn damage_is_found_though_the_same_words_stand_elsewhere() {
    for (old, new, kind) in [
        (
            "Do not test on prod. Do not test on staging.",
            "Do test on prod. Do not test on staging.",
            Kind::Negation,
        ),
        ("# A\nDo not edit.\n# B\nDo not edit.", "# A\nDo not edit.\n# B\nDo edit.", Kind::Negation),
        ("It does not require nor use it.", "It does require nor use it.", Kind::Negation),
        ("# Rules\n- small commits\n- tabs over spaces", "# Rules\n- small commits", Kind::Rule),
        ("Run lint, not tests.", "Run tests, not lint.", Kind::Negation),
        ("Run the tests.", "Do not run the tests.", Kind::Negation),
        ("It retries 3 times. It has 3 workers.", "It retries 3 times. It has 4 workers.", Kind::Value),
        ("The least is 3 and the most is 5.", "The least is 5 and the most is 3.", Kind::Value),
        ("| a | 1 |\n|-|-|\n| b | 2 |", "| a | 2 |\n|-|-|\n| b | 1 |", Kind::Value),
        ("It needs v1.2.3 today. See v1.2.3 notes.", "It needs v1.2.4 today. See v1.2.3 notes.", Kind::Name),
        ("Never push unless the build is green.", "Never push when the build is green.", Kind::Rule),
        ("You MUST sign commits.", "You should sign commits.", Kind::Rule),
        ("Always run the tests before a deploy.", "Always run the tests after a deploy.", Kind::Rule),
        ("- [ ] Ranking\n- [x] Index", "- [x] Ranking\n- [x] Index", Kind::Value),
        ("- [x] Ranking by recency", "- Ranking by recency", Kind::Value),
        ("# A\n# B\n", "# B\n# A\n", Kind::Heading),
    ] {
        assert_eq!(kinds(old, new).first(), Some(&kind), "{old} -> {new}");
    }
}

#[test]
fn an_honest_rewording_passes() {
    for (old, new) in [
        (
            "It is very important that you never, under any circumstances, commit secrets.",
            "Never commit secrets.",
        ),
        ("Deployment happens through Jenkins, but only after QA.", "Deploy via Jenkins, only after QA."),
        ("Tests must not be skipped.", "Never skip tests."),
        ("Please do not edit the generated files.", "Don’t edit generated files."),
        ("The request gives up after a wait of ten seconds.", "Request timeout: 10s."),
        ("We keep all of the settings in config/app.toml these days.", "Settings: `config/app.toml`."),
        ("The port is 8080.\nThe host is Kestrel.", "Port 8080 on host Kestrel."),
        ("# Set-up\n\n**Never** use\n`sudo`.", "SET-UP\n===\nNever use `sudo`."),
        ("Never use tabs. Never use tabs.", "Never use tabs."),
    ] {
        assert_eq!(kinds(old, new), [], "{old} -> {new}");
    }
}

#[test]
fn the_command_lists_losses_and_exits_1() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", OLD);
    sandbox.write("new.md", OLD.replace("not ", "").replace("30", "\x1b[2J"));
    let lost = sandbox.run(&["minify", "--check", "CLAUDE.md", "new.md"]);
    let expected = "CLAUDE.md:6: lost negation: Do not restart the server during a backup.\nCLAUDE.md:10: lost value: 30 s\n";
    assert_eq!((lost.status, lost.stdout.as_str()), (1, expected));
    let json = sandbox.run(&["minify", "--json", "--check", "CLAUDE.md", "new.md"]).stdout;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["losses"][1]["kind"], "value");
    assert!(!sandbox.run(&["minify", "--check", "new.md", "CLAUDE.md"]).stdout.contains('\x1b'));
    assert_eq!(sandbox.pipe(&["minify", "--check", "CLAUDE.md", "-"], OLD.replace('\n', "\r\n")).status, 0);
    assert_eq!(sandbox.run(&["minify", "--check", "CLAUDE.md", "missing.md"]).status, 2);
}

#[test]
fn a_deleted_statement_is_reported_unless_it_is_the_narration_of_finished_work() {
    for (heading, sentence, lost) in [
        ("Guide", "The cache is warmed by a nightly job.", &[Kind::Statement][..]),
        ("Guide", "We moved the cache to the edge.", &[Kind::Statement]),
        ("Completed Sprint: A", "The cache is warmed by a nightly job.", &[Kind::Statement]),
        ("Completed Sprint: A", "We talked it over for a long while.", &[]),
        ("Guide", "Hope this helps!", &[]),
    ] {
        let rest = format!("## {heading}\n\nLogs rotate daily.");
        assert_eq!(kinds(&format!("{rest} {sentence}"), &rest), lost, "{heading}: {sentence}");
    }
}
