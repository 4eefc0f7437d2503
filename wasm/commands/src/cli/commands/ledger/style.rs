//! What differs between the two mounts of the protocol's commands: their flags, their strictness and their answers.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::json::{self, Value, json};
use agentkit_core::orchestrate::ledger::NodeId;
use serde::de::DeserializeOwned;

use crate::cli::Reply;
use crate::cli::flags::ledger::{AnswerInJsonFlag, LedgerFlag};
use crate::cli::render::ledger::LedgerBrief;
use crate::failure::Result;
use crate::platform::system::System;
use crate::services::ledger::{self, CreatedLedger, WriteReport};

/// One way to offer the protocol's commands.
pub trait LedgerStyle: 'static {
    /// `--ledger`, which is either required or optional.
    type LedgerFlag: clap::Args;

    /// `--json`, or `()` if the answer is always JSON.
    type JsonFlag: clap::Args;

    /// The ledger's folder as the user wrote it, if the flag was given.
    fn named(flag: &Self::LedgerFlag) -> Option<&str>;

    /// Decodes the input of a write.
    fn decode<T: DeserializeOwned>(input: &Value) -> Result<T, Invalid>;

    /// Finishes `init`, and answers it.
    async fn finish_init(system: &System<'_>, created: CreatedLedger, json: &Self::JsonFlag) -> Result<Reply>;

    /// Answers a write that may be about one `node`.
    fn write_reply(report: WriteReport, node: Option<&NodeId>, named: Option<&str>, json: &Self::JsonFlag) -> Reply;
}

/// For programs: the ledger must be named, unknown keys are ignored, and a write prints the whole ledger.
pub struct ProtocolStyle;

/// For agents and people: the ledger is found, unknown keys are refused, and a write prints one line.
pub struct EverydayStyle;

/// `--ledger`, where it must be given.
#[derive(clap::Args)]
pub struct RequiredLedgerFlag {
    /// The ledger's folder, as `init` printed it.
    #[arg(id = "ledger", long, value_name = "DIR")]
    dir: String,
}

impl LedgerStyle for ProtocolStyle {
    type LedgerFlag = RequiredLedgerFlag;
    type JsonFlag = ();

    fn named(flag: &RequiredLedgerFlag) -> Option<&str> {
        Some(&flag.dir)
    }

    fn decode<T: DeserializeOwned>(input: &Value) -> Result<T, Invalid> {
        json::decode(input)
    }

    async fn finish_init(_: &System<'_>, created: CreatedLedger, (): &()) -> Result<Reply> {
        Ok(Reply::json(&json!({
            "ledger_id": created.ledger.ledger_id,
            "ledger_dir": created.dir,
            "ledger": created.dir,
            "state_root": created.state_root,
            "revision": created.ledger.revision,
        })))
    }

    fn write_reply(report: WriteReport, _: Option<&NodeId>, _: Option<&str>, (): &()) -> Reply {
        Reply::text(report.ledger_json)
    }
}

impl LedgerStyle for EverydayStyle {
    type LedgerFlag = LedgerFlag;
    type JsonFlag = AnswerInJsonFlag;

    fn named(flag: &LedgerFlag) -> Option<&str> {
        flag.named()
    }

    fn decode<T: DeserializeOwned>(input: &Value) -> Result<T, Invalid> {
        json::decode_exactly(input)
    }

    async fn finish_init(system: &System<'_>, created: CreatedLedger, json: &AnswerInJsonFlag) -> Result<Reply> {
        let obstacle = ledger::make_default(system, &created.dir).await?;
        let mut brief = LedgerBrief::new(&created.ledger, vec!["begun".to_owned()]);
        brief.announce(created.dir, obstacle);
        Ok(brief.reply(json.is_given))
    }

    fn write_reply(report: WriteReport, node: Option<&NodeId>, named: Option<&str>, json: &AnswerInJsonFlag) -> Reply {
        LedgerBrief::of_write(&report, node, named).reply(json.is_given)
    }
}
