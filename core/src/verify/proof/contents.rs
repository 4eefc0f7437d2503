//! A proof's members as typed values, once they are found to agree with each other.

use super::archive::Archive;
use super::recheck::{checks_judged_otherwise, recheck_accepted_review};
use super::{
    Caveat, OBSERVATIONS_FILE, Observations, ProofFinding, ProofProblem, ReviewRecheck, RulesVersion, Statement,
    versions,
};
use crate::base::digest::Digest;
use crate::base::error::Invalid;
use crate::base::json::{self, Value};
use crate::base::limit::Limit;
use crate::protocol::check;
use crate::protocol::evidence::{self, Evidence};
use crate::protocol::inputs::{CONTRACT_FILE, InputDigests, Inputs, PROFILE_FILE};
use crate::{invalid, require};

/// The limit of a JSON member. Parsed, JSON takes many times its size.
const MAX_DOCUMENT: Limit = Limit::mib(16, "verify a smaller change");

/// What an intact proof says.
pub struct Contents {
    pub evidence: Evidence,
    pub inputs: Inputs,
    pub observations: Observations,
    /// What today's gates make of the review. `None` if no trace shows it.
    pub recheck: Option<ReviewRecheck>,
    pub caveats: Vec<Caveat>,
}

impl Contents {
    /// Reads the members, and holds them against each other. The statement must have their true digests.
    pub(super) fn read(archive: &Archive, statement: &Statement) -> Result<Self, ProofFinding> {
        let inconsistent = |problem: Invalid| ProofProblem::Inconsistent.because(problem);
        let too_new = |problem: Invalid| ProofProblem::NeedsUpgrade.because(problem);
        let member = |name: &str| {
            let json = parse_document(archive, name).map_err(|problem| inconsistent(problem.within(name)))?;
            versions::expect_known_format(name, &json).map_err(too_new)?;
            Ok(json)
        };
        let documents = Documents {
            evidence: member(evidence::FILE)?,
            contract: member(CONTRACT_FILE)?,
            profile: member(PROFILE_FILE)?,
            observations: member(OBSERVATIONS_FILE)?,
        };
        versions::expect_known_words(&documents.observations).map_err(too_new)?;

        let rules = documents.observations.get("rules_version");
        let rules: Option<RulesVersion> = rules.and_then(|version| json::decode(version).ok());
        let has_newer_rules = rules.is_some_and(|rules| rules > RulesVersion::CURRENT);
        match Self::from_documents(documents, archive, statement) {
            Ok(contents) => Ok(contents),
            Err(problem) if has_newer_rules => Err(too_new(invalid!(
                "a newer agentkit made it; upgrade agentkit to read it. This one finds that {problem}"
            ))),
            Err(problem) => Err(inconsistent(problem)),
        }
    }

    /// Whether the Evidence's review is the one in the reviewer's trace, and that trace passes today's gates.
    pub fn is_review_checked(&self) -> bool {
        self.recheck.as_ref().is_some_and(ReviewRecheck::is_confirmed)
    }

    fn from_documents(documents: Documents, archive: &Archive, statement: &Statement) -> Result<Self, Invalid> {
        let in_evidence = |problem: Invalid| problem.within(evidence::FILE);
        let evidence: Evidence = Evidence::parse(&documents.evidence).map_err(in_evidence)?;
        require!(
            statement.commit() == Some(&evidence.artifact_ref.artifact_sha),
            "its statement and its Evidence are about different commits"
        );
        let frozen = InputDigests {
            contract: evidence.contract_digest,
            profile: evidence.verification_profile_digest,
        };
        let inputs = Inputs::stored(documents.contract, documents.profile, frozen)?;
        evidence.check_against(&inputs).map_err(in_evidence)?;

        let observations: Observations =
            json::decode(&documents.observations).map_err(|problem| problem.within(OBSERVATIONS_FILE))?;
        for check in evidence.stages.checks() {
            expect_listed(statement, &check::log_ref(check.log_digest), check.log_digest)?;
        }
        for (name, digest) in observations.members() {
            expect_listed(statement, &name, digest)?;
        }
        require!(
            observations.setup.iter().all(|command| command.exit_code == Some(0)),
            "it has a result although its set-up failed"
        );

        let recheck = recheck_accepted_review(&evidence, &inputs, &observations, archive)?;
        let mut caveats: Vec<_> = recheck.iter().flat_map(ReviewRecheck::caveats).collect();
        if observations.rules_version < RulesVersion::CURRENT {
            caveats.extend(checks_judged_otherwise(&evidence, archive));
        }
        Ok(Self {
            evidence,
            inputs,
            observations,
            recheck,
            caveats,
        })
    }
}

/// The members that are JSON, parsed but not yet decoded.
struct Documents {
    evidence: Value,
    contract: Value,
    profile: Value,
    observations: Value,
}

/// Parses the member of that name as JSON.
pub(super) fn parse_document(archive: &Archive, name: &str) -> Result<Value, Invalid> {
    MAX_DOCUMENT.admit("it", archive.size_of(name)? as u64)?;
    json::parse(&archive.content_of(name)?)
}

fn expect_listed(statement: &Statement, name: &str, digest: Digest) -> Result<(), Invalid> {
    require!(
        statement.members().get(name) == Some(&digest),
        "{name} is not what the run recorded"
    );
    Ok(())
}
