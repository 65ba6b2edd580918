//! Tools that have no format of their own. Each report is buried in noise, and must come out whole
//! even at the level that keeps only errors.

use squeeze_filter::Level;

use crate::support::{assert_cuts, assert_keeps, buried, filter, filter_with, lines, options};

#[track_caller]
fn assert_report(report: &str, library_frames: &[&str]) {
    let output = filter_with(buried(report), &options(|options| options.level = Level::Hard));
    let is_wanted = |line: &&str| !library_frames.iter().any(|frame| line.contains(frame));
    assert_keeps(&output, &report.lines().filter(is_wanted).collect::<Vec<_>>());
    assert_cuts(&output, library_frames);
}

#[test]
fn diagnostics() {
    assert_report("Program.cs(12,5): error CS0103: The name 'x' does not exist [/app/app.csproj]", &[]);
    assert_report(
        "main.c:3:9: error: unknown type\n    3 |   foo x;\n      |   ^~~\nmain.c:1:1: note: did you mean this",
        &[],
    );
    assert_report("app/a.py:3:1: F821 undefined name 'x'", &[]);
    assert_report(
        "CMake Error at CMakeLists.txt:19 (find_package):\n  No package named Snappy.\n\n  Set Snappy_DIR.",
        &[],
    );
    assert_report("In run.sh line 2:\nv = 1\n  ^-- SC2283 (error): Remove spaces around =.", &[]);
    assert_report("odd-syntax: a bracket is open\n --> a.py:1:4\n  |\n1 | f(1\n  |    ^", &[]);
    assert_report("make: *** [Makefile:9: all] Error 2", &[]);
}

#[test]
fn traces() {
    let dotnet = "   at System.Linq.Enumerable.First[TSource](IEnumerable`1 source)\n".repeat(3);
    assert_report(
        &format!(
            "Unhandled exception. System.InvalidOperationException: empty\n   at System.ThrowHelper.NoElements()\n{dotnet}   at Shop.Cart.Total() in /app/Cart.cs:line 12"
        ),
        &["System.Linq"],
    );
    let gems = "\tfrom /var/lib/gems/3.1.0/gems/rack-3.0.0/lib/rack/builder.rb:12:in `call'\n".repeat(2);
    assert_report(
        &format!(
            "app/cart.rb:3:in `total': undefined method `x' for nil (NoMethodError)\n{gems}\tfrom app/main.rb:9:in `<main>'"
        ),
        &["/gems/"],
    );
    let node = "    at Module._compile (node:internal/modules/cjs/loader:1521:14)\n".repeat(2);
    assert_report(
        &format!("TypeError: x is not a function\n    at total (/app/cart.js:3:9)\n{node}"),
        &["node:internal"],
    );
    assert_report(
        "==12==ERROR: AddressSanitizer: heap-use-after-free\nREAD of size 4\n    #0 0x55 in get /app/lru.c:17\n\nfreed by thread T0 here:\n    #1 0x56 in evict /app/lru.c:9",
        &[],
    );
    assert_report(
        "==12== Invalid read of size 4\n==12==    at 0x1091: get (lru.c:17)\n==12==    by 0x1092: main (lru.c:26)",
        &[],
    );
}

#[test]
fn test_results() {
    assert_report("not ok 7 adds tax\n# (in test file a.bats, line 4)\n#   `[ 1 = 2 ]' failed", &[]);
    assert_report("1) CartTest::testTotal\nFailed asserting that 1 is 2.\n\n/app/tests/CartTest.php:35", &[]);
    assert_report(
        "cart_test.cc:12: Failure\nExpected equality of these values:\n  total\n    Which is: 3\n[  FAILED  ] Cart.Total (0 ms)",
        &[],
    );
    assert_report("7/90 Test #7: cart_total .......***Failed    0.01 sec", &[]);
    assert_report("Tests run: 39, Failures: 1, Errors: 0", &[]);
}

#[test]
fn a_passing_test_may_have_any_name() {
    let passes = "  ✓ reports a FATAL error: when the disk fails\nok 3 - FAILED logins are counted\ntest_error_path ... ok\n";
    assert_cuts(&filter_with(buried(passes), &options(|_| ())), &["FATAL", "FAILED", "test_error_path"]);
}

#[test]
fn a_functions_name_stays_only_with_a_diagnostic_in_it() {
    let warnings = lines(90, |n| format!("a.c:{n}:5: warning: may fall through [-Wfall]"));
    let input = format!(
        "a.c: In function 'one':\na.c:1:2: error: 'X' undeclared\na.c:1:2: note: it is reported once\n\
         a.c: In function 'two':\n{warnings}a.c: In function 'three':\n{warnings}make: *** [a.o] Error 1\n"
    );
    let output = filter(input);
    assert_keeps(&output, &["function 'one'", "Error 1"]);
    assert_cuts(&output, &["function 'three'"]);
}
