//! Takes a commit from its checkout to a proof.
