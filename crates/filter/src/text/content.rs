//! Lines that look like content rather than a log: code, prose, tables and listings.

use super::{Text, number};

/// Code that may quote a level or a time, and is no log line for that.
pub(crate) fn is_statement_or_comment(text: &[u8]) -> bool {
    let is_call = text.ends(")")
        && !text.starts("(")
        && text.split_while(|b| b.is_ascii_alphabetic() || b == b'_').1.starts("(");
    is_call
        || text.ends(";")
        || text.starts_any(&["%", ";", "//", "msgid ", "msgstr", "[!["])
        || text.has_any(&["/* ", "  # "])
}

/// Source code, configuration or markup.
pub(crate) fn is_code(text: &[u8]) -> bool {
    text.ends_any(&[";", "{", "}", "(", "[", ",", "):", "\\", ">", "*/"])
        || text.starts_any(&[
            "//", "/*", "* ", "# ", "## ", "#!", "#include", "#define", "<", "\"", "- ", "import ", "from ",
            "def ", "class ", "return ", "export ", "if ", "for ", "func ", "package ", "alias ", "@",
            "require ", "local ", "|  ", "#\t", "=head", "=item", ">>> ",
        ])
        || matches!(text, [b'.', b'A'..=b'Z' | b'a'..=b'z' | b'\\', ..])
        || text.tokens().skip(1).take(1 + usize::from(text.first_word().ends(":"))).any(is_assignment)
}

fn is_assignment(token: &[u8]) -> bool {
    token.is_any(&["=", ":=", "<-", "+=", "-="])
}

/// A row of a table, or a line of help text.
pub(crate) fn is_listing(text: &[u8]) -> bool {
    let columns = column_gaps(text);
    columns >= 1 && text.starts("-")
        || columns >= 2
        || text.has_any(&["\t", " | "])
        || text.starts_any(&["-r", "dr", "lr", "|"])
}

pub(crate) fn is_prose(text: &[u8]) -> bool {
    // Box drawing and other symbols start with this byte.
    let is_letter = |&b: &u8| b.is_ascii_alphabetic() || !b.is_ascii() && b != 0xe2;
    let is_word = |token: &&[u8]| token[0] != 0xe2 && token[..token.len() - 1].iter().all(is_letter);
    text.tokens().filter(is_word).count() >= 9 || text.len() > 60 && text.has("。")
}

/// Whether a line with a time in it is a row of a table or a listing.
pub(crate) fn is_row(text: &[u8]) -> bool {
    let commas = text.windows(2).filter(|pair| pair[0] == b',' && pair[1] != b' ').count();
    let columns = column_gaps(text);
    let starts_like_data = text.starts_any(&["-r", "dr", "lr", "\"", "'", "|", "(", "<", "Date:", "INSERT"]);
    let is_labelled =
        text.first_word().strip_suffix(b":").is_some_and(|label| label.iter().all(u8::is_ascii_alphabetic));
    let is_file =
        text.tokens().count() <= 3 && text.tokens().last().is_some_and(|last| last.starts_any(&["/", "./"]));
    let is_delimited = commas >= 2 && commas >= text.tokens().count()
        || text.contains(&b'\t') && text.tokens().count() < 2 * memchr::memchr_iter(b'\t', text).count() + 2;
    starts_like_data
        || is_labelled
        || is_file
        || is_delimited
        || columns >= 4
        || text.past(" | ").is_some_and(|rest| rest.has(" | "))
}

/// `Building ...`, `checking for x... yes`, `Copied a to b`.
pub(crate) fn is_activity(text: &[u8]) -> bool {
    let verb = text.after("-- ").unwrap_or(text).first_word();
    let is_verb = verb.len() >= 6
        && verb.ends_any(&["ing", "ed"])
        && verb.iter().all(|b| b.is_ascii_alphabetic() || *b == b'-');
    is_verb && text.contains(&b' ') && !text.has(": ") && !text.ends_any(&[".", ":"])
        || text.ends("...") && text[0].is_ascii_alphabetic()
}

/// A line that means something with its numbers: a table's row, or code or configuration.
pub(crate) fn is_data(text: &[u8]) -> bool {
    let (key, value) = text.split_while(|b| b.is_ascii_alphanumeric() || b"_-./".contains(&b));
    let is_setting = key.first().is_some_and(u8::is_ascii_alphabetic)
        && value.after(":").is_some_and(|value| value.tokens().count() <= 1);
    let is_table = text.first().is_some_and(u8::is_ascii) && column_gaps(text) >= 2
        || memchr::memchr2_iter(b'\t', b'|', text).nth(1).is_some();
    (is_setting || is_table || is_code(text)) && !text.has("%")
}

/// A heading, a directive, or what introduces an example in a document.
pub(crate) fn is_markup(text: &[u8]) -> bool {
    text.starts_any(&["## ", "### ", ">>> ", ".. "]) && !text.ends("#") || text.ends("::") && text.has(" ")
}

/// A line of a dump of the environment.
pub(crate) fn is_variable(text: &[u8]) -> bool {
    let (name, rest) =
        text.after("export ").unwrap_or(text).split_while(|b| b.is_ascii_alphanumeric() || b == b'_');
    name.first().is_some_and(u8::is_ascii_uppercase) && rest.starts_any(&["=", "\\="])
}

/// Whether a line's number may be its key: it comes first, or among pairs of keys and values that do not just measure.
pub(crate) fn is_record(text: &[u8]) -> bool {
    let is_measure =
        |pair: &[u8]| pair.past("=").is_none_or(|value| number(value.after("-").unwrap_or(value)).is_some());
    text.after_number().is_some_and(|rest| !rest.starts_any(&["/", "%"]))
        || text.first_word().has("=") && (text.starts("id=") || !text.tokens().all(is_measure))
}

/// How many runs of two or more spaces follow other text, as between the columns of a table.
fn column_gaps(line: &[u8]) -> usize {
    line.windows(3).filter(|three| three[0] != b' ' && three[1..] == *b"  ").count()
}
