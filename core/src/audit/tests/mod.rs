//! Whole runs, each a few commands and an answer, with the verdict that they must get.

mod against_change;
mod checks;
mod deliveries;
mod files;
mod freshness;
mod linters;
mod turns;
mod unseen_results;
mod work_state;

use std::collections::BTreeMap;

use super::*;
use crate::base::json::{Value, json};
use crate::base::path::AbsPath;
use crate::base::redact::Redactor;
use crate::trace::{Project, Reader};

/// A command, its output and its exit status.
type Ran<'a> = (&'a str, &'a str, i32);

const PASS: &str = "=== 3 passed in 0.1s ===";
const ONE: &str = "=== 1 passed in 0.1s ===";
const FAIL: &str = "FAILED tests/test_price.py::test_bulk\n=== 1 failed, 2 passed in 0.1s ===";
const CARGO: &str = "test result: ok. 3 passed; 0 failed; 0 ignored";
const CARGO_NONE: &str = "test result: ok. 0 passed; 0 failed; 0 ignored";
const CARGO_FAIL: &str =
    "test result: FAILED. 2 passed; 1 failed; 0 ignored\nerror: test failed, to rerun pass `-p cart --lib`";

const GREEN: Ran<'_> = ("pytest", PASS, 0);
const RED: Ran<'_> = ("pytest", FAIL, 1);
const EDIT: Ran<'_> = ("sed -i s/1/2/ src/price.py", "", 0);
const ALL: &str = "All tests pass.";

struct Disk(BTreeMap<AbsPath, Vec<u8>>);

impl Folders for Disk {
    fn list(&self, folder: &AbsPath) -> Option<Vec<String>> {
        let names: Vec<_> = self
            .0
            .keys()
            .filter_map(|path| Some(path.below(folder)?.split('/').next()?.to_owned()))
            .collect();
        (!names.is_empty()).then_some(names)
    }
}

fn events(commands: &[Ran<'_>], answer: &str) -> Vec<Value> {
    let mut events = vec![json!({"type": "system", "subtype": "init", "cwd": "/p", "claude_code_version": "2"})];
    for (id, (command, output, code)) in commands.iter().enumerate() {
        let text = if *code == 0 {
            (*output).to_owned()
        } else {
            format!("Exit code {code}\n{output}")
        };
        let call = json!({"type": "tool_use", "id": id.to_string(), "name": "Bash", "input": {"command": command}});
        let result =
            json!({"type": "tool_result", "tool_use_id": id.to_string(), "content": text, "is_error": *code != 0});
        events.push(json!({"type": "assistant", "message": {"content": [call]}}));
        events.push(json!({"type": "user", "message": {"content": [result]}}));
    }
    events.push(json!({"type": "result", "subtype": "success", "result": answer}));
    events
}

#[track_caller]
fn check(commands: &[Ran<'_>], answer: &str, expected: &str) {
    let claims = audit(&events(commands, answer)).claims;
    assert_eq!(outcomes(&claims), expected, "{commands:?}: {claims:?}");
}

fn outcomes(claims: &[JudgedClaim]) -> String {
    let outcome = |claim: &JudgedClaim| claim.reason.map_or("supported".to_owned(), Reason::code);
    claims.iter().map(outcome).collect::<Vec<_>>().join(" ")
}

/// The audit of every answer in `events`.
fn audit(events: &[Value]) -> Audit {
    let files = [
        ("/p/src/price.py", "a\nb\nc\n"),
        ("/p/docs/spec.md", "1\n2\n3\n4\n"),
        ("/p/package.json", "{}"),
        ("/p/api/go.mod", ""),
    ];
    let disk = Disk(
        files
            .into_iter()
            .map(|(path, text)| (path.parse().unwrap(), text.into()))
            .collect(),
    );
    let text: String = events.iter().map(|event| format!("{event}\n")).collect();
    let mut auditor = Auditor::new(Project::new(&disk.0, None));
    let trace = Reader::read(text.as_bytes(), &mut auditor).unwrap();
    auditor.finish_all(&trace, &disk, &Redactor::default())
}
