//! The reviewer is checked too: its trace must show that it ended well, wrote nothing, quoted truly and read the change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::reading::{ChangeReading, ExemptFile, UnreadLines};
use crate::base::error::Invalid;
use crate::base::json::Value;
use crate::base::path::AbsPath;
use crate::base::terminal::some_of;
use crate::protocol::contract::Contract;
use crate::protocol::review::{Citation, Review, ReviewBindings, ReviewVerdict, ReviewerAnswer, SEAL};
use crate::trace::{Call, CallAction, Coverage, Project, Reader, Trace, TrustedCommands, WriteRules};
use crate::verify::change::parse_diff;
use crate::{invalid, require};

/// Where a review took place, and what the base exempts from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewContext {
    pub checkout: AbsPath,
    pub diff_path: AbsPath,
    /// The changed files that the base marks `linguist-generated`.
    pub generated: Vec<String>,
}

/// The texts that the gates go by.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct ReviewTexts {
    pub diff: String,
    pub trace: String,
    /// The changed and the cited files, as the commit has them.
    pub files: BTreeMap<String, String>,
}

/// The gates that a reviewer's trace must pass, for one run.
pub struct Gates<'a> {
    pub context: &'a ReviewContext,
    pub bindings: &'a ReviewBindings,
    pub contract: &'a Contract,
    /// Whether redaction may have changed the review. Then its own digest is not held against it.
    pub is_redacted: bool,
}

/// What the gates made of one review.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GateResult {
    pub accepted: bool,
    pub problems: Vec<ReviewProblem>,
    pub unread: Vec<UnreadLines>,
    pub exempt: Vec<ExemptFile>,
    /// Each problem in words.
    pub reasons: Vec<String>,
}

crate::words! {
    /// The kinds of reason for which a review is rejected.
    #[cfg_attr(feature = "schema", schemars(rename = "ReviewProblem"))]
    pub enum ReviewProblem { ReviewerFailed, ReviewInvalid, ReviewerWrote, CitationInvalid, ChangeUnread }
}

/// What the gates made of a review, and what they found in its trace.
#[derive(Default)]
pub struct ExaminedReview {
    pub judgement: GateResult,
    /// The sealed Review Result, if the answer holds a valid one.
    pub review: Option<Value>,
    pub session_id: Option<String>,
    /// The files that the judgement rests on: those that were read or cited.
    pub consulted: Vec<String>,
}

/// What an answer cites of the commit.
pub struct CitedQuote {
    pub path: String,
    pub line: Option<u32>,
    pub text: String,
}

impl GateResult {
    /// Whether both have the same problems and gaps. The wording of their reasons may differ between versions.
    pub fn finds_the_same_as(&self, other: &Self) -> bool {
        self.problems == other.problems && self.unread == other.unread && self.exempt == other.exempt
    }

    /// Rejects the review for one more reason.
    pub fn reject(&mut self, problem: ReviewProblem, reason: impl ToString) {
        self.accepted = false;
        self.reasons.push(reason.to_string());
        if let Err(place) = self.problems.binary_search(&problem) {
            self.problems.insert(place, problem);
        }
    }
}

impl ReviewContext {
    /// The paths in the commit that a trace's answer cites, whose texts the gates will need.
    pub fn cited_in(&self, trace: &str) -> Vec<String> {
        self.quotes_in(trace).into_iter().map(|quote| quote.path).collect()
    }

    /// What a trace's answer cites of the commit.
    pub fn quotes_in(&self, trace: &str) -> Vec<CitedQuote> {
        let answer = Reader::read(trace.as_bytes(), &mut ()).and_then(|trace| ReviewerAnswer::from_trace(&trace));
        let Ok(answer) = answer else {
            return Vec::new();
        };

        let mut quotes = Vec::new();
        for citation in answer.citations {
            if let Some(path) = self.in_commit(&citation.path) {
                quotes.push(CitedQuote {
                    path,
                    line: citation.start_line.try_into().ok(),
                    text: citation.quote,
                });
            }
        }
        quotes
    }

    /// The texts, each at the path where the reviewer had it.
    fn files(&self, texts: &ReviewTexts) -> BTreeMap<AbsPath, Vec<u8>> {
        let mut files = BTreeMap::new();
        for (path, text) in &texts.files {
            files.insert(self.checkout.join(path), text.clone().into_bytes());
        }
        files.insert(self.diff_path.clone(), texts.diff.clone().into_bytes());
        files
    }

    /// A path that the reviewer wrote, from the top of the commit. It is `None` outside the checkout.
    fn in_commit(&self, written: &str) -> Option<String> {
        self.checkout.join(written).below(&self.checkout).map(str::to_owned)
    }
}

/// A reviewer's answer that holds a valid Review Result for the run.
struct ValidAnswer {
    /// The Review Result, sealed.
    review: Value,
    verdict: ReviewVerdict,
    citations: Vec<Citation>,
}

impl Gates<'_> {
    /// Passes a review through all the gates.
    pub fn examine(&self, texts: &ReviewTexts) -> ExaminedReview {
        let mut examined = ExaminedReview::default();
        examined.judgement.accepted = true;
        if let Err(problem) = self.apply(texts, &mut examined) {
            examined.judgement.reject(ReviewProblem::ReviewerFailed, problem);
        }
        examined
    }

    /// An error means that the trace itself is unusable.
    fn apply(&self, texts: &ReviewTexts, examined: &mut ExaminedReview) -> Result<(), Invalid> {
        let files = self.context.files(texts);
        let project = Project::new(&files, Some(&self.context.checkout));
        let mut coverage = Coverage::new(project.trusting(vec![self.context.diff_path.to_string()]));
        let trace = Reader::read(texts.trace.as_bytes(), &mut coverage);
        let trace = trace.map_err(|problem| problem.within("its output"))?;
        coverage.finish(&trace);
        examined.session_id.clone_from(&trace.session_id);

        let judgement = &mut examined.judgement;
        let writes: Vec<String> = trace.calls.iter().filter_map(as_a_write).collect();
        if !writes.is_empty() {
            let reason = format!("it tried more than reading: {}", some_of(&writes));
            judgement.reject(ReviewProblem::ReviewerWrote, reason);
        }

        let patches = parse_diff(&texts.diff)?;
        let reading = ChangeReading::new(&trace, &coverage, &patches, self.context);
        let gaps = reading.gaps();
        judgement.unread = gaps.unread;
        judgement.exempt = gaps.exempt;
        expect_ended_well(&trace)?;

        let answer = match self.valid_answer(&trace) {
            Ok(answer) => answer,
            Err(problem) => {
                judgement.reject(ReviewProblem::ReviewInvalid, problem.within("its answer"));
                return Ok(());
            }
        };
        for citation in &answer.citations {
            if let Err(problem) = self.check_citation(citation, &reading) {
                judgement.reject(ReviewProblem::CitationInvalid, problem);
            }
        }
        if answer.verdict == ReviewVerdict::NoDefectFound && !judgement.unread.is_empty() {
            judgement.reject(ReviewProblem::ChangeUnread, why_unread(&trace));
        }

        let citations = answer.citations.iter();
        let cited: Vec<String> = citations
            .filter_map(|citation| self.context.in_commit(&citation.path))
            .collect();
        let is_consulted = |path: &&String| cited.contains(path) || !reading.read_in_file(path).is_empty();
        examined.consulted = texts.files.keys().filter(is_consulted).cloned().collect();
        examined.review = Some(answer.review);
        Ok(())
    }

    fn valid_answer(&self, trace: &Trace) -> Result<ValidAnswer, Invalid> {
        let ReviewerAnswer { mut review, citations } = ReviewerAnswer::from_trace(trace)?;
        if self.is_redacted || review.get(SEAL.0).is_none() {
            review = SEAL.applied(review);
        }
        let accepted = Review::accept(&review, self.bindings, self.contract)?;
        Ok(ValidAnswer {
            verdict: accepted.into_review().verdict,
            review,
            citations,
        })
    }

    /// Refuses a quote that is not where the citation says, or that the reviewer never read.
    fn check_citation(&self, citation: &Citation, reading: &ChangeReading<'_>) -> Result<(), Invalid> {
        let place = format!("{}:{}", citation.path, citation.start_line);
        let path = self.context.in_commit(&citation.path).unwrap_or_default();
        let file = reading
            .text(&path)
            .ok_or_else(|| invalid!("it cites {place}, which is no file of the commit"))?;
        let (from, to) = citation
            .lines_in(&file)
            .ok_or_else(|| invalid!("its quote is not at {place}"))?;
        require!(
            reading.has_reached(&path, from, to),
            "it cites {place}, but those lines never reached it"
        );
        Ok(())
    }
}

/// Refuses a trace that did not end well, or that is damaged: a lost line could have held a write.
fn expect_ended_well(trace: &Trace) -> Result<(), Invalid> {
    if let Some(damage) = trace.damage.iter().find(|damage| damage.lost_something()) {
        return Err(invalid!("its trace is damaged: {damage}"));
    }
    require!(trace.unpaired.is_empty(), "its trace has a result that answers no call");
    if trace.completed == Some(true) {
        return Ok(());
    }

    let mut reason = "its trace does not show that it ended well".to_owned();
    if let Some(line) = trace.answer.as_ref().and_then(|answer| answer.text.lines().next()) {
        reason += &format!("; it said: {line}");
    }
    Err(Invalid::new(reason))
}

fn why_unread(trace: &Trace) -> String {
    let mut reason = "it found no defect in lines that never reached it".to_owned();
    if let Some(file) = trace.format.better_source() {
        reason += &format!("; this format proves no read, so print {file}");
    }
    reason
}

/// The call in a few words, if it wrote something or may have been meant to.
fn as_a_write(call: &Call) -> Option<String> {
    const RULES: WriteRules<'_> = WriteRules {
        commands: TrustedCommands::Reads,
        trusts_followed_subagents: true,
        read_only_tools: &[],
    };
    if !RULES.is_write(call) {
        return None;
    }
    if let CallAction::Shell { command } = &call.action {
        return Some(format!("`{command}`"));
    }
    let words = format!("{} {}", call.tool, call.path().unwrap_or_default());
    Some(words.trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use ReviewProblem::*;
    use Step::*;

    use super::*;
    use crate::base::json::json;
    use crate::protocol::samples;
    use crate::verify::change::{FileChange, unified_diff};

    const AFTER: &str = "fn add() {\n    a + b\n}\n";

    /// What a reviewer does.
    #[derive(Clone, Copy, Debug)]
    enum Step {
        /// It runs a command, which prints this.
        Runs(&'static str, &'static str),
        ReadsTheDiff,
        FindsNothing,
        FindsADefect,
        /// It finds nothing, and quotes this at that line of the changed file.
        Cites(u32, &'static str),
        Says(&'static str),
    }

    fn diff() -> String {
        unified_diff(&[FileChange::of_texts("add.rs", "fn add() {\n    a - b\n}\n", AFTER)]).unwrap()
    }

    /// The trace of those steps, as Claude Code prints it.
    fn trace(steps: &[Step]) -> String {
        let inputs = samples::inputs(json!({}));
        let says =
            |text: &str| vec![json!({"type": "result", "subtype": "success", "is_error": false, "result": text})];
        let answers = |changes: Value, citations: Value| {
            says(&json!({"review": samples::review_json(&inputs, changes), "citations": citations}).to_string())
        };

        let mut events =
            vec![json!({"type": "system", "subtype": "init", "cwd": "/tree", "claude_code_version": "2.1.0"})];
        for (number, step) in steps.iter().enumerate() {
            let runs = |command: &str, output: &str| {
                let id = format!("call-{number}");
                let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
                let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
                vec![
                    json!({"type": "assistant", "message": {"id": id, "content": [call]}}),
                    json!({"type": "user", "message": {"content": [result]}}),
                ]
            };
            events.extend(match *step {
                Runs(command, output) => runs(command, output),
                ReadsTheDiff => runs("cat /inputs/change.diff", &diff()),
                FindsNothing => answers(json!({}), json!([])),
                FindsADefect => answers(
                    json!({"/verdict": "fail", "/findings": [samples::finding("functional")]}),
                    json!([]),
                ),
                Cites(line, quote) => answers(
                    json!({}),
                    json!([{"path": "add.rs", "startLine": line, "quote": quote}]),
                ),
                Says(text) => says(text),
            });
        }
        events.iter().map(|event| format!("{event}\n")).collect()
    }

    #[track_caller]
    fn check(steps: &[Step], expected: &[ReviewProblem]) {
        let inputs = samples::inputs(json!({}));
        let gates = Gates {
            context: &ReviewContext {
                checkout: "/tree".parse().unwrap(),
                diff_path: "/inputs/change.diff".parse().unwrap(),
                generated: Vec::new(),
            },
            bindings: &samples::bindings(&inputs),
            contract: &inputs.contract,
            is_redacted: false,
        };
        let texts = ReviewTexts {
            diff: diff(),
            trace: trace(steps),
            files: BTreeMap::from([("add.rs".to_owned(), AFTER.to_owned())]),
        };

        let judgement = gates.examine(&texts).judgement;
        assert_eq!(judgement.problems, expected, "{:?}", judgement.reasons);
        assert_eq!(judgement.accepted, expected.is_empty());
    }

    #[test]
    fn finding_nothing_needs_every_changed_line_to_be_read() {
        check(&[ReadsTheDiff, FindsNothing], &[]);
        check(&[FindsNothing], &[ChangeUnread]);
        check(
            &[Runs("cat /inputs/change.diff", "other text"), FindsNothing],
            &[ChangeUnread],
        );
        // The file does not show the line that was removed.
        check(&[Runs("cat /tree/add.rs", AFTER), FindsNothing], &[ChangeUnread]);
        check(&[FindsADefect], &[]);
    }

    #[test]
    fn a_reviewer_may_only_read() {
        check(&[ReadsTheDiff, Runs("grep -r add /tree", ""), FindsNothing], &[]);
        check(
            &[ReadsTheDiff, Runs("touch /tree/a", ""), FindsNothing],
            &[ReviewerWrote],
        );
    }

    #[test]
    fn a_quote_must_be_at_its_line_and_have_been_read() {
        check(&[ReadsTheDiff, Cites(2, "a + b")], &[]);
        check(&[ReadsTheDiff, Cites(1, "a + b")], &[CitationInvalid]);
        check(&[ReadsTheDiff, Cites(2, "a - b")], &[CitationInvalid]);
        check(&[Cites(2, "a + b")], &[CitationInvalid, ChangeUnread]);
    }

    #[test]
    fn a_trace_must_end_in_a_review() {
        check(&[ReadsTheDiff], &[ReviewerFailed]);
        check(&[ReadsTheDiff, Says("Looks good to me.")], &[ReviewInvalid]);
    }
}
