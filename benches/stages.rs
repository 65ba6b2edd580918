//! Bytes a second through the filter, for each stage and each format: `cargo bench --bench stages`.
//!
//! The stages are private, so each is timed on an input that gives the others little to do.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use squeeze::{Filter, Options, Report, Type, estimate_tokens};

const INPUT_BYTES: usize = 4 << 20;
/// What one read of a pipe gives.
const READ_BYTES: usize = 64 << 10;
/// Sniffing never picks these types, so their samples are named.
const ON_REQUEST: [(&str, &str); 2] = [("source", "plain-source"), ("prose", "plain-help")];

fn filter(input: &[u8], content_type: Option<Type>) -> Report {
    let mut options = Options::default();
    options.content_type = content_type;
    let mut filter = Filter::new(options);
    let mut out = Vec::new();
    for read in input.chunks(READ_BYTES) {
        filter.feed(read, &mut out);
        black_box(&mut out).clear();
    }
    filter.finish(black_box(&mut out), || None)
}

/// The pieces numbered 0, 1, 2 and so on, until they fill an input.
fn grow<Piece: AsRef<[u8]>>(piece: impl Fn(usize) -> Piece) -> Vec<u8> {
    let (mut input, mut number) = (Vec::new(), 0);
    while input.len() < INPUT_BYTES {
        input.extend_from_slice(piece(number).as_ref());
        number += 1;
    }
    input
}

/// A different word for each number. Digits would not do, because templates mask them.
fn word(number: usize) -> String {
    (0..5).map(|place| char::from(b'g' + (number / 20_usize.pow(place) % 20) as u8)).collect()
}

fn passing_test(number: usize) -> String {
    format!("test orders::tests::case_{number} ... ok\n")
}

fn request(number: usize, message: &str) -> String {
    format!("2026-06-03 14:07:{:02} INFO {message} id={number} took {} ms\n", number % 60, number % 97)
}

fn error(number: usize, name: &str) -> String {
    format!("src/orders.c:{}:9: error: expected {name} before the end of the statement\n", number + 1)
}

/// Nearly all of it is kept. Without context to cut, the whole diff would bypass the stages.
fn changed_file(number: usize) -> String {
    let line = "    let total = items.iter().map(Item::price).sum();\n";
    let (context, added) = (format!(" {line}").repeat(10), format!("+{line}").repeat(200));
    let path = format!("src/{}.rs", word(number));
    format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1,10 +1,210 @@\n{context}{added}")
}

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group
}

fn time<Output>(
    group: &mut BenchmarkGroup<WallTime>,
    name: &str,
    input: &[u8],
    job: impl Fn(&[u8]) -> Output,
) {
    group.throughput(Throughput::Bytes(input.len() as u64));
    group.bench_function(name, |bencher| bencher.iter(|| job(black_box(input))));
}

fn stages(criterion: &mut Criterion) {
    let cargo = Type::named("cargo");
    let inputs = [
        ("lines/plain", cargo, grow(passing_test)),
        ("lines/colour", cargo, grow(|n| passing_test(n).replace("ok", "\x1b[32mok\x1b[0m"))),
        ("lines/ci-stamps", cargo, grow(|n| format!("2026-06-03T14:07:11.{n:07}Z {}", passing_test(n)))),
        ("parse/repeated-templates", None, grow(|n| request(n, &word(n % 8)))),
        ("parse/new-templates", None, grow(|n| request(n, &word(n)))),
        ("dedupe/repeated-errors", None, grow(|n| error(n, "operand"))),
        ("dedupe/distinct-errors", None, grow(|n| error(n, &word(n)))),
        ("render/diff", Type::named("diff"), grow(changed_file)),
    ];
    let mut group = group(criterion, "stage");
    for (name, content_type, input) in inputs {
        time(&mut group, name, &input, |input| filter(input, content_type));
    }
    let logs = samples().into_iter().flat_map(|(_, log)| log).collect::<Vec<_>>();
    time(&mut group, "tokens/estimate", &logs, estimate_tokens);
    group.finish();
}

/// Each sample log, with the type that reads it.
fn samples() -> Vec<(Type, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/logs");
    let entries = fs::read_dir(folder).expect("the checkout has testdata/logs");
    let mut cases: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    cases.sort();
    let read = |case: &Path| {
        let log = fs::read(case.join("input.log")).expect("each case has an input.log");
        let asked = ON_REQUEST.iter().find(|(_, sample)| case.ends_with(sample));
        let asked = asked.and_then(|(name, _)| Type::named(name));
        (asked.unwrap_or_else(|| filter(&log, None).content_type), log)
    };
    cases.iter().map(|case| read(case)).collect()
}

/// All the logs, each copy with names and paths of its own, so that few lines have been seen before.
fn unrepeated(criterion: &mut Criterion) {
    let is_log =
        |kind: &Type| !["json", "search", "source", "prose", "ci", "diff", "gitlog"].contains(&kind.name());
    let logs: Vec<u8> =
        samples().into_iter().filter(|(kind, _)| is_log(kind)).flat_map(|(_, log)| log).collect();
    let logs = String::from_utf8_lossy(&logs);
    let input = grow(|copy| {
        let name = word(copy);
        let rename = |token: &str| {
            if token.contains(['_', '/']) { token.replacen('e', &name, 1) } else { token.to_owned() }
        };
        logs.split_inclusive([' ', '\n']).map(rename).collect::<String>()
    });
    let mut group = group(criterion, "whole");
    time(&mut group, "unrepeated", &input, |input| filter(input, None));
    group.finish();
}

fn formats(criterion: &mut Criterion) {
    let samples = samples();
    let mut group = group(criterion, "format");
    for format in Type::all() {
        let logs: Vec<_> = samples.iter().filter(|(found, _)| *found == format).map(|(_, log)| log).collect();
        if logs.is_empty() {
            eprintln!("format/{}: testdata/logs has no sample", format.name());
            continue;
        }
        let log = |number: usize| logs[number % logs.len()].as_slice();
        let input = match format.name() {
            // Copies make one document only as the items of an array.
            "json" => [b"[".as_slice(), &grow(|number| [log(number), b","].concat()), b"null]"].concat(),
            _ => grow(log),
        };
        time(&mut group, format.name(), &input, |input| filter(input, Some(format)));
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    unrepeated(&mut criterion);
    stages(&mut criterion);
    formats(&mut criterion);
    criterion.final_summary();
}
