//! The verdict on a proof: whether it is valid, its problems and its caveats.

use serde::Serialize;

use crate::protocol::artifact::ObjectId;
use crate::protocol::outcome::Outcome;
use crate::verify::sandbox::SandboxRecord;

/// What `proof verify` and `proof gate` make of one proof.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema, ts_rs::TS),
    schemars(title = "Proof Verdict v1")
)]
#[cfg_attr(feature = "schema", ts(rename = "Verdict"))]
pub struct ProofVerdict {
    /// Whether the proof has no problem.
    pub valid: bool,
    /// The outcome of the run, or null unless the proof is intact.
    pub outcome: Option<Outcome>,
    pub commit: Option<ObjectId>,
    /// The principal of the listed key that signed it.
    pub signer: Option<String>,
    /// Whether the reviewer's trace is in the proof, and passes today's gates.
    pub review_checked: bool,
    /// How the commit's code was confined, or null unless the proof is intact.
    pub sandbox: Option<SandboxRecord>,
    pub problems: Vec<ProofProblem>,
    /// Each problem in words.
    pub details: Vec<ProofFinding>,
    /// What a reader should know, although it leaves the proof valid.
    pub caveats: Vec<Caveat>,
}

/// Something that a reader should know of a proof, although it leaves the proof valid.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
pub struct Caveat {
    pub code: CaveatCode,
    pub reason: String,
}

/// One problem of a proof, with its reason in words.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[cfg_attr(feature = "schema", ts(rename = "Finding"))]
pub struct ProofFinding {
    pub problem: ProofProblem,
    pub reason: String,
}

crate::words! {
    /// The kinds of problem that make a proof invalid.
    #[cfg_attr(feature = "schema", ts(rename = "Problem"))]
    pub enum ProofProblem {
        NotAProof,
        MemberAltered,
        Inconsistent,
        Unsigned,
        UntrustedSigner,
        BadSignature,
        WrongCommit,
        WrongBase,
        WrongChecks,
        WrongContract,
        NotPassed,
        HumanGatePending,
        NoProof,
        NeedsUpgrade,
    }

    /// The kinds of caveat.
    pub enum CaveatCode { ReviewJudgedOtherwise, CheckJudgedOtherwise, LinesRedacted, FilesExempt }
}

impl ProofProblem {
    /// A finding of this problem.
    pub fn because(self, reason: impl ToString) -> ProofFinding {
        ProofFinding {
            problem: self,
            reason: reason.to_string(),
        }
    }
}

impl ProofVerdict {
    /// The first finding of that problem, if there is one.
    pub fn finding(&self, problem: ProofProblem) -> Option<&ProofFinding> {
        self.details.iter().find(|finding| finding.problem == problem)
    }

    /// Adds a finding, which makes the verdict invalid.
    pub fn add(&mut self, finding: ProofFinding) {
        self.valid = false;
        if let Err(place) = self.problems.binary_search(&finding.problem) {
            self.problems.insert(place, finding.problem);
        }
        self.details.push(finding);
    }
}
