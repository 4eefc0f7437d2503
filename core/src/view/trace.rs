//! The view of a trace, audited as `trace audit` does it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::claims::{claim_view, state_view, verdict_badge};
use super::excerpt::{EXCERPT_FILE, ProjectExcerpt};
use super::model::{Badge, Body, CallKind, Fact, FileView, Mark, Tone, TraceView, VerdictBasis, View};
use super::source::{FileSource, TrackedFolder};
use super::timeline::{Timeline, call_kind};
use crate::audit::{Audit, Auditor, ClaimVerdict, FileUse, Standing, StateLine};
use crate::base::error::Invalid;
use crate::base::path::file_name;
use crate::base::redact::Redactor;
use crate::base::terminal::{counted, one_line, printable, some_of};
use crate::trace::{Call, Observer, Project, Reader, ResultText, SubAgents, Trace, is_transcript_of};

/// The most marks in an overview. In a long trace, each stands for several calls.
const MAX_MARKS: usize = 160;

/// The most characters of a claim that the view's subject quotes.
const MAX_QUOTED_CLAIM: usize = 120;

/// Audits and shows the trace in the file `name`. `timeline` then has its calls.
pub fn view(source: &dyn FileSource, name: &str, timeline: &mut Timeline) -> Result<View, Invalid> {
    let excerpt = read_excerpt(source);
    let no_project = ProjectExcerpt::default();
    let project = excerpt.as_ref().unwrap_or(&no_project);

    *timeline = Timeline::default();
    let mut observers = Observers {
        auditor: Auditor::new(Project::new(project, None)),
        timeline,
    };
    let trace = read_trace(source, name, project.assumed_folder.clone(), &mut observers)?;
    let audit = observers.auditor.finish(&trace, project, &Redactor::default());

    let mut view = View::new("Trace", headline(&audit));
    view.subject = subject(&audit);
    view.facts = facts(&trace);
    view.grounds = vec![
        ending_basis(&trace),
        damage_basis(&audit),
        project_basis(excerpt.as_ref()),
    ];
    view.body = Some(Body::Trace(body(&trace, &audit)));
    if let Some(excerpt) = &excerpt {
        warn_if_redaction_changed_claims(&mut view, &audit, &excerpt.verdicts);
    }

    timeline.take_calls(trace);
    Ok(view)
}

fn read_excerpt(source: &dyn FileSource) -> Option<ProjectExcerpt> {
    let bytes = TrackedFolder::new(source, "").file(EXCERPT_FILE).ok()?;
    serde_json::from_slice(&bytes).ok()
}

/// Reads the trace in the file `name`. `assumed_folder` is where it ran, if its format does not say.
pub(super) fn read_trace(
    source: &dyn FileSource,
    name: &str,
    assumed_folder: Option<String>,
    observer: &mut dyn Observer,
) -> Result<Trace, Invalid> {
    let mut names = source.names();
    names.retain(|other| other != name);
    let subagents = CompanionFiles { source, names };

    let mut reader = Reader::new(observer, &subagents);
    if let Some(folder) = assumed_folder {
        reader.assume_folder(folder);
    }
    let mut pushed = Ok(());
    source.stream(name, &mut |chunk| {
        pushed = reader.push(chunk);
        pushed.is_ok()
    })?;
    pushed?;
    reader.finish()
}

/// The files that came with a trace, among which its sub-agents' transcripts may be.
struct CompanionFiles<'a> {
    source: &'a dyn FileSource,
    names: Vec<String>,
}

impl SubAgents for CompanionFiles<'_> {
    fn transcript(&self, _: &Trace, agent: &str, feed: &mut dyn FnMut(&[u8])) -> bool {
        let Some(name) = self.names.iter().find(|name| is_transcript_of(file_name(name), agent)) else {
            return false;
        };
        let streamed = self.source.stream(name, &mut |chunk| {
            feed(chunk);
            true
        });
        streamed.is_ok()
    }
}

/// The audit and the timeline, which both see each output as the trace is read.
struct Observers<'a, 't> {
    auditor: Auditor<'a>,
    timeline: &'t mut Timeline,
}

impl Observer for Observers<'_, '_> {
    fn output(&mut self, trace: &Trace, call: usize, output: &ResultText<'_>) {
        self.auditor.output(trace, call, output);
        self.timeline.add_output(call, output);
    }

    fn displays_results(&self) -> bool {
        true
    }
}

/// The first check or delivery that stands failed.
fn first_failure(audit: &Audit) -> Option<StateLine<'_>> {
    let lines = audit.state.lines();
    lines.into_iter().find(|line| line.standing == Standing::Failed)
}

fn headline(audit: &Audit) -> Badge {
    let total = audit.claims.len();
    let deciding = audit
        .claims
        .iter()
        .filter(|claim| claim.verdict == audit.verdict)
        .count();
    let share = if total == 1 {
        "Its one claim".to_owned()
    } else {
        format!("{deciding} of {total} claims")
    };
    let verb = if deciding == 1 { "is" } else { "are" };

    let mut badge = verdict_badge(audit.verdict);
    badge.label = match audit.verdict {
        ClaimVerdict::NoClaims => "No claims to check".to_owned(),
        ClaimVerdict::Supported => format!("{share} {verb} supported"),
        ClaimVerdict::CannotTell if deciding == 0 => "Not all of it could be checked".to_owned(),
        ClaimVerdict::CannotTell => format!("{share} cannot be decided"),
        ClaimVerdict::Contradicted => format!("{share} {verb} contradicted"),
    };

    // An answer may be true in all that it says, and the work still be red.
    if let Some(failure) = first_failure(audit)
        && audit.verdict != ClaimVerdict::Contradicted
    {
        badge.tone = Tone::Doubt;
        badge.label += &format!("; the {} failed", failure.topic);
    }
    badge
}

/// The first claim that keeps the verdict from being good, or else what the audit could not check, or what failed.
fn subject(audit: &Audit) -> String {
    let deciding = audit
        .claims
        .iter()
        .find(|claim| claim.verdict == audit.verdict && claim.reason.is_some());
    if let Some(claim) = deciding {
        return format!("“{}” {}", one_line(&claim.text, MAX_QUOTED_CLAIM), claim.detail);
    }
    match first_failure(audit) {
        Some(failure) if audit.gaps.is_empty() => failure.detail.to_owned(),
        _ => audit.gaps.join(" "),
    }
}

/// Redaction can make two names alike. If that has changed any verdict, the page is at best in doubt.
fn warn_if_redaction_changed_claims(view: &mut View, audit: &Audit, before_redaction: &[ClaimVerdict]) {
    if audit.claims.iter().map(|claim| &claim.verdict).eq(before_redaction) {
        return;
    }
    let is_contradicted =
        audit.verdict == ClaimVerdict::Contradicted || before_redaction.contains(&ClaimVerdict::Contradicted);
    let verdict = if is_contradicted {
        ClaimVerdict::Contradicted
    } else {
        ClaimVerdict::CannotTell
    };

    view.verdict = verdict_badge(verdict);
    view.verdict.label = "Redaction has changed its claims".to_owned();
    view.alarms
        .push("The claims below are not judged as before redaction. Audit the trace itself.".to_owned());
}

fn facts(trace: &Trace) -> Vec<Fact> {
    let mut facts = vec![Fact::text("Format", trace.format.name())];
    if let Some(id) = &trace.session_id {
        facts.push(Fact::text("Session", printable(id)));
    }
    if let Some(cwd) = &trace.cwd {
        facts.push(Fact::text("Folder", printable(cwd)));
    }
    if trace.usage.input > 0 {
        facts.push(Fact::text(
            "Tokens",
            format!("{} in, {} out", trace.usage.input, trace.usage.output),
        ));
    }
    facts
}

fn ending_basis(trace: &Trace) -> VerdictBasis {
    let badge = match trace.completed {
        Some(true) => Badge::from_code(Tone::Good, "ended_well"),
        Some(false) => Badge::from_code(Tone::Doubt, "did_not_end_well"),
        None => Badge::from_code(Tone::Plain, "end_not_recorded"),
    };
    let calls = counted(trace.calls.len(), "call");
    let unsuccessful = trace.calls.iter().filter(|call| !call.succeeded()).count();
    VerdictBasis::new(
        "Run",
        badge,
        format!("{calls}, of which {unsuccessful} did not succeed."),
    )
}

fn damage_basis(audit: &Audit) -> VerdictBasis {
    if audit.damage.is_empty() {
        let badge = Badge::from_code(Tone::Good, "every_line_understood");
        return VerdictBasis::new("Trace", badge, "A trace is not signed: it is as good as its source.");
    }
    let badge = Badge::new(Tone::Doubt, "damaged", counted(audit.damage.len(), "damaged line"));
    VerdictBasis::new("Trace", badge, some_of(audit.damage.iter().map(|line| &line.problem)))
}

fn project_basis(excerpt: Option<&ProjectExcerpt>) -> VerdictBasis {
    let (code, detail) = match excerpt {
        Some(_) => (
            "excerpt_included",
            "Reads are held against the files as they were when this page was made.",
        ),
        None => ("not_at_hand", "Claims that only the files could decide stay undecided."),
    };
    VerdictBasis::new("Project", Badge::from_code(Tone::Plain, code), detail)
}

fn body(trace: &Trace, audit: &Audit) -> TraceView {
    let mut calls_by_kind: BTreeMap<CallKind, usize> = BTreeMap::new();
    for call in &trace.calls {
        *calls_by_kind.entry(call_kind(call)).or_default() += 1;
    }
    let answer = trace
        .answer
        .as_ref()
        .map(|answer| answer.structured.as_ref().unwrap_or(&answer.text));

    TraceView {
        state: audit.state.lines().into_iter().map(state_view).collect(),
        claims: audit.claims.iter().map(claim_view).collect(),
        answer: answer.map(|text| printable(text)),
        files: audit.files.iter().map(file_view).collect(),
        kinds: calls_by_kind.into_iter().collect(),
        overview: overview(&trace.calls),
    }
}

/// One mark for each group of neighbouring calls: the first that went wrong, or else the first.
fn overview(calls: &[Call]) -> Vec<Mark> {
    let group_size = calls.len().div_ceil(MAX_MARKS).max(1);
    let mut marks = Vec::new();
    for (group_index, group) in calls.chunks(group_size).enumerate() {
        let offset = group.iter().position(|call| !call.succeeded()).unwrap_or(0);
        if let Some(call) = group.get(offset) {
            marks.push(Mark {
                call: group_index * group_size + offset,
                kind: call_kind(call),
                succeeded: call.succeeded(),
            });
        }
    }
    marks
}

fn file_view(file: &FileUse) -> FileView {
    let read: Vec<(u32, u32)> = file.read.ranges().map(RangeInclusive::into_inner).collect();
    let lines_read: usize = read.iter().map(|(from, to)| (to - from) as usize + 1).sum();
    // A length that is short of what was read is not that of the file as it was then.
    let last_line_read = read.last().map_or(0, |(_, to)| *to);
    let length = file.length.filter(|&length| length >= last_line_read);

    let summary = match length {
        _ if lines_read == 0 => "not read".to_owned(),
        Some(length) if lines_read == length as usize => "every line".to_owned(),
        Some(length) => format!("{lines_read} of {}", counted(length as usize, "line")),
        None => format!("{}, length unknown", counted(lines_read, "line")),
    };
    FileView {
        path: file.path.clone(),
        read,
        length,
        summary,
        written: file.written,
        call: file.call,
    }
}
