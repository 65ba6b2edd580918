//! The hint for `squeeze cargo test` and `squeeze json`, which name no file.

use std::ffi::OsString;
use std::path::Path;

use squeeze::Type;

use crate::quote;
use crate::sys::paths;

/// Fails with what the user may have meant, if `arguments` start with a program or a type instead of a file.
pub fn check(arguments: &[OsString]) -> anyhow::Result<()> {
    hint(arguments).map_or(Ok(()), |hint| Err(anyhow::Error::msg(hint)))
}

fn hint(arguments: &[OsString]) -> Option<String> {
    let first = arguments.first()?.to_str()?;
    if first.contains('/') || Path::new(first).metadata().is_ok_and(|found| !found.is_dir()) {
        return None;
    }
    let words: Vec<_> =
        arguments.iter().map(|word| quote::shell(&word.to_string_lossy()).into_owned()).collect();
    let line = words.join(" ");
    let is_program = paths::on_path(first).is_some();
    let is_type = Type::named(first).is_some();
    let names_files = || arguments[1..].iter().all(|word| Path::new(word).is_file());

    let as_type = (is_type && names_files()).then(|| format!("to name a type: `squeeze -t {line}`"));
    let as_program = (is_program || is_type && as_type.is_none())
        .then(|| format!("to filter a command: `squeeze run {line}` or `{line} 2>&1 | squeeze`"));
    let forms: Vec<_> = as_program.into_iter().chain(as_type).collect();
    (!forms.is_empty()).then(|| format!("{first} is not a file; {}", forms.join("; ")))
}
