//! What must hold for any bytes at all. The property test and the fuzzer both check it.

use std::io::Cursor;

use squeeze_filter::Options;
use squeeze_transcript::{Client, Conversation, Layer, Surroundings};

pub fn hold_for(bytes: &[u8]) {
    let Ok(conversation) = Conversation::read(Cursor::new(bytes.to_vec())) else { return };
    let options = Options::default();
    let audit = conversation.audit(None, &options).unwrap();
    assert!(audit.recoverable_tokens <= audit.window.used);

    for layer in [Layer::Micro, Layer::Auto, Layer::Full] {
        let sizes = conversation.compact(layer, Some(500), &options, &mut |_| None).unwrap().sizes;
        // The shortest result is the line that says where the uncut text is.
        assert!(sizes.after <= sizes.before.max(20), "{layer:?} grew");
    }
    let mut note = conversation.handoff(&Surroundings::default()).unwrap();
    let facts = serde_json::to_value(&audit).unwrap();
    let rulings = ["constraints", "decisions"].iter().flat_map(|list| facts[list].as_array().unwrap());
    let lines: Vec<&str> = rulings.flat_map(|quote| quote["text"].as_str().unwrap().lines()).collect();
    let text = note.text();
    assert!(lines.iter().all(|line| text.contains(line.trim())), "{lines:?}\n{text}");
    note.fit(800, str::len);
    assert!(note.text().len() <= 800);

    if conversation.client() == Client::Claude {
        let mut copy = Vec::new();
        conversation.copy(&options, &mut |_| None, &mut copy).unwrap();
        assert_eq!(copy.split(|byte| *byte == b'\n').count(), bytes.split(|byte| *byte == b'\n').count());
        let copy = Conversation::read(Cursor::new(copy)).unwrap();
        assert_eq!(copy.warnings(), conversation.warnings());
        assert_eq!(copy.audit(None, &options).unwrap().tool_calls, audit.tool_calls);
    }
}
