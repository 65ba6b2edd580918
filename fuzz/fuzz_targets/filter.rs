//! Holds the filter to its promises, on any bytes, with any options, however the input is split.
//!
//! The last bytes of a case choose the options, the splits, and the noise that makes it worth cutting.

#![no_main]

#[path = "../../crates/filter/tests/filter/promises.rs"]
mod promises;

use squeeze_filter::{ClientLimits, Level, Options, Pattern, Type};

/// Stands for a long word, so that short cases reach the limits on the length of a line.
const LONG: u8 = 0xf8;

libfuzzer_sys::fuzz_target!(|case: &[u8]| {
    let Some((text, &[flags, kind, budget, padding, ref cuts @ ..])) = case.split_last_chunk::<10>() else {
        return;
    };
    let input = padded(text, padding);
    let options = options(flags, kind, budget);
    let cuts: Vec<_> = cuts.chunks(2).map(|cut| usize::from(cut[0]) << 8 | usize::from(cut[1])).collect();
    if let Some(path) = std::env::var_os("SAVE_INPUT") {
        std::fs::write(path, &input).unwrap();
        eprintln!(
            "{options:?}, split at {:?}",
            cuts.iter().map(|cut| cut % (input.len() + 1)).collect::<Vec<_>>()
        );
    }
    promises::check_all(&input, &options, &cuts);
});

fn padded(text: &[u8], padding: u8) -> Vec<u8> {
    let noise = |bit: u8| {
        let count = if padding & bit == 0 { 40 } else { 0 };
        (0..count).flat_map(|n| format!("Processing batch {n} of 40 in the queue\n").into_bytes())
    };
    let mut input: Vec<u8> = noise(1).collect();
    for (n, piece) in text.splitn(4, |&byte| byte == LONG).enumerate() {
        input.extend(b"long ".repeat(if n > 0 { 300 } else { 0 }));
        input.extend(piece);
    }
    input.extend(noise(2));
    if padding >= 0xf0 {
        let units = "\u{feff}".encode_utf16().chain(input.iter().map(|&byte| byte.into()));
        return units.flat_map(u16::to_le_bytes).collect();
    }
    input
}

fn options(flags: u8, kind: u8, budget: u8) -> Options {
    thread_local!(static RULES: [Pattern; 2] = ["cart", "(?i)invoice"].map(|rule| Pattern::new(rule).unwrap()));
    let [keep, drop] = RULES.with(Clone::clone);
    // Bytes of plain text, as at the end of a seed, leave the type and the budget alone.
    let high = |byte: u8| byte.checked_sub(128).map(usize::from);
    let mut options = Options::default();
    options.content_type = high(kind).and_then(|n| Type::all().nth(n % Type::all().count()));
    options.budget = high(budget).map(|n| n * n / 8);
    if flags >= 128 {
        options.level = [Level::Normal, Level::Normal, Level::Light, Level::Hard][usize::from(flags & 3)];
        options.verbose = flags & 4 != 0;
        options.keep.extend((flags & 8 != 0).then_some(keep));
        options.drop.extend((flags & 16 != 0).then_some(drop));
        options.client =
            (flags & 32 != 0).then_some(ClientLimits { success_bytes: 3000, failure_bytes: 1500 });
    }
    options
}
