//! How a ledger begins: empty under a contract, or whole from a plan.

use agentkit_core::base::id::Id;
use agentkit_core::base::json::{self, json};
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::some_of;
use agentkit_core::orchestrate::ledger::plan::{ContractContext, Playbook};
use agentkit_core::orchestrate::ledger::{Ledger, LedgerDraft, LedgerPlan, LedgerUpdate};
use agentkit_core::protocol::contract::Contract;
use agentkit_core::protocol::inputs::CONTRACT_FILE;
use agentkit_core::require;

use super::brief::LedgerBrief;
use super::flags::{CONTRACT, DRY_RUN, LEDGER, LEDGER_ID, PLAN, PLAYBOOK, STATE_ROOT};
use super::is_everyday;
use super::pointers::RepositoryLocation;
use super::session::{LEDGERS, PATIENCE_MS};
use crate::cli::commands::keep_state_out_of;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::installation::{self, VERIFY_SKILL, VERSION, orchestrate_skill};
use crate::platform::store::{NewState, StateFolder};
use crate::platform::system::System;
use crate::services::state_root::NO_REPOSITORY;

/// A ledger that has passed every check, and is not stored yet.
struct Unborn<'a> {
    ledger: Ledger,
    contract: Contract,
    root: AbsPath,
    folder: StateFolder<'a>,
}

pub async fn init(system: &System<'_>, args: &Args) -> Result<Reply> {
    let contract = Contract::parse(system.input_object(args.text(&CONTRACT)?)?)?;
    let unborn = Unborn::new(system, args, ledger_id(system, args)?, contract)?;
    unborn.store(None).await?;
    let Unborn {
        ledger,
        root,
        folder: StateFolder { path: dir, .. },
        ..
    } = unborn;
    if is_everyday(args) {
        let here = RepositoryLocation::here(system).await?;
        return Ok(announced(
            LedgerBrief::new(&ledger, vec!["begun".to_owned()], args),
            system,
            &here,
            dir,
        )
        .reply(args));
    }
    Ok(Reply::json(&json!({
        "ledger_id": ledger.ledger_id, "ledger_dir": dir, "ledger": dir, "state_root": root, "revision": 0,
    })))
}

pub async fn plan(system: &System<'_>, args: &Args) -> Result<Reply> {
    require!(
        args.has(&PLAN) != args.has(&PLAYBOOK),
        "give either a plan's {PLAN}, or {PLAYBOOK} NAME to print one"
    );
    let Some(file) = args.get(&PLAN) else {
        return Ok(Reply::text(args.choice::<Playbook>(&PLAYBOOK)?.text()));
    };
    let plan = system.input(file, LedgerPlan::parse)?;
    let here = RepositoryLocation::here(system).await?;
    let (id, repository) = (ledger_id(system, args)?, repository(system, &plan, &here)?);
    let setting = ContractContext {
        contract_id: &id,
        repository: repository.as_deref().unwrap_or(NO_REPOSITORY),
        orchestrator: &orchestrate_skill(),
        verifier: &installation::skill(VERIFY_SKILL),
    };
    let contract = plan.to_contract(&setting).map_err(|problem| problem.within(file))?;
    let unborn = Unborn::new(system, args, id, contract)?;

    let new_id = Box::new(|| system.new_id());
    let mut draft = LedgerDraft::under(
        unborn.contract.clone(),
        &unborn.ledger,
        &unborn.folder,
        system.now(),
        new_id,
    );
    draft.lay_out(&plan).map_err(|problem| problem.within(file))?;
    let size = format!(
        "nodes: {}, edges: {}",
        draft.ledger().nodes.len(),
        draft.ledger().edges.len()
    );
    let mut brief = LedgerBrief::new(draft.ledger(), vec![size], args);
    let unassigned = plan.unassigned_items();
    brief
        .notes
        .extend((!unassigned.is_empty()).then(|| format!("No node answers for {}", some_of(&unassigned))));
    if args.has(&DRY_RUN) {
        brief.notes.push("The plan is sound, and nothing was made".to_owned());
        return Ok(LedgerBrief {
            revision: None,
            ..brief
        }
        .reply(args));
    }
    let update = draft.finish().update;
    unborn.store(Some(&update)).await?;
    Ok(announced(
        LedgerBrief {
            revision: Some(1),
            ..brief
        },
        system,
        &here,
        unborn.folder.path,
    )
    .reply(args))
}

impl<'a> Unborn<'a> {
    fn new(system: &'a System<'a>, args: &Args, id: Id, contract: Contract) -> Result<Self> {
        let ledger = Ledger::begin(id, &contract, orchestrate_skill(), VERSION, system.now())?;
        let root = system.state_root(args.get(&STATE_ROOT), "orchestrate")?;
        keep_state_out_of(system, args, &root, &contract.environment.repository)?;
        let folder = StateFolder {
            system,
            path: root.join(LEDGERS).join(&ledger.ledger_id),
        };
        Ok(Self {
            ledger,
            contract,
            root,
            folder,
        })
    }

    async fn store(&self, update: Option<&LedgerUpdate>) -> Result<()> {
        let files = [(CONTRACT_FILE, json::pretty(self.contract.json()))];
        let seed = NewState::new(&self.ledger, update, self.ledger.created_at, &files)?;
        seed.create_or_take_over(self.folder.system, &self.folder.path, PATIENCE_MS)
            .await
    }
}

fn ledger_id(system: &System<'_>, args: &Args) -> Result<Id> {
    Ok(args.parsed(&LEDGER_ID)?.unwrap_or_else(|| system.new_id()))
}

fn repository(system: &System<'_>, plan: &LedgerPlan, here: &RepositoryLocation) -> Result<Option<AbsPath>> {
    match plan.repository.as_deref() {
        None => Ok(here.repository.clone()),
        Some(NO_REPOSITORY) => Ok(None),
        Some(path) => Ok(Some(system.resolve_real(path).map_err(|it| it.within("repository"))?)),
    }
}

/// Makes a new ledger the usual one here, or says that it is not. Either way it stands.
fn announced(mut brief: LedgerBrief, system: &System<'_>, here: &RepositoryLocation, dir: AbsPath) -> LedgerBrief {
    let obstacle = match here.remember(system, &dir) {
        _ if system.variable("AGENTKIT_LEDGER").is_some() => Some("AGENTKIT_LEDGER is set".to_owned()),
        Ok(true) => None,
        Ok(false) => Some("another is open here".to_owned()),
        Err(failure) => Some(failure.to_string()),
    };
    brief
        .notes
        .extend(obstacle.map(|obstacle| format!("Name it with {LEDGER} from now on: {obstacle}")));
    LedgerBrief {
        ledger: Some(dir),
        ..brief
    }
}
