//! What must hold for any bytes at all. The property test and the fuzzer both check it.

use std::io::Cursor;

use squeeze::Options;
use squeeze_transcript::{Client, Conversation, Layer, Repository};

pub fn hold_for(bytes: &[u8]) {
    let Ok(conversation) = Conversation::read(Cursor::new(bytes.to_vec())) else { return };
    let options = Options::default();
    let audit = conversation.audit(None, &options).unwrap();
    assert!(audit.recoverable_tokens <= audit.window.used);

    let compact = |layer| conversation.compact(layer, Some(500), &options, &mut |_| None).unwrap().text;
    let note = conversation.handoff(&Repository::default()).unwrap().text();
    let facts = serde_json::to_value(&audit).unwrap();
    let rulings = ["constraints", "decisions"].iter().flat_map(|list| facts[list].as_array().unwrap());
    let lines: Vec<&str> = rulings.flat_map(|quote| quote["text"].as_str().unwrap().lines()).collect();
    // The lightest layer has an answer apart from its question, and a long line whole.
    let own_words = |line: &str| {
        line.split(" [in answer to: ").flat_map(|part| part.split("[... clipped]")).next().unwrap().to_owned()
    };
    for text in [compact(Layer::Micro), compact(Layer::Auto), compact(Layer::Full), note] {
        assert!(lines.iter().all(|line| text.contains(own_words(line).trim())), "{lines:?}\n{text}");
    }

    if conversation.client() == Client::Claude {
        let mut copy = Vec::new();
        conversation.copy(&options, &mut |_| None, &mut copy).unwrap();
        assert_eq!(copy.split(|byte| *byte == b'\n').count(), bytes.split(|byte| *byte == b'\n').count());
        let copy = Conversation::read(Cursor::new(copy)).unwrap();
        assert_eq!(copy.warnings(), conversation.warnings());
        assert_eq!(copy.audit(None, &options).unwrap().tool_calls, audit.tool_calls);
    }
}
