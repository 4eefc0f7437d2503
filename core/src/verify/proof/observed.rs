//! What `verify run` saw besides the Evidence. A run's folder and a proof hold it under the same names.

use serde::{Deserialize, Serialize};

use super::versions::{self, RulesVersion};
use crate::base::digest::Digest;
use crate::base::field::Version;
use crate::base::folder::{Damage, Folder};
use crate::base::json::{self, Value};
use crate::base::redact::{self, Scrubber};
use crate::protocol::check::log_ref;
use crate::verify::change::Notice;
use crate::verify::review::{ExaminedReview, GateResult, Gates, ReviewContext, ReviewProblem, ReviewTexts};

pub const OBSERVATIONS_FILE: &str = "observations.json";
pub const DIFF_FILE: &str = "change.diff";

/// What `verify run` saw besides the Evidence. The texts that it names by digest are members of their own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "Proof Observations v1")
)]
pub struct Observations {
    pub schema_version: Version<1>,
    /// The version of the rules that judged the run.
    #[serde(default = "RulesVersion::first")]
    pub rules_version: RulesVersion,
    pub setup: Vec<ExecutedCommand>,
    /// The checks on the base, with the commit's tests laid over it.
    pub on_base: Vec<ExecutedCommand>,
    pub notices: Vec<Notice>,
    /// The files that set-up and checks made, and that Git does not ignore.
    pub untracked: Vec<String>,
    /// The digest of `change.diff`.
    pub diff: Option<Digest>,
    /// In order. All but the last were rejected.
    pub reviews: Vec<ReviewAttempt>,
    pub audits: Vec<TraceAudit>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ExecutedCommand {
    pub argv: Vec<String>,
    /// Null if it timed out, was killed or could not start.
    pub exit_code: Option<i64>,
    pub log_digest: Digest,
}

/// One reviewer's try.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ReviewAttempt {
    /// An agent's name, or a command.
    pub reviewer: String,
    pub setting: ReviewContext,
    pub judgement: GateResult,
    /// What the gates find once the texts are redacted, if that has made some lines incomparable.
    pub after_redaction: Option<GateResult>,
    /// The digest of its trace.
    pub trace: Digest,
    /// The files that it read or cited, with their digests.
    pub files: Vec<(String, Digest)>,
}

/// The audit of one of the implementer's traces.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TraceAudit {
    /// The digest of the trace as it was given.
    pub trace_digest: Digest,
    /// The digest of its redacted copy, if that is included.
    pub trace: Option<Digest>,
    /// As `trace audit --json` prints it. Without the trace, a proof lists no file, and only the commands that decide a claim.
    pub audit: Value,
}

/// A member's name and its text.
pub type ProofMember = (String, String);

pub fn trace_member(digest: Digest) -> String {
    format!("traces/{}.jsonl", digest.hex())
}

pub(super) fn file_member(digest: Digest) -> String {
    format!("files/{}.txt", digest.hex())
}

fn digest_of(text: &str) -> Digest {
    Digest::of_bytes(text.as_bytes())
}

impl Observations {
    /// The members that it names. A rejected review's trace stays in the run's folder.
    pub fn parts(&self) -> Vec<(String, Digest)> {
        let logs = self
            .setup
            .iter()
            .chain(&self.on_base)
            .map(|it| (log_ref(it.log_digest), it.log_digest));
        let traces = self
            .accepted()
            .map(|attempt| attempt.trace)
            .into_iter()
            .chain(self.audits.iter().flat_map(|it| it.trace));
        let files = self.accepted().into_iter().flat_map(|attempt| &attempt.files);
        (logs.chain(self.diff.map(|digest| (DIFF_FILE.to_owned(), digest))))
            .chain(traces.map(|digest| (trace_member(digest), digest)))
            .chain(files.map(|(_, digest)| (file_member(*digest), *digest)))
            .collect()
    }

    pub fn accepted(&self) -> Option<&ReviewAttempt> {
        self.reviews.last().filter(|attempt| attempt.judgement.accepted)
    }

    /// In place of an earlier audit of the same trace.
    pub fn add_audit(&mut self, audited: TraceAudit) {
        self.audits.retain(|known| known.trace_digest != audited.trace_digest);
        self.audits.push(audited);
    }

    /// A run that the protocol's own commands made has none.
    pub fn stored_in(folder: &dyn Folder) -> Result<Self, Damage> {
        let stored = match folder.json(OBSERVATIONS_FILE) {
            Err(Damage::Unavailable(_)) => return Ok(Self::default()),
            stored => stored?,
        };
        versions::expect_known_format(OBSERVATIONS_FILE, &stored).map_err(Damage::Unavailable)?;
        versions::expect_known_words(&stored).map_err(Damage::Unavailable)?;
        Ok(json::decode(&stored).map_err(|problem| problem.within(OBSERVATIONS_FILE))?)
    }
}

impl TraceAudit {
    /// With the trace's redacted copy, if its text is given.
    pub fn new(
        audit: &impl Serialize,
        digest: Digest,
        text: Option<&str>,
        scrubber: &Scrubber,
    ) -> (Self, Option<ProofMember>) {
        let mut audit = json::to_value(audit);
        redact::strings(&mut audit, &|text| scrubber.text(text));
        let copy = text.map(|text| scrubber.json(text));
        let trace = copy.as_deref().map(digest_of);
        (
            Self {
                trace_digest: digest,
                trace,
                audit,
            },
            trace.map(trace_member).zip(copy),
        )
    }

    /// Leaves out what the agent ran and read besides, unless the user has chosen to share the whole trace.
    pub(super) fn keep_only_what_decides(&mut self) {
        if self.trace.is_some() {
            return;
        }
        let claims = self.audit.get("claims").and_then(Value::as_array).into_iter().flatten();
        let deciding: Vec<Value> = claims.filter_map(|claim| claim.get("command")).cloned().collect();
        if let Some(Value::Array(commands)) = self.audit.get_mut("commands") {
            commands.retain(|ran| ran.get("command").is_some_and(|command| deciding.contains(command)));
        }
        if let Some(Value::Array(files)) = self.audit.get_mut("files") {
            files.clear();
        }
    }
}

/// A review that was judged, as it is to be stored.
pub struct JudgedReview {
    pub attempt: ReviewAttempt,
    pub parts: Vec<ProofMember>,
    /// The Review Result, redacted and sealed, if it was accepted.
    pub review: Option<Value>,
    pub session_id: Option<String>,
}

impl JudgedReview {
    /// Judges the true texts, and keeps redacted ones. `seen` is what the caller found of the process and the checkout.
    pub fn new(
        reviewer: &str,
        gates: &Gates<'_>,
        material: &ReviewTexts,
        seen: &[(ReviewProblem, String)],
        scrubber: &Scrubber,
    ) -> Self {
        let ExaminedReview {
            mut judgement,
            mut review,
            session_id,
            consulted,
        } = gates.examine(material);
        for (problem, reason) in seen {
            judgement.reject(*problem, reason);
        }
        // A process that failed explains whatever is wrong with its trace, so it is named first.
        judgement.reasons.rotate_right(seen.len());
        let is_kept = |path: &String| judgement.accepted && consulted.binary_search(path).is_ok();
        let kept = material.scrubbed(scrubber, &is_kept);
        let mut after_redaction = None;
        if judgement.accepted && !kept.is_part_of(material) {
            let again = Gates {
                is_redacted: true,
                ..*gates
            }
            .examine(&kept);
            review = again.review;
            after_redaction = Some(again.judgement).filter(|again| !is_alike(again, &judgement));
            if review.is_none() {
                judgement.reject(
                    ReviewProblem::ReviewerFailed,
                    "with the secret variables redacted, its answer is unusable",
                );
            }
        }
        judgement
            .reasons
            .iter_mut()
            .for_each(|reason| *reason = scrubber.text(reason));

        let (trace, review) = (digest_of(&kept.trace), review.filter(|_| judgement.accepted));
        let files: Vec<_> = kept
            .files
            .iter()
            .map(|(path, text)| (path.clone(), digest_of(text)))
            .collect();
        let names = files
            .iter()
            .map(|(_, digest)| file_member(*digest))
            .chain([trace_member(trace)]);
        let parts = names.zip(kept.files.into_values().chain([kept.trace])).collect();
        let (reviewer, setting) = (scrubber.text(reviewer), gates.setting.clone());
        Self {
            attempt: ReviewAttempt {
                reviewer,
                setting,
                judgement,
                after_redaction,
                trace,
                files,
            },
            parts,
            review,
            session_id,
        }
    }
}

impl ReviewTexts {
    /// Redacted, and with only some of its files.
    fn scrubbed(&self, scrubber: &Scrubber, is_kept: &dyn Fn(&String) -> bool) -> Self {
        let files = self.files.iter().filter(|(path, _)| is_kept(path));
        Self {
            diff: scrubber.text(&self.diff),
            trace: scrubber.json(&self.trace),
            files: files.map(|(path, text)| (path.clone(), scrubber.text(text))).collect(),
        }
    }

    /// Whether `whole` has each of its texts, unchanged.
    fn is_part_of(&self, whole: &Self) -> bool {
        (&self.diff, &self.trace) == (&whole.diff, &whole.trace)
            && self
                .files
                .iter()
                .all(|(path, text)| whole.files.get(path) == Some(text))
    }
}

/// The wording of reasons may differ between versions.
pub(super) fn is_alike(left: &GateResult, right: &GateResult) -> bool {
    (&left.problems, &left.unread, &left.exempt) == (&right.problems, &right.unread, &right.exempt)
}
