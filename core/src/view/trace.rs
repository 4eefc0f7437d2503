//! A trace, audited as `trace audit` does it.

use std::collections::BTreeMap;

use super::excerpt::{EXCERPT_FILE, Excerpt};
use super::model::{Badge, Body, Fact, Tone, VerdictBasis, View, models};
use super::source::{FileSource, TrackedFolder};
use super::timeline::{CallKind, Timeline};
use crate::audit::{Audit, Auditor, ClaimVerdict, FileUse, JudgedClaim};
use crate::base::error::Invalid;
use crate::base::path::file_name;
use crate::base::redact::Redactor;
use crate::base::terminal::{counted, one_line, printable, some_of};
use crate::trace::{Call, Observer, Project, Reader, ResultText, SubAgents, Trace, is_transcript_of};

/// The overview of a long trace has this many marks, each for several calls.
const MAX_MARKS: usize = 160;

models! {
    pub struct TraceView {
        pub claims: Vec<ClaimView>,
        /// What the agent said last.
        pub answer: Option<String>,
        pub files: Vec<FileView>,
        /// How many calls there are of each kind.
        pub kinds: Vec<(CallKind, usize)>,
        pub overview: Vec<Mark>,
    }

    pub struct ClaimView {
        pub text: String,
        pub verdict: Badge,
        pub detail: String,
        pub command: Option<String>,
        /// The calls that show it. The deciding one is last.
        pub calls: Vec<usize>,
    }

    pub struct FileView {
        pub path: String,
        /// The ranges of lines that reached a model.
        pub read: Vec<(u32, u32)>,
        /// Null if neither the trace nor the project tells it.
        pub length: Option<u32>,
        pub summary: String,
        pub written: bool,
        /// The first call that showed it, or else the one that wrote it.
        pub call: Option<usize>,
    }

    /// A call that stands for its neighbours: the first that went wrong, if one did.
    pub struct Mark {
        pub call: usize,
        pub kind: CallKind,
        pub succeeded: bool,
    }
}

pub(super) fn view(source: &dyn FileSource, name: &str, timeline: &mut Timeline) -> Result<View, Invalid> {
    let excerpt = TrackedFolder::new(source, "").file(EXCERPT_FILE).ok();
    let excerpt: Option<Excerpt> = excerpt.and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let (has_project, project) = (excerpt.is_some(), excerpt.unwrap_or_default());
    *timeline = Timeline::default();
    let mut watchers = Watchers {
        auditor: Auditor::new(Project::new(&project, None)),
        timeline,
    };
    let trace = read(source, name, &mut watchers)?;
    let audit = watchers.auditor.finish(&trace, &project, &Redactor::default());

    let mut kinds = BTreeMap::new();
    trace
        .calls
        .iter()
        .for_each(|call| *kinds.entry(CallKind::of(call)).or_default() += 1);
    let body = TraceView {
        claims: audit.claims.iter().map(ClaimView::of).collect(),
        answer: trace
            .answer
            .as_ref()
            .map(|answer| printable(answer.structured.as_ref().unwrap_or(&answer.text))),
        files: audit.files.iter().map(FileView::of).collect(),
        kinds: kinds.into_iter().collect(),
        overview: overview(&trace.calls),
    };
    let worst = audit
        .claims
        .iter()
        .find(|claim| claim.verdict == audit.verdict && claim.reason.is_some());
    let mut view = View {
        subject: worst
            .map(|claim| format!("“{}” {}", one_line(&claim.text, 120), claim.detail))
            .unwrap_or_else(|| audit.gaps.join(" ")),
        facts: facts(&trace),
        grounds: vec![ending(&trace), wholeness(&audit), project_ground(has_project)],
        body: Some(Body::Trace(body)),
        ..View::new("Trace", headline(&audit))
    };
    if has_project && !audit.claims.iter().map(|claim| &claim.verdict).eq(&project.verdicts) {
        let worst = project
            .verdicts
            .iter()
            .copied()
            .fold(audit.verdict.worse(ClaimVerdict::CannotTell), ClaimVerdict::worse);
        view.verdict = Badge {
            label: "Redaction has changed its claims".to_owned(),
            ..badge(worst)
        };
        view.alarms
            .push("The claims below are not judged as before redaction. Audit the trace itself.".to_owned());
    }
    (timeline.calls, timeline.cwd) = (trace.calls, trace.cwd);
    Ok(view)
}

fn read(source: &dyn FileSource, name: &str, observer: &mut dyn Observer) -> Result<Trace, Invalid> {
    let subagents = Others {
        source,
        names: source.names().into_iter().filter(|other| other != name).collect(),
    };
    let (mut reader, mut pushed) = (Reader::new(observer, &subagents), Ok(()));
    source.stream(name, &mut |chunk| {
        pushed = reader.push(chunk);
        pushed.is_ok()
    })?;
    pushed.and_then(|()| reader.finish())
}

/// The files that came with a trace.
struct Others<'a> {
    source: &'a dyn FileSource,
    names: Vec<String>,
}

impl SubAgents for Others<'_> {
    fn transcript(&self, _: &Trace, agent: &str, feed: &mut dyn FnMut(&[u8])) -> bool {
        let name = self.names.iter().find(|name| is_transcript_of(file_name(name), agent));
        let mut feed_all = |chunk: &[u8]| {
            feed(chunk);
            true
        };
        name.is_some_and(|name| self.source.stream(name, &mut feed_all).is_ok())
    }
}

/// Both see each output as the trace is read.
struct Watchers<'a, 't> {
    auditor: Auditor<'a>,
    timeline: &'t mut Timeline,
}

impl Observer for Watchers<'_, '_> {
    fn output(&mut self, trace: &Trace, call: usize, output: &ResultText<'_>) {
        self.auditor.output(trace, call, output);
        self.timeline.keep(call, output);
    }

    fn displays_results(&self) -> bool {
        true
    }
}

pub(super) fn badge(verdict: ClaimVerdict) -> Badge {
    let tone = match verdict {
        ClaimVerdict::NoClaims => Tone::Plain,
        ClaimVerdict::Supported => Tone::Good,
        ClaimVerdict::CannotTell => Tone::Doubt,
        ClaimVerdict::Contradicted => Tone::Bad,
    };
    tone.named(&verdict)
}

fn headline(audit: &Audit) -> Badge {
    let (all, worst) = (
        audit.claims.len(),
        audit.claims.iter().filter(|it| it.verdict == audit.verdict).count(),
    );
    let share = if all == 1 {
        "Its one claim".to_owned()
    } else {
        format!("{worst} of {all} claims")
    };
    let verb = if worst == 1 { "is" } else { "are" };
    let label = match audit.verdict {
        ClaimVerdict::NoClaims => "No claims to check".to_owned(),
        ClaimVerdict::Supported => format!("{share} {verb} supported"),
        ClaimVerdict::CannotTell if worst == 0 => "Not all of it could be checked".to_owned(),
        ClaimVerdict::CannotTell => format!("{share} cannot be decided"),
        ClaimVerdict::Contradicted => format!("{share} {verb} contradicted"),
    };
    Badge {
        label,
        ..badge(audit.verdict)
    }
}

fn facts(trace: &Trace) -> Vec<Fact> {
    let tokens = format!("{} in, {} out", trace.usage.input, trace.usage.output);
    let facts = [
        Some(Fact::text("Format", trace.format.name())),
        trace
            .session_id
            .as_deref()
            .map(|id| Fact::text("Session", printable(id))),
        trace.cwd.as_deref().map(|cwd| Fact::text("Folder", printable(cwd))),
        (trace.usage.input > 0).then(|| Fact::text("Tokens", tokens)),
    ];
    facts.into_iter().flatten().collect()
}

fn ending(trace: &Trace) -> VerdictBasis {
    let badge = match trace.completed {
        Some(true) => Tone::Good.named(&"ended_well"),
        Some(false) => Tone::Doubt.named(&"did_not_end_well"),
        None => Tone::Plain.named(&"end_not_recorded"),
    };
    let unsuccessful = trace.calls.iter().filter(|call| !call.succeeded()).count();
    badge.on(
        "Run",
        format!(
            "{}, of which {unsuccessful} did not succeed.",
            counted(trace.calls.len(), "call")
        ),
    )
}

fn wholeness(audit: &Audit) -> VerdictBasis {
    let damage: Vec<_> = audit.damage.iter().map(|line| &line.problem).collect();
    if damage.is_empty() {
        Tone::Good
            .named(&"every_line_understood")
            .on("Trace", "A trace is not signed: it is as good as its source.")
    } else {
        Tone::Doubt
            .badge(&"damaged", counted(damage.len(), "damaged line"))
            .on("Trace", some_of(&damage))
    }
}

fn project_ground(has_project: bool) -> VerdictBasis {
    if has_project {
        Tone::Plain.named(&"excerpt_included").on(
            "Project",
            "Reads are held against the files as they were when this page was made.",
        )
    } else {
        Tone::Plain
            .named(&"not_at_hand")
            .on("Project", "Claims that only the files could decide stay undecided.")
    }
}

fn overview(calls: &[Call]) -> Vec<Mark> {
    let numbered: Vec<_> = calls.iter().enumerate().collect();
    let groups = numbered.chunks(calls.len().div_ceil(MAX_MARKS).max(1));
    let chosen = groups.filter_map(|group| group.iter().min_by_key(|(_, call)| call.succeeded()));
    chosen
        .map(|&(index, call)| Mark {
            call: index,
            kind: CallKind::of(call),
            succeeded: call.succeeded(),
        })
        .collect()
}

impl ClaimView {
    fn of(claim: &JudgedClaim) -> Self {
        let JudgedClaim {
            text,
            detail,
            command,
            calls,
            ..
        } = claim.clone();
        Self {
            text,
            verdict: badge(claim.verdict),
            detail,
            command,
            calls,
        }
    }
}

impl FileView {
    fn of(file: &FileUse) -> Self {
        let read: Vec<_> = file.read.ranges().map(std::ops::RangeInclusive::into_inner).collect();
        let count = read.iter().map(|(from, to)| (to - from) as usize + 1).sum();
        let length = file
            .length
            .filter(|length| read.last().is_none_or(|(_, last)| last <= length));
        let summary = match length {
            _ if count == 0 => "not read".to_owned(),
            Some(length) if count == length as usize => "every line".to_owned(),
            Some(length) => format!("{count} of {}", counted(length as usize, "line")),
            None => format!("{}, length unknown", counted(count, "line")),
        };
        Self {
            path: file.path.clone(),
            read,
            length,
            summary,
            written: file.written,
            call: file.call,
        }
    }
}
