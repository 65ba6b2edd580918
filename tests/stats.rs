//! `squeeze stats` counts honestly, in bounded space.

mod common;

use std::fs;

use common::{Sandbox, failing_test_log, files_under};
use serde_json::Value;

fn stats(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.run(&["stats", "--json"]).stdout).expect("valid JSON")
}

#[test]
fn markers_count_and_a_full_recall_leaves_no_saving() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["stats"]).stdout.starts_with("No runs yet"));
    let output = sandbox.pipe(&["run", "/bin/cat"], failing_test_log(2000, "cause")).bytes;
    let first = stats(&sandbox);
    let after = first["total"]["tokens_after"].as_f64().unwrap();
    assert!((after / squeeze::estimate_tokens(&output) as f64 - 1.0).abs() < 0.1);
    assert!(first["total"]["tokens_saved"].as_i64().unwrap() > 10_000);
    assert_eq!(first["by_program"][0]["name"], "cat");

    sandbox.run(&["show"]);
    let second = stats(&sandbox);
    for tally in [&second["total"], &second["by_type"][0], &second["by_program"][0]] {
        assert!(tally["recalls"] == 1 && tally["tokens_saved"].as_i64().unwrap() <= 0, "{tally}");
    }
    let report = sandbox.run(&["stats"]).stdout;
    assert!(report.contains("Recalled most") && report.contains("estimates") && !report.contains('\x1b'));
}

#[test]
fn what_the_reader_cut_earns_no_credit() {
    let sandbox = Sandbox::new();
    sandbox.write("log", failing_test_log(2000, "cause"));
    sandbox.run(&["run", "-c", "cat log | head -5"]);
    let (_, closed) = std::io::pipe().unwrap();
    assert!(sandbox.command(&["log"]).stdout(closed).status().unwrap().success());
    assert_eq!(stats(&sandbox)["total"]["tokens_saved"], 0);
}

#[test]
fn the_log_is_bounded_and_its_names_cannot_drive_the_terminal() {
    let sandbox = Sandbox::new();
    let folder = sandbox.home.join(".local/state/squeeze/store/v1");
    let line =
        "\n{\"run\":{\"time\":0,\"program\":\"\\u001b[2J\",\"type\":\"generic\",\"before\":9,\"after\":1}}";
    for _ in 0..3 {
        sandbox.write(folder.join("stats"), line.repeat(26_000));
        sandbox.pipe(&[], failing_test_log(300, "cause"));
    }
    assert!(files_under(&folder).iter().map(|path| fs::metadata(path).unwrap().len()).sum::<u64>() < 3 << 20);
    assert_eq!(stats(&sandbox)["total"]["runs"], 26_001);
    assert!(!sandbox.run(&["stats"]).stdout.contains('\x1b'));
}
