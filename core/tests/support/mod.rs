//! Reading a few rows, and saying what their calls did.

use std::collections::BTreeMap;

use agentkit_core::base::json::Value;
use agentkit_core::trace::{CallAction, Observer, Reader, ResultText, Trace};

/// All that each call printed.
#[derive(Default)]
pub struct Outputs(BTreeMap<usize, String>);

impl Observer for Outputs {
    fn output(&mut self, _: &Trace, call: usize, output: &ResultText<'_>) {
        self.0.entry(call).or_default().push_str(output.printed);
    }
}

pub fn read(rows: &[Value]) -> (Trace, Outputs) {
    let text: String = rows.iter().map(|row| format!("{row}\n")).collect();
    let mut outputs = Outputs::default();
    let trace = Reader::read(text.as_bytes(), &mut outputs).unwrap();
    assert_eq!((&*trace.damage, &*trace.unpaired), (&[][..], &[][..]));
    (trace, outputs)
}

/// Each command and write, with how it ended and what it printed.
pub fn calls(rows: &[Value]) -> Vec<String> {
    let (trace, outputs) = read(rows);
    let mut lines = Vec::new();
    for (index, call) in trace.calls.iter().enumerate() {
        let subject = match &call.action {
            CallAction::Shell { command } => command.clone(),
            CallAction::Write { paths } => paths.join(" "),
            _ => continue,
        };
        let end = match call.exit_code {
            Some(code) => format!("exit {code}"),
            None if call.running => "running".to_owned(),
            None => format!("{:?}", call.status),
        };
        let printed = outputs.0.get(&index).map_or("", String::as_str);
        lines.push(format!("{subject}: {end}: {printed}"));
    }
    lines
}
