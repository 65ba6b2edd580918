//! Holds the reading of shell strings to what its callers rely on, on any text.

#![no_main]

use squeeze_shell::{Output, claude_call, parse};

libfuzzer_sys::fuzz_target!(|text: &str| {
    claude_call(text);
    let quoted = format!("source setup.sh && eval {} < /dev/null && pwd -P >| cwd", quote(text));
    assert_eq!(claude_call(&quoted).expect("a call is read").command, text);

    let Some(script) = parse(text) else { return };
    for command in &script.commands {
        assert!(!command.words.is_empty(), "a command has no program");
        assert!(command.file.is_none() || command.output == Output::File);
        assert!(!script.plain || command.output != Output::File, "a plain script writes a file");
        let words: Vec<_> = command.words.iter().map(|word| quote(word)).collect();
        let again = parse(&words.join(" ")).expect("quoted words are read");
        assert!(again.plain && again.commands.len() == 1 && again.commands[0].words == command.words);
    }
    if !text.contains(['\'', '"', '\\', '#']) {
        let has_more = text
            .replace(">&", "")
            .replace("&&", "")
            .replace("|&", "")
            .contains(['$', '`', '(', '<', '>', '&']);
        assert!(!(script.plain && has_more), "more than literal words was called plain");
    }
});

fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
