//! Beginning a ledger: empty under a contract, or whole from a plan.

use agentkit_core::base::document::Document;
use agentkit_core::base::id::Id;
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::orchestrate::ledger::plan::ContractContext;
use agentkit_core::orchestrate::ledger::{Ledger, LedgerDraft, LedgerPlan, LedgerUpdate};
use agentkit_core::protocol::contract::Contract;
use agentkit_core::protocol::inputs::CONTRACT_FILE;

use super::pointers::CurrentProject;
use super::{LEDGER_VARIABLE, LEDGERS_FOLDER, LOCK_WAIT_MS};
use crate::failure::{Failure, Result};
use crate::installation::{self, VERIFY_SKILL, VERSION, orchestrate_skill};
use crate::platform::store::{NewState, StateFolder};
use crate::platform::system::System;
use crate::services::state_root::{self, NO_REPOSITORY};

/// Where a new ledger goes, and what it is called.
pub struct NewLedgerOptions {
    /// The folder that holds the ledgers, if not the usual one.
    pub state_root: Option<String>,
    /// The ledger's id, if not a random one.
    pub ledger_id: Option<Id>,
    /// Whether the state root may be inside the contract's repository.
    pub allow_repository_state: bool,
}

/// A request for an empty ledger.
pub struct InitRequest {
    pub contract: Contract,
    pub options: NewLedgerOptions,
}

/// An empty ledger that has been stored.
pub struct CreatedLedger {
    pub ledger: Ledger,
    pub dir: AbsPath,
    pub state_root: AbsPath,
}

/// A request for a contract, a ledger and its graph.
pub struct PlanRequest {
    pub plan: Document<LedgerPlan>,
    /// What a refusal calls the plan, such as its file's name.
    pub plan_name: String,
    /// Whether to check the plan, and make nothing.
    pub is_dry_run: bool,
    pub options: NewLedgerOptions,
}

/// What came of a plan.
pub struct PlanReport {
    /// The ledger, with the plan's nodes and edges.
    pub ledger: Ledger,
    /// The acceptance items that no node answers for.
    pub unassigned_items: Vec<String>,
    /// The ledger's folder. A dry run makes none.
    pub dir: Option<AbsPath>,
    pub default_obstacle: Option<DefaultObstacle>,
}

/// Why a new ledger has not become the default one, so that later commands must name it.
pub enum DefaultObstacle {
    /// The environment names a ledger.
    VariableIsSet,
    /// Another ledger is open in this project.
    AnotherIsOpen,
    /// The pointer to the ledger could not be stored.
    NotRemembered(Failure),
}

/// A ledger that has passed every check, and is not stored yet.
struct NewLedger<'a> {
    ledger: Ledger,
    contract: Contract,
    state_root: AbsPath,
    folder: StateFolder<'a>,
}

/// Stores an empty ledger under a sealed contract.
pub async fn init(system: &System<'_>, request: InitRequest) -> Result<CreatedLedger> {
    let id = request.options.id(system);
    let new = NewLedger::check(system, id, request.contract, &request.options)?;
    new.store(None).await?;
    Ok(CreatedLedger {
        ledger: new.ledger,
        dir: new.folder.path,
        state_root: new.state_root,
    })
}

/// Makes a contract, a ledger and its graph from a plan, and makes that ledger the default one of this project.
pub async fn plan(system: &System<'_>, request: PlanRequest) -> Result<PlanReport> {
    let project = CurrentProject::here(system).await?;
    let id = request.options.id(system);
    let contract = contract_from_plan(system, &request, &id, &project)?;
    let new = NewLedger::check(system, id, contract, &request.options)?;

    let new_id = Box::new(|| system.new_id());
    let mut draft = LedgerDraft::with_contract(new.contract.clone(), &new.ledger, &new.folder, system.now(), new_id);
    draft
        .lay_out(&request.plan)
        .map_err(|problem| problem.within(&request.plan_name))?;
    let mut report = PlanReport {
        ledger: draft.ledger().clone(),
        unassigned_items: request.plan.unassigned_items(),
        dir: None,
        default_obstacle: None,
    };
    if request.is_dry_run {
        return Ok(report);
    }

    new.store(Some(&draft.finish().update)).await?;
    // The whole graph is the journal's one event after the beginning.
    report.ledger.revision = 1;
    report.default_obstacle = remember(system, &project, &new.folder.path);
    report.dir = Some(new.folder.path);
    Ok(report)
}

/// Makes the ledger in `dir` the default one of this project, or says why it is not.
pub async fn make_default(system: &System<'_>, dir: &AbsPath) -> Result<Option<DefaultObstacle>> {
    let project = CurrentProject::here(system).await?;
    Ok(remember(system, &project, dir))
}

impl NewLedgerOptions {
    fn id(&self, system: &System<'_>) -> Id {
        self.ledger_id.clone().unwrap_or_else(|| system.new_id())
    }
}

impl<'a> NewLedger<'a> {
    fn check(system: &'a System<'a>, id: Id, contract: Contract, options: &NewLedgerOptions) -> Result<Self> {
        let ledger = Ledger::begin(id, &contract, orchestrate_skill(), VERSION, system.now())?;
        let state_root = system.state_root(options.state_root.as_deref(), "orchestrate")?;
        if !options.allow_repository_state {
            state_root::expect_outside_named(system, &state_root, &contract.environment.repository)?;
        }
        let folder = StateFolder {
            system,
            path: state_root.join(LEDGERS_FOLDER).join(&ledger.ledger_id),
        };
        Ok(Self {
            ledger,
            contract,
            state_root,
            folder,
        })
    }

    /// Stores the ledger and its contract, with `first_update` if there is one: all of that or none.
    async fn store(&self, first_update: Option<&LedgerUpdate>) -> Result<()> {
        let files = [(CONTRACT_FILE, json::pretty(self.contract.json()))];
        let state = NewState::new(&self.ledger, first_update, self.ledger.created_at, &files)?;
        state
            .create_or_take_over(self.folder.system, &self.folder.path, LOCK_WAIT_MS)
            .await
    }
}

fn contract_from_plan(
    system: &System<'_>,
    request: &PlanRequest,
    id: &Id,
    project: &CurrentProject,
) -> Result<Contract> {
    let repository = match request.plan.repository.as_deref() {
        None => project.work_tree.clone(),
        Some(NO_REPOSITORY) => None,
        Some(path) => {
            let real_path = system.resolve_real(path);
            Some(real_path.map_err(|failure| failure.within("repository"))?)
        }
    };
    let context = ContractContext {
        contract_id: id,
        repository: repository.as_deref().unwrap_or(NO_REPOSITORY),
        orchestrator: &orchestrate_skill(),
        verifier: &installation::skill(VERIFY_SKILL),
    };
    let contract = request.plan.to_contract(&context);
    Ok(contract.map_err(|problem| problem.within(&request.plan_name))?)
}

/// Stores a pointer to a new ledger. The ledger stands whatever becomes of that, so nothing here is a failure.
fn remember(system: &System<'_>, project: &CurrentProject, dir: &AbsPath) -> Option<DefaultObstacle> {
    let is_only_one = project.remember(system, dir);
    if system.variable(LEDGER_VARIABLE).is_some() {
        return Some(DefaultObstacle::VariableIsSet);
    }
    match is_only_one {
        Ok(true) => None,
        Ok(false) => Some(DefaultObstacle::AnotherIsOpen),
        Err(failure) => Some(DefaultObstacle::NotRemembered(failure)),
    }
}
