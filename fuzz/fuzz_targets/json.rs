//! Holds a JSON document to the filter's promises, and to being valid only if nothing was cut.
//!
//! The last bytes of a case choose the options, the splits, and a frame that makes it worth cutting.

#![no_main]

#[path = "../../crates/filter/tests/filter/promises.rs"]
mod promises;

use squeeze_filter::{Level, Options, Type};

libfuzzer_sys::fuzz_target!(|case: &[u8]| {
    let Some((text, &[frame, flags, budget, first, second])) = case.split_last_chunk::<5>() else { return };
    let copies = |count| vec![text; count].join(&b",\n  "[..]);
    let input = match frame % 4 {
        0 => text.to_vec(),
        1 => [b"[", &copies(2 + 3000 / (text.len() + 4))[..], b"]\n"].concat(),
        2 => [b"{\"a\": ", text, b", \"rest\": [", &b"{\"id\": 1234567},\n".repeat(120), b"0]}"].concat(),
        _ => [b"[\n", &b"  {\"id\": 1234567},\n".repeat(120)[..], text, b"]"].concat(),
    };
    let mut options = Options::default();
    options.level = [Level::Normal, Level::Normal, Level::Light, Level::Hard][usize::from(flags & 3)];
    options.content_type = Type::named("json").filter(|_| flags & 4 != 0);
    options.budget = budget.checked_sub(128).map(|n| 8 * usize::from(n));
    if let Some(path) = std::env::var_os("SAVE_INPUT") {
        std::fs::write(path, &input).unwrap();
        eprintln!("{options:?}");
    }
    let cuts = [first, second].map(|cut| input.len() * usize::from(cut) / 255);
    promises::check_all(&input, &options, &cuts);

    let is_document = |bytes: &[u8]| {
        serde_json::from_slice::<serde_json::Value>(bytes)
            .is_ok_and(|value| value.is_array() || value.is_object())
    };
    // A budget may leave no room for any document.
    if options.budget.is_none_or(|budget| budget >= 100) && is_document(&input) {
        for pause_at_the_end in [false, true] {
            let run = promises::run_split(&input, &options, &[input.len()], pause_at_the_end);
            assert!(is_document(&run.bytes) != run.report.cut, "{}", String::from_utf8_lossy(&run.bytes));
        }
    }
});
