//! Finds where the members of a JSON object or array lie, without decoding them.
//!
//! Most of a transcript is long strings that nobody asks for. serde_json stops at each escape in them;
//! this looks only for the closing quote, which halves the time of an audit.

/// Deeper nesting counts as broken.
const MAX_DEPTH: usize = 128;

/// Lends the source text of each name (empty in an array) and value to `visit`.
///
/// `None` unless `text` is one well-formed object or array. What is inside strings is not checked.
pub(super) fn members<'a>(text: &'a str, mut visit: impl FnMut(&'a str, &'a str)) -> Option<()> {
    let mut cursor = Cursor { text, at: 0 };
    cursor.container(MAX_DEPTH, &mut visit)?;
    cursor.peek().is_none().then_some(())
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    fn eat(&mut self, byte: u8) -> Option<()> {
        (self.peek() == Some(byte)).then(|| self.at += 1)
    }

    fn container(&mut self, depth: usize, visit: &mut impl FnMut(&'a str, &'a str)) -> Option<()> {
        let is_object = self.eat(b'{').map(|()| true).or_else(|| self.eat(b'[').map(|()| false))?;
        let close = if is_object { b'}' } else { b']' };
        if self.eat(close).is_some() {
            return Some(());
        }
        loop {
            let mut name = "";
            if is_object {
                name = self.value(0).filter(|name| name.starts_with('"'))?;
                self.eat(b':')?;
            }
            visit(name, self.value(depth)?);
            if self.eat(b',').is_none() {
                return self.eat(close);
            }
        }
    }

    fn value(&mut self, depth: usize) -> Option<&'a str> {
        let (first, start) = (self.peek()?, self.at);
        match first {
            b'"' => self.skip_string()?,
            b'{' | b'[' => self.container(depth.checked_sub(1)?, &mut ignore)?,
            _ => self.skip_scalar()?,
        }
        self.text.get(start..self.at)
    }

    fn skip_string(&mut self) -> Option<()> {
        let bytes = self.text.as_bytes();
        loop {
            self.at += 1 + memchr::memchr(b'"', &bytes[self.at + 1..])?;
            if bytes[..self.at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0 {
                self.at += 1;
                return Some(());
            }
        }
    }

    fn skip_scalar(&mut self) -> Option<()> {
        let rest = &self.text.as_bytes()[self.at..];
        let len = match rest {
            [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            [b'-' | b'0'..=b'9', ..] => rest
                .iter()
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E'))
                .count(),
            _ => return None,
        };
        self.at += len;
        Some(())
    }
}

fn ignore(_: &str, _: &str) {}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::Value;

    use super::*;

    fn any_value() -> impl Strategy<Value = Value> {
        let text = || r#"[a\\"\n{}\],:é]{0,6}"#;
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i32>().prop_map(Value::from),
            Just(Value::from(-1.5e30)),
            text().prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 20, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_finds_what_serde_json_finds_and_no_part_of_a_record(items in prop::collection::vec(any_value(), 0..4)) {
            for text in [serde_json::to_string(&items).unwrap(), serde_json::to_string_pretty(&items).unwrap()] {
                let mut found: Vec<Value> = Vec::new();
                prop_assert!(members(&text, |_, item| found.push(serde_json::from_str(item).unwrap())).is_some());
                prop_assert_eq!(&found, &items);
                for (end, _) in text.char_indices() {
                    prop_assert!(members(&text[..end], ignore).is_none());
                }
            }
        }
    }

    #[test]
    fn malformed_and_endlessly_nested_text_is_refused() {
        for text in
            [r#"{"a":{b}}"#, r#"{"a":1,}"#, r#"{1:2}"#, r#"{"a":nope}"#, "{} {}", "7", &"[".repeat(1_000_000)]
        {
            assert!(members(text, ignore).is_none(), "{text}");
        }
    }
}
