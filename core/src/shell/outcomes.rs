//! How each step of a script ended, by the command's exit status and by the lines that it prints about statuses.

use super::script::Script;
use super::status::StepStatus;
use super::status_echo::{EchoedCodes, EchoedMarker, MAX_LINE_BYTES, StatusEcho};
use super::step::StatusSource;
use crate::base::blocks::has;

/// The codes of a program that could not start, ran out of time or met a signal. They say nothing of its work.
const INCONCLUSIVE_CODES: &[u8] = &[124, 126, 127, 130, 137, 141, 143];

/// What a command's output has of the lines that tell of its statuses.
#[derive(Clone, Debug, Default)]
pub struct StatusLines {
    lines: Vec<String>,
    /// The markers that stand anywhere in the output, even in the middle of a line.
    mentioned_markers: Vec<String>,
    has_output: bool,
    has_gap: bool,
}

/// A status, and whether it is seen to be 0.
struct SeenStatus<'a> {
    status: &'a StepStatus,
    is_success: bool,
}

impl StatusLines {
    /// Takes the next piece of the output of `script`. It is not whole if a part was cut, or went somewhere else.
    pub fn read(&mut self, script: &Script, output: &str, is_whole: bool) {
        self.has_output = true;
        self.has_gap |= !is_whole;
        if script.echoes.is_empty() {
            return;
        }

        for line in output
            .lines()
            .map(str::trim)
            .filter(|line| line.len() <= MAX_LINE_BYTES)
        {
            let tells_of_a_status = script.echoes.iter().any(|echo| match echo {
                StatusEcho::Codes(codes) => codes.codes_in(line).is_some(),
                StatusEcho::Marker(marker) => marker.text == line,
            });
            if tells_of_a_status {
                self.lines.push(line.to_owned());
            }
        }
        for echo in &script.echoes {
            if let StatusEcho::Marker(marker) = echo
                && !self.mentioned_markers.contains(&marker.text)
                && has(output, &marker.text)
            {
                self.mentioned_markers.push(marker.text.clone());
            }
        }
    }

    fn surely_lacks(&self, marker: &EchoedMarker) -> bool {
        self.has_output && !self.has_gap && !self.mentioned_markers.contains(&marker.text)
    }
}

impl Script {
    /// Whether each step succeeded, given whether the whole command did and what it printed. `None` is not known.
    pub fn outcomes(&self, succeeded: Option<bool>, lines: &StatusLines) -> Vec<Option<bool>> {
        let mut seen = Vec::new();
        if let Some(is_success) = succeeded {
            seen.push(SeenStatus {
                status: &self.status,
                is_success,
            });
        }
        for echo in &self.echoes {
            match echo {
                StatusEcho::Codes(codes) => seen.extend(self.seen_in_codes(codes, lines)),
                StatusEcho::Marker(marker) => seen.extend(self.seen_in_marker(marker, lines, succeeded)),
            }
        }

        let mut outcomes = vec![None; self.steps.len()];
        for success in seen.iter().filter(|seen| seen.is_success) {
            set_all(&mut outcomes, &success.status.proven, Some(true));
        }
        let successes = outcomes.clone();
        for SeenStatus { status, .. } in seen.iter().filter(|seen| !seen.is_success) {
            let mut open = status.suspects.clone();
            open.retain(|index| successes.get(*index) == Some(&None));
            open.dedup();
            match open.as_slice() {
                // The signs disagree, so some program printed a line that looks like the script's.
                [] => set_all(&mut outcomes, &status.suspects, None),
                // A failure is put down to a step only if no other could have caused it.
                [only] if status.proven.contains(only) => set_all(&mut outcomes, &open, Some(false)),
                _ => {}
            }
        }
        outcomes
    }

    fn seen_in_codes<'a>(&self, echo: &'a EchoedCodes, lines: &StatusLines) -> Vec<SeenStatus<'a>> {
        let Some(codes) = self.printed_codes(echo, lines) else {
            return Vec::new();
        };
        let statuses = echo.statuses.iter().zip(codes);
        statuses
            .filter(|(_, code)| !INCONCLUSIVE_CODES.contains(code))
            .map(|(status, code)| SeenStatus {
                status,
                is_success: code == 0,
            })
            .collect()
    }

    /// The codes that `echo` printed, if its line can be told from others of the same form.
    fn printed_codes(&self, echo: &EchoedCodes, lines: &StatusLines) -> Option<Vec<u8>> {
        let mut alike = Vec::new();
        for other in &self.echoes {
            if let StatusEcho::Codes(other) = other
                && other.texts == echo.texts
            {
                alike.push(other);
            }
        }
        let printed: Vec<_> = lines.lines.iter().filter_map(|line| echo.codes_in(line)).collect();
        if printed.len() < alike.len() {
            return None;
        }

        let are_all_printed_once = alike.iter().all(|other| other.is_printed_once);
        if printed.len() == alike.len() && are_all_printed_once {
            let position = alike.iter().position(|other| std::ptr::eq(*other, echo))?;
            return printed.into_iter().nth(position);
        }
        // Any of the lines could be another's, and an `echo` in a branch may have printed none.
        let first = printed.first()?;
        let is_among_them = echo.is_printed_once || alike.len() == 1;
        (is_among_them && printed.iter().all(|codes| codes == first)).then(|| first.clone())
    }

    fn seen_in_marker<'a>(
        &self,
        marker: &'a EchoedMarker,
        lines: &StatusLines,
        succeeded: Option<bool>,
    ) -> Option<SeenStatus<'a>> {
        let status = &marker.status;
        if lines.lines.contains(&marker.text) {
            return Some(SeenStatus {
                status,
                is_success: marker.marks_success,
            });
        }

        // A command that failed may have been killed before it got that far. Only its exit code tells.
        let sets_the_exit_code = |index: &usize| {
            let step = self.steps.get(*index);
            step.is_some_and(|step| step.status_source == StatusSource::Exit)
        };
        let has_got_that_far = succeeded? || (marker.marks_success && status.suspects.iter().all(sets_the_exit_code));
        let is_absent = has_got_that_far && marker.absence_counts && lines.surely_lacks(marker);
        is_absent.then_some(SeenStatus {
            status,
            is_success: !marker.marks_success,
        })
    }
}

fn set_all(outcomes: &mut [Option<bool>], indexes: &[usize], value: Option<bool>) {
    for index in indexes {
        if let Some(outcome) = outcomes.get_mut(*index) {
            *outcome = value;
        }
    }
}
