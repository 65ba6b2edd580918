//! A token estimate that needs no vocabulary.

/// Estimates how many o200k_base tokens `text` takes.
pub fn estimate_tokens(text: &[u8]) -> usize {
    let runs = text.chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic());
    runs.map(|run| match run {
        [b' '] => 0,
        [first, ..] if first.is_ascii_alphabetic() => run.len().div_ceil(8),
        _ => run.len().div_ceil(3),
    })
    .sum()
}
