//! What a hook reads from its client, and what it replies.

use std::io::{self, Read};
use std::process::ExitCode;

use serde_json::Value;

use crate::sys::term;

/// A larger hook payload is left alone.
const MAX_PAYLOAD_BYTES: u64 = 256 << 20;

/// Reads a hook's payload and prints the reply, if there is one. Any other status could block the call.
pub fn answer(reply: impl FnOnce(Value) -> Option<Value>) -> ExitCode {
    let mut payload = Vec::new();
    let read = io::stdin().take(MAX_PAYLOAD_BYTES).read_to_end(&mut payload);
    if let Some(reply) = read.ok().and_then(|_| serde_json::from_slice(&payload).ok()).and_then(reply) {
        let _ = term::print(format!("{reply}\n"));
    }
    ExitCode::SUCCESS
}
