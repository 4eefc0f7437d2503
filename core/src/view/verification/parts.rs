//! What a view of a verification is made from.

use crate::base::folder::Folder;
use crate::protocol::evidence::Stages;
use crate::protocol::inputs::Inputs;
use crate::verify::proof::{Observations, ProofProblem, ReviewRecheck};
use crate::view::model::{Badge, Tone, VerdictBasis};

/// The parts of a verification, which were found to agree. A bare Evidence Package has only its stages.
pub struct VerifiedParts<'a> {
    pub stages: &'a Stages,
    pub inputs: Option<&'a Inputs>,
    pub observations: &'a Observations,
    /// What today's gates make of the review of a finished run.
    pub recheck: Option<&'a ReviewRecheck>,
    /// Where the logs, the diff and the traces are.
    pub folder: Option<&'a dyn Folder>,
}

/// Why the parts can be believed.
pub struct TrustBasis {
    pub integrity: VerdictBasis,
    pub signature: VerdictBasis,
}

impl VerifiedParts<'_> {
    /// The text of a stored file, if it is at hand.
    pub fn text(&self, name: &str) -> Option<String> {
        self.folder?.text(name).ok()
    }
}

/// The basis that nobody has signed the input. `detail` says what follows from that.
pub fn unsigned(detail: &str) -> VerdictBasis {
    VerdictBasis::new("Signer", Badge::from_code(Tone::Doubt, ProofProblem::Unsigned), detail)
}
