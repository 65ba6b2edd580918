//! Lines that look like content rather than a log: code, prose, tables and listings.

use super::Text;

/// Code that may quote a level or a time, and is no log line for that.
pub(crate) fn is_statement_or_comment(text: &[u8]) -> bool {
    let is_call = text.ends(")") && text.split_while(|b| b.is_ascii_alphabetic() || b == b'_').1.starts("(");
    is_call
        || text.ends(";")
        || text.starts_any(&["%", ";", "//", "msgid ", "msgstr", "[!["])
        || text.has("/* ")
}

/// Source code, configuration or markup.
pub(crate) fn is_code(text: &[u8]) -> bool {
    text.ends_any(&[";", "{", "}", "(", "[", ",", "):", "\\", ">", "*/"])
        || text.starts_any(&[
            "//", "/*", "* ", "# ", "## ", "#!", "#include", "#define", "<", "\"", "- ", "import ", "from ",
            "def ", "class ", "return ", "export ", "if ", "for ", "func ", "package ", "alias ", "@",
            "require ", "local ", "|  ", "#\t", "=head", "=item", ".",
        ])
        || text.tokens().nth(1).is_some_and(|second| second.is_any(&["=", ":=", "<-", "+=", "-="]))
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
    let is_word = |token: &&[u8]| token[..token.len() - 1].iter().all(u8::is_ascii_alphabetic);
    text.tokens().filter(is_word).count() >= 9
}

/// Whether a line with a time in it is a row of a table or a listing.
pub(crate) fn is_row(text: &[u8]) -> bool {
    let commas = text.windows(2).filter(|pair| pair[0] == b',' && pair[1] != b' ').count();
    let columns = column_gaps(text);
    let starts_like_data = text.starts_any(&["-r", "dr", "lr", "\"", "|", "(", "<", "Date:", "INSERT"]);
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

/// How many runs of two or more spaces follow other text, as between the columns of a table.
fn column_gaps(line: &[u8]) -> usize {
    line.windows(3).filter(|three| three[0] != b' ' && three[1..] == *b"  ").count()
}
