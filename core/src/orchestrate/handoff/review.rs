//! A review of documents, and its rechecks.

use serde::{Deserialize, Serialize};

use super::answer::{HandoffAnswer, ids};
use super::report::SEAL;
use super::{
    Document, Examined, HandoffBrief, HandoffKind, HandoffProblem, HandoffProblemCode, HandoffReport, HandoffStatus,
    HandoffTask, SessionRecord, listed,
};
use crate::base::error::Invalid;
use crate::base::field::AtLeast;
use crate::base::json::{self, Value, json};
use crate::base::path::AbsPath;
use crate::scope::inventory::{Entries, changes};
use crate::scope::reads::ReadEvidence;
use crate::scope::review::{ReviewCheck, Roles, report_text};
use crate::scope::{ReadScope, TracedRun, refuse_damage};
use crate::trace::Reader;
use crate::{invalid, require};

const DEFAULT_ROUNDS: u64 = 2;

/// One round, from before its session starts.
pub struct HandoffReview<'a> {
    task: &'a HandoffTask,
    root: &'a AbsPath,
    before: &'a Entries,
    pub round: Round,
}

/// Where a review stands after a round.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "HandoffRound"))]
pub struct Round {
    /// From 1.
    pub number: u64,
    /// The most that there may be. A recheck cannot raise it.
    pub of: u64,
    /// The documents that this round judged. It says nothing of any other.
    pub targets: Vec<Document>,
    /// The reviewer's own words, if the round passed.
    pub verdict: Option<String>,
    /// All that are open, those of earlier rounds too. A round that fails adds and closes none.
    pub findings: Vec<HandoffFinding>,
    /// The ids of the earlier findings that this round found mended.
    pub resolved: Vec<String>,
    /// What the reviewer says that it could not judge.
    pub unread: Vec<String>,
    /// Those of all rounds so far.
    pub session_ids: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "HandoffFinding")
)]
pub struct HandoffFinding {
    pub id: String,
    pub target: HandoffCitation,
    pub source: HandoffCitation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conclusion: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(rename = "HandoffCitation")
)]
#[serde(rename_all = "camelCase")]
pub struct HandoffCitation {
    pub path: String,
    pub start_line: u64,
    pub quote: String,
}

#[derive(Deserialize)]
struct Previous {
    project: AbsPath,
    status: HandoffStatus,
    review: Option<Round>,
}

impl<'a> HandoffReview<'a> {
    /// With the sealed report of the `previous` round, it is a recheck.
    pub fn new(
        task: &'a HandoffTask,
        root: &'a AbsPath,
        before: &'a Entries,
        previous: Option<&Value>,
    ) -> Result<Self, Invalid> {
        require!(
            !task.targets.is_empty(),
            "the task has no targets, so there is nothing to review"
        );
        let mut round = Round {
            number: 1,
            of: task.rounds.map_or(DEFAULT_ROUNDS, AtLeast::get),
            targets: task.targets.clone(),
            verdict: None,
            findings: Vec::new(),
            resolved: Vec::new(),
            unread: Vec::new(),
            session_ids: Vec::new(),
        };
        if let Some(previous) = previous {
            let Round {
                number,
                of,
                findings,
                session_ids,
                ..
            } = Previous::round(previous, root).map_err(|why| why.within("the previous report"))?;
            round = Round {
                number: number + 1,
                of,
                findings,
                session_ids,
                ..round
            };
        }
        let review = Self {
            task,
            root,
            before,
            round,
        };
        review.expect_earlier_sources().map(|()| review)
    }

    /// Without its source a finding could not be given again, and so would be closed unread.
    fn expect_earlier_sources(&self) -> Result<(), Invalid> {
        for HandoffFinding { id, source, .. } in self.round.findings.iter().filter(|it| self.round.is_in_range(it)) {
            require!(
                self.task.has_document(&source.path),
                "the earlier finding {id} rests on {}, which the task no longer has; list it among the sources",
                source.path
            );
        }
        Ok(())
    }

    pub fn report(&self, status: HandoffStatus) -> HandoffReport {
        let kind = if self.round.number == 1 {
            HandoffKind::Review
        } else {
            HandoffKind::Recheck
        };
        HandoffReport {
            review: Some(self.round.clone()),
            ..HandoffReport::new(kind, self.root, status)
        }
    }

    /// The report of a round that is one too many, and must not start.
    pub fn refusal(&self) -> Option<HandoffReport> {
        let problem = HandoffProblem::new(
            HandoffProblemCode::RoundsExhausted,
            format!("the agreed rounds are over: {}", self.round.of),
        );
        (self.round.number > self.round.of).then(|| HandoffReport {
            problems: vec![problem],
            ..self.report(HandoffStatus::NeedsHumanReview)
        })
    }

    pub fn brief(&self, has_structured_output: bool) -> Result<HandoffBrief, Invalid> {
        let (task, documents) = (self.task, self.task.documents());
        let (carrier, how) = match has_structured_output {
            true => (
                "structured_output",
                "Hand in your answer as structured output, with this schema:",
            ),
            false => (
                "text",
                "Give your answer as the one `json` block of your last message, with this schema:",
            ),
        };
        let names: Vec<_> = task.roles.keys().collect();
        let of_review = json!({"sourceRoles": task.roles, "requiredSourceRoles": names, "reviewCarrier": carrier});
        let scope = json::with(task.scope(&documents, self.before)?, of_review);
        let schema = Roles::of(&scope)?.schema();
        let prompt = format!(
            include_str!("review.md"),
            targets = listed(self.root, &task.targets),
            sources = listed(self.root, documents.into_iter().filter(|it| !task.targets.contains(it))),
            roles = json::to_value(&task.roles),
            earlier = self.reminder(),
            carrier = how,
            schema = schema,
        );
        let answer_schema = has_structured_output.then_some(schema);
        Ok(HandoffBrief {
            scope,
            prompt: task.ground_rules(self.root) + &prompt,
            answer_schema,
        })
    }

    fn reminder(&self) -> String {
        if self.round.findings.is_empty() {
            return String::new();
        }
        let (due, others): (Vec<_>, Vec<_>) = self.round.findings.iter().partition(|it| self.round.is_in_range(it));
        format!(
            "An earlier review had the findings below. Give each again under its id: in `findings` if it still holds, and \
             otherwise in `checkedFacts`. Quote the documents as they are now. These other ids are taken: {}.\n\n{}\n",
            Value::from_iter(others.iter().map(|it| &*it.id)),
            json::pretty(&due)
        )
    }

    /// The round's report, and what the trace checks said. `seen` is what the caller found wrong besides.
    pub fn judge(
        mut self,
        brief: &HandoffBrief,
        session: &SessionRecord<'_>,
        seen: Vec<HandoffProblem>,
    ) -> (HandoffReport, Option<Value>) {
        let (
            Examined {
                problems,
                session_id,
                checks,
            },
            answer,
        ) = self
            .examine(brief, session)
            .unwrap_or_else(|why| (Examined::unusable(session, why), None));
        let problems = [seen, problems].concat();
        if let Some(answer) = answer.filter(|_| problems.is_empty()) {
            self.take(answer);
        }
        self.round.session_ids.extend(session_id.clone());
        let mut report = HandoffReport {
            session_id,
            ..self.report(HandoffStatus::Failed)
        }
        .ending_with(problems);
        if report.status == HandoffStatus::Failed && self.round.number >= self.round.of {
            report.status = HandoffStatus::NeedsHumanReview;
        }
        (report, checks)
    }

    fn examine(
        &self,
        brief: &HandoffBrief,
        session: &SessionRecord<'_>,
    ) -> Result<(Examined, Option<HandoffAnswer>), Invalid> {
        let scope: ReadScope = json::decode(&brief.scope)?;
        let mut coverage = scope.coverage(session.files, self.root);
        let trace = Reader::read(session.trace.as_bytes(), &mut coverage)?;
        refuse_damage(&trace)?;
        let run = TracedRun::new(&scope, &trace, &mut coverage);
        let (quotes, reads) = (
            ReviewCheck::of_answer(&run, &brief.scope),
            ReadEvidence::of(&run, None)?,
        );

        let changed = changes(self.before, session.after);
        let mut problems = HandoffProblem::of_session(session.failure, &trace, &self.round.session_ids, &changed);
        let of_reads =
            |code: &_| HandoffProblem::of_trace(*code, &reads.required_read_coverage, &reads.forbidden_reads);
        problems.extend(reads.failures.iter().map(of_reads));
        problems.extend(quotes.issues.iter().map(HandoffProblem::of_issue));

        let text = report_text(&trace, &brief.scope).filter(|_| quotes.passed);
        let answer = text.map(|text| HandoffAnswer::parse(text, run.project())).transpose()?;
        problems.extend(answer.iter().flat_map(|answer| answer.problems(&self.round, &scope)));
        let checks = Some(json::to_value(&ReadEvidence::of(&run, Some(quotes))?));
        Ok((
            Examined {
                problems,
                session_id: trace.session_id.clone(),
                checks,
            },
            answer,
        ))
    }

    fn take(
        &mut self,
        HandoffAnswer {
            verdict,
            findings,
            checked_facts,
            unread,
        }: HandoffAnswer,
    ) {
        let earlier = std::mem::take(&mut self.round.findings);
        let (rechecked, carried): (Vec<_>, Vec<_>) = earlier.into_iter().partition(|it| self.round.is_in_range(it));
        let closed = ids(&checked_facts);
        self.round.resolved = rechecked
            .into_iter()
            .map(|it| it.id)
            .filter(|id| closed.contains(&**id))
            .collect();
        self.round.findings = [carried, findings].concat();
        (self.round.verdict, self.round.unread) = (Some(verdict), unread);
    }
}

impl Round {
    pub(super) fn is_in_range(&self, finding: &HandoffFinding) -> bool {
        self.targets.iter().any(|target| **target == finding.target.path)
    }
}

impl Previous {
    fn round(json: &Value, root: &AbsPath) -> Result<Round, Invalid> {
        SEAL.check(json)?;
        let Self {
            project,
            status,
            review,
        } = json::decode(json)?;
        require!(project == *root, "it is about the project {project}");
        review
            .filter(|_| status != HandoffStatus::AwaitingAgent)
            .ok_or_else(|| invalid!("it is not that of a review that ran"))
    }
}
