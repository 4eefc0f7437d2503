//! The lines that a script prints to show how its own steps ended: `echo "exit: $?"` and `&& echo OK`.

use super::status::{StatusParameters, StepStatus};
use super::step::ShellStep;

/// A line that tells of exit statuses.
#[derive(Clone, Debug, PartialEq)]
pub enum StatusEcho {
    Codes(EchoedCodes),
    Marker(EchoedMarker),
}

/// A line with exit codes in it.
#[derive(Clone, Debug, PartialEq)]
pub struct EchoedCodes {
    /// The fixed text before, between and after the codes.
    pub texts: Vec<String>,
    pub statuses: Vec<StepStatus>,
    /// Whether it is printed neither in a loop nor in a branch.
    pub is_printed_once: bool,
}

/// A fixed line that is printed after only a success, or after only a failure.
#[derive(Clone, Debug, PartialEq)]
pub struct EchoedMarker {
    pub text: String,
    pub status: StepStatus,
    pub marks_success: bool,
    /// Whether nothing else than the status can have kept it out of the output.
    pub absence_counts: bool,
}

impl EchoedCodes {
    /// Reads a line to be printed. `None` unless it has statuses, and nothing else that the shell expands.
    pub fn parse(line: &str, parameters: &StatusParameters, is_printed_once: bool) -> Option<Self> {
        let mut pieces = line.split('$');
        let mut texts = vec![pieces.next()?.to_owned()];
        let mut statuses = Vec::new();
        for piece in pieces {
            let (status, text) = parameters.split_parameter(piece)?;
            statuses.push(status.clone());
            texts.push(text.to_owned());
        }
        (!statuses.is_empty()).then_some(Self {
            texts,
            statuses,
            is_printed_once,
        })
    }

    /// Whether it is only a number, which any program could print.
    pub fn is_bare(&self) -> bool {
        self.texts.iter().all(String::is_empty)
    }

    /// The codes in `line`, if it has this form.
    pub fn codes_in(&self, line: &str) -> Option<Vec<u8>> {
        let (first, later) = self.texts.split_first()?;
        let mut rest = line.strip_prefix(first)?;
        let mut codes = Vec::new();
        for text in later {
            let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            codes.push(rest.strip_suffix(after)?.parse().ok()?);
            rest = after.strip_prefix(text)?;
        }
        rest.is_empty().then_some(codes)
    }
}

/// The one line that a step prints, if it is an `echo` or a `printf`. Parameters stay as they were written.
pub fn printed_line(step: &ShellStep) -> Option<String> {
    let text = match (step.program.as_str(), step.arguments.as_slice()) {
        ("echo", [option, words @ ..]) if option == "-e" => words.join(" "),
        ("echo", words) => words.join(" "),
        ("printf", [format, values @ ..]) => formatted(format, values)?,
        _ => return None,
    };
    let line = text.trim_start_matches("\\n").trim_end_matches("\\n").trim();
    let is_plain = line.len() <= MAX_LINE_BYTES && !line.contains(['\\', '\n', '`']) && !line.starts_with("-n ");
    is_plain.then(|| line.to_owned())
}

/// A longer line is not taken to tell of a status.
pub const MAX_LINE_BYTES: usize = 200;

/// What `printf` makes of a format that has only `%s` and `%d`.
fn formatted(format: &str, values: &[String]) -> Option<String> {
    let mut pieces = format.split('%');
    let mut text = pieces.next()?.to_owned();
    let mut values = values.iter();
    for piece in pieces {
        text.push_str(values.next()?);
        text.push_str(piece.strip_prefix(['s', 'd'])?);
    }
    values.next().is_none().then_some(text)
}
