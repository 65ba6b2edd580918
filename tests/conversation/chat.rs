//! Writes transcripts, for cases that the captured ones do not hold.

use serde_json::{Value, json};

use crate::common::Sandbox;

/// Writes a Claude Code transcript.
#[derive(Default)]
pub struct Chat {
    pub records: Vec<Value>,
    /// The record that the next one follows.
    pub parent: Value,
}

/// About 20 tokens a line of what passes for source code.
pub fn source(name: &str, lines: usize) -> String {
    (0..lines)
        .map(|line| format!("def {name}_{line}(entries, account): return total(entries, {line})\n"))
        .collect()
}

/// A log of passing tests.
pub fn passing(name: &str, tests: usize) -> String {
    let lines: String = (0..tests).map(|test| format!("test {name}::case_{test} ... ok\n")).collect();
    format!(
        "running {tests} tests\n{lines}\ntest result: ok. {tests} passed; 0 failed; 0 ignored; finished in 0.02s\n"
    )
}

impl Chat {
    pub fn new(prompt: &str) -> Chat {
        Chat::default().user(prompt)
    }

    pub fn record(mut self, mut record: Value) -> Chat {
        let uuid = json!(format!("uuid-{}", self.records.len()));
        record["parentUuid"] = std::mem::replace(&mut self.parent, uuid.clone());
        (record["uuid"], record["cwd"]) = (uuid, json!("/app"));
        self.records.push(record);
        self
    }

    /// A `queue-operation`, which is no part of the tree.
    pub fn queue(mut self, operation: &str, content: Option<&str>) -> Chat {
        self.records.push(json!({"type": "queue-operation", "operation": operation, "content": content}));
        self
    }

    pub fn user(self, content: impl Into<Value>) -> Chat {
        self.record(json!({"type": "user", "message": {"role": "user", "content": content.into()}}))
    }

    fn assistant(self, block: Value) -> Chat {
        let id = format!("msg-{}", self.records.len());
        self.record(
            json!({"type": "assistant", "message": {"id": id, "role": "assistant", "content": [block]}}),
        )
    }

    pub fn say(self, text: &str) -> Chat {
        self.assistant(json!({"type": "text", "text": text}))
    }

    pub fn call(self, tool: &str, input: Value, result: impl Into<Value>, failed: bool) -> Chat {
        let id = format!("call-{}", self.records.len());
        self.assistant(json!({"type": "tool_use", "id": id, "name": tool, "input": input})).user(
            json!([{"type": "tool_result", "tool_use_id": id, "content": result.into(), "is_error": failed}]),
        )
    }

    pub fn shell(self, command: &str, output: &str) -> Chat {
        self.call("Bash", json!({"command": command}), output, false)
    }

    pub fn fail(self, command: &str, output: &str) -> Chat {
        self.call("Bash", json!({"command": command}), format!("Exit code 1\n{output}"), true)
    }

    pub fn read(self, path: &str, text: &str) -> Chat {
        self.call("Read", json!({"file_path": path}), text, false)
    }

    pub fn edit(self, path: &str) -> Chat {
        let input =
            json!({"file_path": path, "old_string": "a", "new_string": self.records.len().to_string()});
        self.call("Edit", input, "Updated.", false)
    }

    /// Four more messages, so that nothing before them is protected as recent.
    pub fn later(self) -> Chat {
        self.shell("pwd", "/app").shell("date", "today")
    }

    pub fn text(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }

    pub fn save(&self, sandbox: &Sandbox) -> String {
        sandbox.write("chat.jsonl", self.text()).to_str().unwrap().to_owned()
    }
}

/// Writes a Codex rollout.
pub struct Rollout(pub String);

impl Rollout {
    pub fn new(prompt: &str) -> Rollout {
        Rollout(String::new()).item(json!({"type": "message", "role": "user", "content": [{"text": prompt}]}))
    }

    /// A script, the events that it caused, and what it printed.
    pub fn script(self, script: &str, events: &[Value], output: &str) -> Rollout {
        let (id, output) = (self.0.len().to_string(), format!("Script completed\nOutput:\n{output}"));
        let mut rollout =
            self.item(json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": script}));
        rollout.0.extend(
            events.iter().map(|event| format!("{}\n", json!({"type": "event_msg", "payload": event}))),
        );
        rollout.item(json!({"type": "custom_tool_call_output", "call_id": id, "output": output}))
    }

    fn item(self, payload: Value) -> Rollout {
        Rollout(format!("{}{}\n", self.0, json!({"type": "response_item", "payload": payload})))
    }

    /// `state` follows "Process " in the result's head.
    pub fn call(self, tool: &str, arguments: Value, state: &str, output: &str) -> Rollout {
        let (id, output) =
            (self.0.len().to_string(), format!("Chunk ID: 1\nProcess {state}\nOutput:\n{output}"));
        self.item(
            json!({"type": "function_call", "name": tool, "call_id": id, "arguments": arguments.to_string()}),
        )
        .item(json!({"type": "function_call_output", "call_id": id, "output": output}))
    }
}
