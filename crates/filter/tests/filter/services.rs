//! The failing step of each CI service.

use crate::promises::check_all;
use crate::support::{assert_cuts, assert_keeps, filter, lines, noise, remark};

/// Fills in a job: `{passing}` is a step's output with an error that fails nothing, and `{failing}` the one that matters.
#[track_caller]
fn assert_finds_the_step(frame: &str, wanted: &[&str]) {
    let passing = format!("{}a.c:1:1: error: harmless\n{}all is well\n{}", noise(60), noise(30), noise(30));
    let failing = format!("{}{}the cause, in no known shape\n", noise(60), lines(3, remark));
    let job = frame.replace("{passing}\n", &passing).replace("{failing}\n", &failing);
    let output = filter(&job);
    assert_keeps(&output, &[wanted, &["the cause, in no known shape"]].concat());
    assert_cuts(&output, &["all is well"]);
    assert_eq!(output.matches("error: harmless").count(), 1, "{output}");
    check_all(job.as_bytes(), &Default::default(), &[10, job.len() / 2, job.len() - 9]);
}

#[test]
fn github_and_azure() {
    let step = |name| format!("##[group]Run {name}\n{name}\nshell: bash\n##[endgroup]\n");
    let own_groups = "##[group]Run the lints\nall clean\n##[endgroup]\n";
    let end = "##[error]Process completed with exit code 1.\nPost job cleanup.\n{passing}\n";
    assert_finds_the_step(
        &format!("{}{{passing}}\n{}{{failing}}\n{own_groups}{end}", step("setup"), step("make")),
        &["Run make", "code 1"],
    );
    assert_finds_the_step(
        "##[section]Starting: Setup\n{passing}\n##[section]Finishing: Setup\n##[section]Starting: Test\n{failing}\n\
         ##[error]Bash exited with code '1'.\n##[section]Finishing: Test\n##[section]Starting: Publish\n{passing}\n",
        &["Starting: Test", "code '1'"],
    );
}

#[test]
fn gitlab() {
    let section = |name| format!("section_start:1:{name}\r\x1b[0KSection {name}\n");
    let [sources, script, own, after] =
        ["get_sources", "step_script", "cleanup_cache", "after_script"].map(section);
    let job = format!(
        "{sources}{{passing}}\n{script}{own}{{failing}}\n{after}{{passing}}\nERROR: Job failed: exit code 1\n"
    );
    assert_finds_the_step(&job, &["Job failed"]);
}

#[test]
fn travis() {
    let step = |command, body, status| {
        format!(
            "travis_time:start:1\r\x1b[0K$ {command}\r\n{body}\ntravis_time:end:1\r\x1b[0KThe command \"{command}\" exited with {status}.\r\n"
        )
    };
    let job =
        [step("setup", "{passing}", 0), step("make", "{failing}", 2), step("lint", "{passing}", 0)].concat();
    assert_finds_the_step(
        &(job + "Done. Your build exited with 1.\n"),
        &["\n$ make\n", "\nThe command \"make\" exited with 2."],
    );
}

#[test]
fn jenkins() {
    assert_finds_the_step(
        "[Pipeline] Start of Pipeline\n[Pipeline] { (Build)\n{passing}\n[Pipeline] { (Test)\n[Pipeline] sh\n{failing}\n[Pipeline] }\n\
         [Pipeline] { (Ship)\nStage \"Ship\" skipped due to earlier failure(s)\n[Pipeline] { (Declarative: Post Actions)\n{passing}\n\
         [Pipeline] End of Pipeline\nERROR: script returned exit code 1\nFinished: FAILURE\n",
        &["(Test)", "exit code 1"],
    );
}

#[test]
fn circleci() {
    assert_finds_the_step(
        "====>> Install\n{passing}\nCircleCI received exit code 0\n====>> Test\n{failing}\nExited with code exit status 1\n\
         CircleCI received exit code 1\n====>> Upload\n{passing}\n",
        &["====>> Test", "exit status 1"],
    );
}

#[test]
fn buildkite() {
    assert_finds_the_step(
        "~~~ Preparing working directory\n{passing}\n~~~ Running commands\n--- :hammer: Build\n{failing}\n\
         🚨 Error: The command exited with status 1\n^^^ +++\n~~~ Running global pre-exit hook\n{passing}\n",
        &["Running commands", "status 1"],
    );
}

#[test]
fn each_job_of_a_matrix_is_named() {
    let job = |name| {
        let log = format!(
            "##[group]Run make\n##[endgroup]\n{}error: boom\n##[error]Process completed with exit code 1.\n",
            noise(60)
        );
        log.lines()
            .map(|line| format!("test ({name})\tRun make\t2026-01-02T03:04:05.1234567Z {line}\n"))
            .collect::<String>()
    };
    let output = filter(job("linux") + &job("windows"));
    assert_eq!([output.matches("(linux)").count(), output.matches("(windows)").count()], [1, 1], "{output}");
    assert_eq!(output.matches("\nerror: boom").count(), 2, "{output}");
}

#[test]
fn stamps_and_columns_stay_unless_the_log_is_a_services() {
    let line =
        |n| format!("account-{n}\tuser\t2026-01-02T03:04:05.1234567Z error: declined by {}", remark(n));
    assert_keeps(&filter(noise(200) + &lines(3, line)), &[&line(0), &line(2)]);
}

#[test]
fn a_frame_that_a_test_prints_starts_no_job() {
    let report =
        "---- a stdout ----\n##[group]Run make\n##[endgroup]\nthread 'a' panicked at a.rs:1:1:\nboom\n";
    assert_keeps(&filter(noise(200) + report), &[report]);
}
