//! A review of documents, and its rechecks.

use serde::Deserialize;

use super::answer::HandoffAnswer;
use super::problem::{HandoffProblem, HandoffProblemCode};
use super::report::{HandoffKind, HandoffReport, HandoffStatus, SEAL};
use super::round::{HandoffFinding, HandoffRound};
use super::session::{HandoffBrief, HandoffSession, SessionVerdict};
use super::task::FrozenTask;
use crate::base::error::Invalid;
use crate::base::field::AtLeast;
use crate::base::json::{self, Value, json};
use crate::base::path::AbsPath;
use crate::scope::inventory::changed_paths;
use crate::scope::reads::ReadEvidence;
use crate::scope::review::{ReviewCheck, SourceRoles, report_text};
use crate::scope::{ReadScope, TracedRun, refuse_damage};
use crate::trace::{ProjectFiles, Reader};
use crate::{invalid, require};

const DEFAULT_ROUNDS: u64 = 2;

/// One round of a review, from before its session starts.
pub struct HandoffReview<'a> {
    frozen: &'a FrozenTask,
    round: HandoffRound,
}

/// What came of a round.
pub struct RoundOutcome {
    pub report: HandoffReport,
    /// What `trace check-reads` said.
    pub checks: Option<Value>,
}

/// What a recheck needs of the report of the round before.
#[derive(Deserialize)]
struct PreviousReport {
    project: AbsPath,
    status: HandoffStatus,
    review: Option<HandoffRound>,
}

/// What the checks made of a round's session, and its answer if that passed them.
struct CheckedRound {
    verdict: SessionVerdict,
    answer: Option<HandoffAnswer>,
}

impl<'a> HandoffReview<'a> {
    /// The first round. With the sealed report of the `previous` round, it is a recheck.
    pub fn new(frozen: &'a FrozenTask, previous: Option<&Value>) -> Result<Self, Invalid> {
        let task = &frozen.task;
        require!(
            !task.targets.is_empty(),
            "the task has no targets, so there is nothing to review"
        );

        let mut round = HandoffRound {
            number: 1,
            limit: task.rounds.map_or(DEFAULT_ROUNDS, AtLeast::get),
            targets: task.targets.clone(),
            verdict: None,
            findings: Vec::new(),
            resolved: Vec::new(),
            unread: Vec::new(),
            session_ids: Vec::new(),
        };
        if let Some(report) = previous {
            let previous =
                previous_round(report, &frozen.root).map_err(|problem| problem.within("the previous report"))?;
            round.number = previous.number + 1;
            round.limit = previous.limit;
            round.findings = previous.findings;
            round.session_ids = previous.session_ids;
        }

        // Without its source a finding could not be given again, and so would be closed unread.
        for HandoffFinding { id, source, .. } in round.findings.iter().filter(|finding| round.covers(finding)) {
            let source = &source.path;
            require!(
                task.has_document(source),
                "the earlier finding {id} rests on {source}, which the task no longer has",
                hint = "list it among the sources"
            );
        }
        Ok(Self { frozen, round })
    }

    /// The name of the folder for this round's attempt.
    pub fn attempt_folder(&self) -> String {
        format!("round-{}", self.round.number)
    }

    /// The name of the folder for the brief of a session that the user starts by hand.
    pub fn by_hand_folder(&self) -> String {
        format!("{}-by-hand", self.attempt_folder())
    }

    /// The report of a round that has no agent yet.
    pub fn awaiting_agent(&self) -> HandoffReport {
        self.report(HandoffStatus::AwaitingAgent)
    }

    /// The report of a round that is one too many, and must not start.
    pub fn refusal(&self) -> Option<HandoffReport> {
        if self.round.number <= self.round.limit {
            return None;
        }
        let detail = format!("the agreed rounds are over: {}", self.round.limit);
        let mut report = self.report(HandoffStatus::NeedsHumanReview);
        report
            .problems
            .push(HandoffProblem::new(HandoffProblemCode::RoundsExhausted, detail));
        Some(report)
    }

    /// The scope and the prompt of this round, for an agent with or without a tool for structured output.
    pub fn brief(&self, has_structured_output: bool) -> Result<HandoffBrief, Invalid> {
        let task = &self.frozen.task;
        let (carrier, how_to_answer) = if has_structured_output {
            (
                "structured_output",
                "Hand in your answer as structured output, with this schema:",
            )
        } else {
            (
                "text",
                "Give your answer as the one `json` block of your last message, with this schema:",
            )
        };

        let documents = task.documents();
        let role_names: Vec<_> = task.roles.keys().collect();
        let review_keys =
            json!({"sourceRoles": task.roles, "requiredSourceRoles": role_names, "reviewCarrier": carrier});
        let scope = json::with(self.frozen.read_scope(&documents)?, review_keys);
        let schema = SourceRoles::parse(&scope)?.report_schema();

        let sources = documents
            .into_iter()
            .filter(|document| !task.targets.contains(document));
        let request = format!(
            include_str!("review.md"),
            targets = self.frozen.list_for_prompt(&task.targets),
            sources = self.frozen.list_for_prompt(sources),
            roles = json!(task.roles),
            earlier = self.earlier_findings_for_prompt(),
            carrier = how_to_answer,
            schema = schema,
        );

        Ok(HandoffBrief {
            scope,
            prompt: self.frozen.ground_rules() + &request,
            answer_schema: has_structured_output.then_some(schema),
        })
    }

    /// Judges the session that was given `brief`, and ends the round.
    pub fn judge(mut self, brief: &HandoffBrief, session: &HandoffSession, files: &dyn ProjectFiles) -> RoundOutcome {
        let CheckedRound { verdict, answer } = match self.check_trace(brief, session, files) {
            Ok(checked) => checked,
            Err(reason) => CheckedRound {
                verdict: session.unusable(&reason),
                answer: None,
            },
        };
        let problems = [session.input_problems(), verdict.problems].concat();
        if problems.is_empty()
            && let Some(answer) = answer
        {
            answer.record_in(&mut self.round);
        }
        self.round.session_ids.extend(verdict.session_id.clone());

        let status = if problems.is_empty() {
            HandoffStatus::Passed
        } else if self.round.number < self.round.limit {
            HandoffStatus::Failed
        } else {
            HandoffStatus::NeedsHumanReview
        };
        let mut report = self.report(status);
        report.problems = problems;
        report.session_id = verdict.session_id;
        RoundOutcome {
            report,
            checks: verdict.checks,
        }
    }

    fn report(&self, status: HandoffStatus) -> HandoffReport {
        let kind = if self.round.number == 1 {
            HandoffKind::Review
        } else {
            HandoffKind::Recheck
        };
        let mut report = HandoffReport::new(kind, &self.frozen.root, status);
        report.review = Some(self.round.clone());
        report
    }

    fn earlier_findings_for_prompt(&self) -> String {
        let findings = &self.round.findings;
        if findings.is_empty() {
            return String::new();
        }
        let (due, others): (Vec<_>, Vec<_>) = findings.iter().partition(|finding| self.round.covers(finding));
        let other_ids: Value = others.iter().map(|finding| finding.id.as_str()).collect();
        format!(
            "An earlier review had the findings below. Give each again under its id: in `findings` if it still holds, \
             and otherwise in `checkedFacts`. Quote the documents as they are now. These other ids are taken: \
             {other_ids}.\n\n{}\n",
            json::pretty(&due)
        )
    }

    fn check_trace(
        &self,
        brief: &HandoffBrief,
        session: &HandoffSession,
        files: &dyn ProjectFiles,
    ) -> Result<CheckedRound, Invalid> {
        let scope: ReadScope = json::decode(&brief.scope)?;
        let mut coverage = scope.coverage(files, &self.frozen.root);
        let trace = Reader::read(session.trace.as_bytes(), &mut coverage)?;
        refuse_damage(&trace)?;
        let run = TracedRun::new(&scope, &trace, &mut coverage);
        let review = ReviewCheck::from_answer(&run, &brief.scope);
        let reads = ReadEvidence::new(&run)?;

        let changed = changed_paths(&self.frozen.inventory, &session.inventory);
        let mut problems = session.problems(&trace, &self.round.session_ids, &changed);
        for &failure in &reads.failures {
            problems.push(HandoffProblem::with_paths(
                failure,
                &reads.required_read_coverage,
                &reads.forbidden_reads,
            ));
        }
        problems.extend(review.issues.iter().map(HandoffProblem::from_issue));

        let answer = match report_text(&trace, &brief.scope) {
            Some(text) if review.passed => Some(HandoffAnswer::parse(text, run.project())?),
            _ => None,
        };
        if let Some(answer) = &answer {
            problems.extend(answer.problems(&self.round, &scope));
        }

        let verdict = SessionVerdict {
            problems,
            session_id: trace.session_id.clone(),
            checks: Some(json::to_value(&reads.with_review(review))),
        };
        Ok(CheckedRound { verdict, answer })
    }
}

/// The round in a sealed report, if that is of a review of this project that ran.
fn previous_round(report: &Value, root: &AbsPath) -> Result<HandoffRound, Invalid> {
    SEAL.check(report)?;
    let PreviousReport {
        project,
        status,
        review,
    } = json::decode(report)?;
    require!(project == *root, "it is about the project {project}");
    match review {
        Some(round) if status != HandoffStatus::AwaitingAgent => Ok(round),
        _ => Err(invalid!("it is not that of a review that ran")),
    }
}
