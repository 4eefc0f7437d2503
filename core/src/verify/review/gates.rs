//! The reviewer is checked too: its trace must show that it ended well, wrote nothing, quoted truly and read the change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::reading::{ExemptFile, ReadChange, UnreadLines};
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

pub struct Gates<'a> {
    pub setting: &'a ReviewContext,
    pub bindings: &'a ReviewBindings,
    pub contract: &'a Contract,
    /// Redaction may have changed the review, so its own digest is not held against it.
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
    #[cfg_attr(feature = "schema", schemars(rename = "ReviewProblem"))]
    pub enum ReviewProblem { ReviewerFailed, ReviewInvalid, ReviewerWrote, CitationInvalid, ChangeUnread }
}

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

    pub fn quotes_in(&self, trace: &str) -> Vec<CitedQuote> {
        let answer = Reader::read(trace.as_bytes(), &mut ()).and_then(|trace| ReviewerAnswer::of(&trace));
        let quote = |it: Citation| {
            Some(CitedQuote {
                path: self.in_commit(&it.path)?,
                line: it.start_line.try_into().ok(),
                text: it.quote,
            })
        };
        answer
            .into_iter()
            .flat_map(|answer| answer.citations)
            .filter_map(quote)
            .collect()
    }

    /// The texts, each where the reviewer had it.
    fn files(&self, material: &ReviewTexts) -> BTreeMap<AbsPath, Vec<u8>> {
        let texts = material
            .files
            .iter()
            .map(|(path, text)| (self.checkout.join(path), text));
        let texts = texts.chain([(self.diff_path.clone(), &material.diff)]);
        texts.map(|(path, text)| (path, text.clone().into_bytes())).collect()
    }

    fn in_commit(&self, written: &str) -> Option<String> {
        self.checkout.join(written).below(&self.checkout).map(str::to_owned)
    }
}

impl Gates<'_> {
    pub fn examine(&self, material: &ReviewTexts) -> ExaminedReview {
        let mut examined = ExaminedReview::default();
        examined.judgement.accepted = true;
        if let Err(problem) = self.apply(material, &mut examined) {
            examined.judgement.reject(ReviewProblem::ReviewerFailed, problem);
        }
        examined
    }

    fn apply(&self, material: &ReviewTexts, examined: &mut ExaminedReview) -> Result<(), Invalid> {
        let (
            ReviewContext {
                checkout, diff_path, ..
            },
            files,
        ) = (self.setting, self.setting.files(material));
        let mut coverage = Coverage::new(Project::new(&files, Some(checkout)).trusting(vec![diff_path.to_string()]));
        let trace = Reader::read(material.trace.as_bytes(), &mut coverage).map_err(|it| it.within("its output"))?;
        coverage.finish(&trace);
        examined.session_id.clone_from(&trace.session_id);

        let judgement = &mut examined.judgement;
        let writes: Vec<_> = trace.calls.iter().filter_map(as_a_write).collect();
        if !writes.is_empty() {
            judgement.reject(
                ReviewProblem::ReviewerWrote,
                format!("it tried more than reading: {}", some_of(&writes)),
            );
        }
        let patches = parse_diff(&material.diff)?;
        let reading = ReadChange::new(&trace, &coverage, &patches, self.setting);
        (judgement.unread, judgement.exempt) = reading.gaps();
        ended_well(&trace)?;

        let (review, verdict, citations) = match ReviewerAnswer::of(&trace).and_then(|answer| self.admit(answer)) {
            Ok(parts) => parts,
            Err(problem) => {
                judgement.reject(ReviewProblem::ReviewInvalid, problem.within("its answer"));
                return Ok(());
            }
        };
        for problem in citations
            .iter()
            .filter_map(|citation| self.check(citation, &reading).err())
        {
            judgement.reject(ReviewProblem::CitationInvalid, problem);
        }
        if verdict == ReviewVerdict::NoDefectFound && !judgement.unread.is_empty() {
            judgement.reject(ReviewProblem::ChangeUnread, why_unread(&trace));
        }
        let cited: Vec<_> = citations
            .iter()
            .filter_map(|it| self.setting.in_commit(&it.path))
            .collect();
        let is_consulted = |path: &&String| cited.contains(path) || !reading.in_file(path).is_empty();
        examined.consulted = material.files.keys().filter(is_consulted).cloned().collect();
        examined.review = Some(review);
        Ok(())
    }

    fn admit(
        &self,
        ReviewerAnswer { review, citations }: ReviewerAnswer,
    ) -> Result<(Value, ReviewVerdict, Vec<Citation>), Invalid> {
        let review = if self.is_redacted || review.get(SEAL.0).is_none() {
            SEAL.applied(review)
        } else {
            review
        };
        let Review { verdict, .. } = Review::accept(&review, self.bindings, self.contract)?.into_review();
        Ok((review, verdict, citations))
    }

    fn check(&self, citation: &Citation, reading: &ReadChange<'_>) -> Result<(), Invalid> {
        let place = format!("{}:{}", citation.path, citation.start_line);
        let path = self.setting.in_commit(&citation.path).unwrap_or_default();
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

/// A lost line could have held a write.
fn ended_well(trace: &Trace) -> Result<(), Invalid> {
    if let Some(damage) = trace.damage.iter().find(|damage| damage.lost_something()) {
        return Err(invalid!("its trace is damaged: {damage}"));
    }
    require!(trace.unpaired.is_empty(), "its trace has a result that answers no call");
    let last_words = trace.answer.as_ref().and_then(|answer| answer.text.lines().next());
    let last_words = last_words.map(|line| format!("; it said: {line}")).unwrap_or_default();
    require!(
        trace.completed == Some(true),
        "its trace does not show that it ended well{last_words}"
    );
    Ok(())
}

fn why_unread(trace: &Trace) -> String {
    let remedy = trace
        .format
        .better_source()
        .map(|file| format!("; this format proves no read, so print {file}"));
    format!(
        "it found no defect in lines that never reached it{}",
        remedy.unwrap_or_default()
    )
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
