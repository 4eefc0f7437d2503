//! Flags that several tools share, to be flattened into their commands, and parsers for values.
//!
//! A field whose type has `FromStr`, such as an id or a digest, needs no parser of its own.

pub mod agents;
pub mod ledger;
pub mod proofs;
pub mod traces;
pub mod verification;

use agentkit_core::base::error::Invalid;
use agentkit_core::base::field::AtLeast;
use agentkit_core::base::json;
use agentkit_core::invalid;
use serde::de::DeserializeOwned;

#[derive(clap::Args)]
pub struct InputFlag {
    /// The JSON input; `-` is stdin.
    #[arg(id = "input", long, value_name = "FILE")]
    pub file: String,
}

#[derive(clap::Args)]
pub struct AlwaysJsonFlag {
    /// Changes nothing: the output is always JSON.
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct ExpectedRevisionFlag {
    /// Refuse unless this is the current revision.
    #[arg(id = "expected-revision", long, value_name = "N", value_parser = whole_number)]
    pub number: Option<u64>,
}

#[derive(clap::Args)]
pub struct ReflectionFlag {
    /// The source reflection's `ref`.
    #[arg(id = "reflection", long, value_name = "REF")]
    pub reference: String,
}

#[derive(clap::Args)]
pub struct AllowRepositoryStateFlag {
    /// Allow a state root inside the repository.
    #[arg(id = "allow-repository-state", long)]
    pub is_given: bool,
}

/// Parses decimal digits, with no sign.
pub fn whole_number(text: &str) -> Result<u64, Invalid> {
    match text.parse() {
        Ok(number) if !text.starts_with('+') => Ok(number),
        _ => Err(invalid!("must be a whole number, not `{text}`")),
    }
}

/// Parses a whole number from 1.
pub fn count(text: &str) -> Result<AtLeast<1>, Invalid> {
    AtLeast::new(whole_number(text)?).ok_or_else(|| invalid!("must be from 1 to 2^53 - 1"))
}

/// Parses a variant of an enum, spelled as it is in JSON.
pub fn json_word<T: DeserializeOwned>(text: &str) -> Result<T, Invalid> {
    json::decode_word(text)
}
