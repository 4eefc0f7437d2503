//! Traces for the cases, written as Claude Code streams them.

use super::{FILES, ROOT};
use crate::base::json::{self, Value, json};

/// One thing that happens in a run.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// Reads all of a file.
    Read(&'a str),
    /// Reads a file from one line to another.
    ReadLines(&'a str, usize, usize),
    /// Reads a file, and is shown this text.
    ReadShowing(&'a str, &'a str),
    /// Searches a file, and is shown all of its lines.
    Search(&'a str),
    Write(&'a str),
    /// Runs a command that prints this text.
    Shell(&'a str, &'a str),
    /// Loads a skill, and is shown this text.
    Skill(&'a str, &'a str),
    /// Calls a tool of that name, with no input.
    Tool(&'a str),
    /// Hands this JSON to the tool for structured output.
    HandIn(&'a str),
    Failed(&'a Step<'a>),
    Refused(&'a Step<'a>),
    /// The call gets no result.
    Unanswered(&'a Step<'a>),
    BySubAgent(&'a Step<'a>),
    /// Ends the run well, with this last message.
    Answer(&'a str),
    /// Ends the run well, with this JSON as its structured output.
    StructuredAnswer(&'a str),
    /// Puts this text into the trace as it is.
    Raw(&'a str),
}

pub const DONE: Step<'_> = Step::Answer("Done.");

/// The trace of a run that takes these steps.
pub fn trace(steps: &[Step<'_>]) -> String {
    let start = json!({"type": "system", "subtype": "init", "cwd": ROOT, "claude_code_version": "2"});
    let mut trace = format!("{start}\n");
    for (index, step) in steps.iter().enumerate() {
        if let Step::Raw(text) = step {
            trace += text;
        }
        for event in step.events(&format!("call-{index}")) {
            trace += &format!("{event}\n");
        }
    }
    trace
}

impl Step<'_> {
    /// Its events. Those of a call begin with the call and its result.
    fn events(self, id: &str) -> Vec<Value> {
        let call = |tool: &str, input: Value, shown: &str| {
            let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
            vec![message("assistant", call), result(id, shown, false)]
        };
        let read = |path: &str, shown: &str| call("Read", json!({"file_path": path}), shown);
        let error = |step: &Step<'_>, text: &str| vec![step.events(id).remove(0), result(id, text, true)];
        let end = json!({"type": "result", "subtype": "success", "result": ""});

        match self {
            Self::Read(path) => read(path, &numbered(text_of(path), "\t").concat()),
            Self::ReadLines(path, from, to) => read(path, &numbered(text_of(path), "\t")[from - 1..to].concat()),
            Self::ReadShowing(path, text) => read(path, &numbered(text, "\t").concat()),
            Self::Search(path) => {
                let input = json!({"pattern": ".", "path": path, "output_mode": "content", "-n": true});
                call("Grep", input, &numbered(text_of(path), ":").concat())
            }
            Self::Write(path) => call("Write", json!({"file_path": path, "content": ""}), "Written."),
            Self::Shell(command, printed) => call("Bash", json!({"command": command}), printed),
            Self::Skill(name, body) => {
                let mut events = call("Skill", json!({"skill": name}), "Launching skill.");
                events.push(message("user", json!({"type": "text", "text": body})));
                events
            }
            Self::Tool(name) => call(name, json!({}), "Called."),
            Self::HandIn(output) => call("StructuredOutput", output.parse().unwrap(), "Taken."),
            Self::Failed(step) => error(step, "Error: it did not work."),
            Self::Refused(step) => error(step, "This call requires approval."),
            Self::Unanswered(step) => vec![step.events(id).remove(0)],
            Self::BySubAgent(step) => {
                let by_sub_agent = |event| json::with(event, json!({"parent_tool_use_id": "parent"}));
                step.events(id).into_iter().map(by_sub_agent).collect()
            }
            Self::Answer(text) => vec![json::with(end, json!({"result": text}))],
            Self::StructuredAnswer(output) => {
                let output: Value = output.parse().unwrap();
                vec![json::with(end, json!({"structured_output": output}))]
            }
            Self::Raw(_) => Vec::new(),
        }
    }
}

fn message(role: &str, block: Value) -> Value {
    json!({"type": role, "message": {"content": [block]}})
}

fn result(id: &str, text: &str, is_error: bool) -> Value {
    message(
        "user",
        json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error}),
    )
}

/// The text of a file, which is empty if there is none.
pub fn text_of(path: &str) -> &'static str {
    let file = FILES.iter().find(|(name, _)| *name == path);
    file.map_or("", |(_, text)| text)
}

/// Each line after its number and the separator.
fn numbered(text: &str, separator: &str) -> Vec<String> {
    let lines = (1..).zip(text.lines());
    lines
        .map(|(number, line)| format!("{number}{separator}{line}\n"))
        .collect()
}
