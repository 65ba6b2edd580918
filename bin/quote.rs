//! Quoting for shell commands that squeeze prints or writes.

use std::borrow::Cow;

/// `word` as one word of a POSIX shell, bash or zsh, quoted only if it has to be.
pub fn shell(word: &str) -> Cow<'_, str> {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-+./:,@".contains(&byte);
    if !word.is_empty() && word.bytes().all(plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    #[test]
    fn the_shell_reads_back_the_same_word() {
        for word in ["", "plain/path.rs", "a b", "it's", "$(false) `x` \\ \"", "~", "a=b", "*", "x\ny", "é"]
        {
            let script = format!("printf '<%s>' {}", super::shell(word));
            let output = Command::new("sh").args(["-c", &script]).output().unwrap();
            assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("<{word}>"));
        }
    }
}
