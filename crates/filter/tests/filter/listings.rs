//! Recursive listings.

use squeeze_filter::{Options, Pattern, Type, estimate_tokens};

use crate::promises::check_all;
use crate::support::{assert_cuts, assert_keeps, filter, filter_with, lines, options, word};

fn listing() -> Options {
    options(|options| options.content_type = Type::named("listing"))
}

const TOP: [&str; 3] = ["docs", "node_modules", "src"];

/// Each top-level folder has 8 folders of 40 files.
fn folders(each: impl Fn(&str, &[String]) -> String) -> String {
    let folders: Vec<String> = (0..8).map(word).collect();
    TOP.map(|top| each(top, &folders)).concat()
}

fn files(before: &str) -> String {
    lines(40, |n| format!("{before}{}.py", word(100 + n)))
}

fn ls(details: &str) -> String {
    let entries = |names: &[String]| lines(names.len(), |n| format!("{details}{}", names[n]));
    format!(".:\n{details}read me.md\n{}", entries(&TOP.map(String::from)))
        + &folders(|top, folders| {
            let inner: String =
                folders.iter().map(|name| format!("\n./{top}/{name}:\n{}", files(details))).collect();
            format!("\n./{top}:\n{}{inner}", entries(folders))
        })
}

fn find(root: &str) -> String {
    format!("{root}\n{root}/read me.md\n")
        + &folders(|top, folders| {
            let folder = |name| format!("{root}/{top}/{name}\n{}", files(&format!("{root}/{top}/{name}/")));
            format!("{root}/{top}\n{}", folders.iter().map(folder).collect::<String>())
        })
}

fn tree(bar: &str, fork: &str) -> String {
    format!(".\n{fork}read me.md\n")
        + &folders(|top, folders| {
            let folder = |name| format!("{bar}{fork}{name}\n{}", files(&format!("{bar}{bar}{fork}")));
            format!("{fork}{top}\n{}", folders.iter().map(folder).collect::<String>())
        })
}

#[test]
fn every_tools_listing_folds_to_the_same_tree() {
    let without_closing = |input: &str| {
        check_all(input.as_bytes(), &listing(), &[5, 4000]);
        filter_with(input, &listing()).rsplit_once("[... ").unwrap().0.to_owned()
    };
    let folded = without_closing(&ls(""));
    assert!(folded.starts_with("read me.md\ndocs/\n  aab/ [... 6 more entries]\n    wdb.py\n"), "{folded}");
    assert_keeps(&folded, &["\nnode_modules/ [... 328 entries]\nsrc/\n  aab/ [... 40 entries]\n"]);
    assert!(estimate_tokens(folded.as_bytes()) <= 300);
    for input in
        [find("."), tree("│\u{a0}\u{a0} ", "├── "), tree("|   ", "|-- "), ls("").replace('\n', "\r\n")]
    {
        assert_eq!(without_closing(&input), folded);
    }
}

#[test]
fn the_top_level_lies_below_what_all_paths_share() {
    let output = filter_with(find("/srv/build"), &listing());
    assert!(output.starts_with("/srv/build/\n  read me.md\n  docs/\n"), "{output}");
}

#[test]
fn a_long_listing_keeps_the_details_of_what_it_shows() {
    let details = "-rw-r--r-- 1 me me 4096 Jan  2 12:00 ";
    assert_keeps(
        &filter_with(ls(details), &listing()),
        &[&format!("\n{details}node_modules/ [... 328 entries]")],
    );
}

#[test]
fn a_listing_passes_whole_if_it_is_of_ordinary_size_or_was_not_named() {
    let short = files("src/some/folder/");
    assert_eq!(filter_with(&short, &listing()), short);
    assert_eq!(filter(find(".")), find("."));
}

#[test]
fn no_name_is_cut_where_naming_each_folder_once_is_enough() {
    let input = lines(300, |n| format!("lib/matplotlib/tests/baseline/{}/{}.png", word(n / 100), word(n)));
    assert_eq!(filter_with(input, &listing()).matches(".png\n").count(), 300);
}

#[test]
fn errors_and_totals_stay() {
    let input = find(".").replace("./src\n", "find: './x': Permission denied\n./src\n")
        + "\n27 directories, 961 files\n";
    assert_keeps(
        &filter_with(input, &listing()),
        &["\nfind: './x': Permission denied\n27 directories, 961 files\n"],
    );
}

#[test]
fn a_huge_listing_keeps_its_top_level_and_exact_counts() {
    let input = lines(200_000, |n| {
        format!("{}/{}/{}.js", ["node_modules", "src"][n / 150_000], word(n / 50), word(n))
    });
    let output = filter_with(input + "zebra.txt\n", &listing());
    assert_keeps(&output, &["node_modules/ [... 150000 entries]\nsrc/ [... ", "\nzebra.txt\n"]);
}

#[test]
fn a_listing_obeys_rules_and_budgets() {
    let mut options = listing();
    options.keep = vec![Pattern::new("node_modules/hab/wdb").unwrap()];
    options.drop = vec![Pattern::new("docs").unwrap()];
    let output = filter_with(find("."), &options);
    assert_keeps(&output, &["  hab/ [... 39 more entries]\n    wdb.py\n"]);
    assert_cuts(&output, &["docs"]);
    for tokens in [10, 60, 200] {
        options.budget = Some(tokens);
        check_all(find(".").as_bytes(), &options, &[900]);
    }
}
