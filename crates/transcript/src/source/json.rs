//! A lazy view of JSON. Clients change their records often, so a field of an unexpected type reads
//! as absent instead of failing the record, and nothing is decoded until it is asked for.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// How deep [`Json::content`] looks for text.
const MAX_CONTENT_DEPTH: usize = 6;

/// The source text of one JSON value, or nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Json<'a>(pub &'a str);

/// An object whose values are still source text.
#[derive(Default)]
pub(crate) struct Object<'a>(Vec<(Json<'a>, Json<'a>)>);

/// What a model reads in a message or a result.
#[derive(Default)]
pub(crate) struct Content {
    pub text: String,
    /// Images and documents.
    pub media: usize,
}

impl<'a> Json<'a> {
    pub fn is_present(self) -> bool {
        !self.0.is_empty() && self.0 != "null"
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn or(self, other: Json<'a>) -> Json<'a> {
        if self.is_present() { self } else { other }
    }

    /// A whole number, also when a model wrote it in quotes.
    pub fn number(self) -> Option<i64> {
        self.0.trim_matches('"').trim_end_matches(".0").parse().ok()
    }

    pub fn count(self) -> Option<usize> {
        self.number().and_then(|number| usize::try_from(number).ok())
    }

    /// The text of a string; empty for any other value.
    pub fn string(self) -> Cow<'a, str> {
        if !self.0.starts_with('"') {
            return Cow::Borrowed("");
        }
        serde_json::from_str(self.0).map_or(Cow::Borrowed(""), |Lossy(text)| text)
    }

    pub fn object(self) -> Object<'a> {
        Object::parse(self.0).unwrap_or_default()
    }

    pub fn items(self) -> Vec<Json<'a>> {
        let items = self.is_array().then(|| serde_json::from_str::<Vec<&RawValue>>(self.0).ok());
        items.flatten().into_iter().flatten().map(|item| Json(item.get())).collect()
    }

    /// Reads a string, or the parts that the three clients wrap strings in.
    pub fn content(self) -> Content {
        let mut content = Content::default();
        self.gather(&mut content, MAX_CONTENT_DEPTH);
        content
    }

    fn gather(self, into: &mut Content, depth: usize) {
        let Some(depth) = depth.checked_sub(1) else { return };
        match self.0.as_bytes().first() {
            Some(b'"') => into.push(self.string()),
            Some(b'[') => self.items().into_iter().for_each(|part| part.gather(into, depth)),
            Some(b'{') => {
                let part = self.object();
                let first_of = |keys: &[&str]| keys.iter().map(|key| part.get(key)).find(|v| v.is_present());
                if let Some(inner) =
                    first_of(&["text", "content", "functionResponse", "response", "output", "error"])
                {
                    inner.gather(into, depth);
                } else if first_of(&["source", "image_url", "inlineData"]).is_some() {
                    into.media += 1;
                } else {
                    into.push(self.0.into());
                }
            }
            _ => {}
        }
    }
}

impl Content {
    fn push(&mut self, part: Cow<'_, str>) {
        if self.text.is_empty() {
            self.text = part.into_owned();
            return;
        }
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.text.push_str(&part);
    }
}

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> Option<Object<'a>> {
        // An error costs an allocation, and many of the values that are asked for are absent.
        text.trim_ascii_start().starts_with('{').then(|| serde_json::from_str(text).ok())?
    }

    /// `key` is matched as it is written, so it must need no escapes.
    pub fn get(&self, key: &str) -> Json<'a> {
        let is_key = |name: &Json<'_>| {
            name.0.len() == key.len() + 2 && name.0.as_bytes()[1..].starts_with(key.as_bytes())
        };
        self.0.iter().find(|(name, _)| is_key(name)).map_or_else(Json::default, |(_, value)| *value)
    }

    pub fn string(&self, key: &str) -> Cow<'a, str> {
        self.get(key).string()
    }

    pub fn object(&self, key: &str) -> Object<'a> {
        self.get(key).object()
    }

    pub fn fields(&self) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> {
        self.0.iter().map(|(name, value)| (name.string(), *value))
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::with_capacity(16)))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            self.0.push((Json(name.get()), Json(value.get())));
        }
        Ok(self)
    }
}

/// A string that may hold half a surrogate pair, as JavaScript leaves when it cuts text.
struct Lossy<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Lossy<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Lossy(Cow::Borrowed("")))
    }
}

impl<'de> Visitor<'de> for Lossy<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self, E> {
        Ok(Lossy(lossy(bytes)))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Lossy(Cow::Owned(lossy(bytes).into_owned())))
    }
}

/// `from_utf8` is many times faster than `from_utf8_lossy` on valid text.
pub(crate) fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_text() {
        let text = Json(r#""cut \ud83d here""#).string();
        assert!(text.starts_with("cut \u{fffd}") && text.ends_with(" here"), "{text}");
    }

    #[test]
    fn an_image_is_counted_and_not_read() {
        let parts = r#"[{"type":"text","text":"a"},{"type":"image","source":{"data":"QUJD"}},{"text":"b"}]"#;
        let content = Json(parts).content();
        assert_eq!((content.text.as_str(), content.media), ("a\nb", 1));
    }

    #[test]
    fn deep_nesting_is_not_followed() {
        let deep = format!("{}\"x\"{}", "[".repeat(20), "]".repeat(20));
        assert_eq!(Json(&deep).content().text, "");
    }
}
