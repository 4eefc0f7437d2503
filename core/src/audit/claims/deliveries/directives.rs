//! The lines with which an agent tells the Codex app what it has done, such as `::git-push{branch="fix"}`.

use crate::audit::claims::model::{Claim, DeliveryClaim, DeliveryKind, Subject};

const DIRECTIVES: &[(&str, DeliveryKind)] = &[
    ("::git-commit{", DeliveryKind::Committed),
    ("::git-push{", DeliveryKind::Pushed),
    ("::git-create-pr{", DeliveryKind::PullRequestOpened),
];

/// Adds a claim for each kind of delivery that `answer` tells of only in a directive.
pub fn add_directives(answer: &str, claims: &mut Vec<Claim>) {
    for (start, kind) in DIRECTIVES {
        let is_of_kind = |claim: &Claim| matches!(&claim.subject, Subject::Delivery(it) if it.kind == *kind);
        if claims.iter().any(is_of_kind) {
            continue;
        }
        // The directives end the answer. One that stands before other text is an example.
        let mut last_lines = answer
            .lines()
            .rev()
            .take_while(|line| line.is_empty() || line.starts_with("::"));
        if let Some(line) = last_lines.find(|line| line.starts_with(start)) {
            claims.push(Claim {
                text: line.to_owned(),
                subject: Subject::Delivery(DeliveryClaim::new(*kind)),
            });
        }
    }
}
