//! Whether an unfinished run may go on, and with what.
//!
//! The first command line may be given again, but it must not seem to ask for more than the run does.

use serde::{Deserialize, Serialize};

use super::config::Config;
use super::proof::Observations;
use super::run::{OwnCheckout, Run, RunState};
use crate::base::error::Invalid;
use crate::base::json::Value;
use crate::base::path::AbsPath;
use crate::base::variable::Variable;
use crate::invalid;
use crate::protocol::inputs::Inputs;

/// What a caller asks of the run that it resumes.
pub struct ResumeDemands<'a> {
    /// The checks, set-up, variables and protected paths that it names.
    pub config: &'a Config,
    pub requirements: &'a [&'a str],
    pub contract: Option<&'a Value>,
    pub profile: Option<&'a Value>,
    /// Whether the checks are to have been tried on the base.
    pub expects_failure_on_base: bool,
}

/// What a run was begun with.
pub struct RunBeginnings<'a> {
    pub inputs: &'a Inputs,
    pub observations: &'a Observations,
    /// The variables that were given a value.
    pub values: &'a [(String, String)],
}

/// Something that a caller asks for, and that the run was begun without.
#[derive(Debug, PartialEq, Eq)]
pub enum UnmetDemand {
    /// A check, a protected path, a requirement, a set-up command or a variable, in a few words.
    Described(String),
    /// The run has another contract.
    Contract,
    /// The run has another profile.
    Profile,
    /// The checks were not tried on the base.
    ChecksOnBase,
}

impl ResumeDemands<'_> {
    /// All that is asked for here, and that the run lacks.
    pub fn unmet_by(&self, begun: &RunBeginnings<'_>) -> Vec<UnmetDemand> {
        let Inputs { contract, profile } = begun.inputs;
        let mut unmet = Vec::new();

        unmet.extend(self.config.unmet_by(profile).into_iter().map(UnmetDemand::Described));
        for text in self.requirements {
            if contract.acceptance.iter().all(|item| *item.requirement != **text) {
                unmet.push(UnmetDemand::Described(format!("the requirement `{text}`")));
            }
        }

        if self.contract.is_some_and(|given| given != contract.json()) {
            unmet.push(UnmetDemand::Contract);
        }
        if self.profile.is_some_and(|given| given != profile.json()) {
            unmet.push(UnmetDemand::Profile);
        }

        for command in &self.config.setup {
            if begun.observations.setup.iter().all(|ran| ran.argv != command.words()) {
                unmet.push(UnmetDemand::Described(format!("the set-up `{command}`")));
            }
        }
        for variable in &self.config.env {
            unmet.extend(self.unmet_variable(variable, begun).map(UnmetDemand::Described));
        }
        if self.expects_failure_on_base && begun.observations.on_base.is_empty() {
            unmet.push(UnmetDemand::ChecksOnBase);
        }
        unmet
    }

    /// A variable's value may be a secret, so it is not repeated.
    fn unmet_variable(&self, variable: &Variable, begun: &RunBeginnings<'_>) -> Option<String> {
        let name = &variable.name;
        match &variable.value {
            Some(value) if begun.values.contains(&(name.clone(), value.clone())) => None,
            Some(_) => Some(format!("that value of {name}")),
            // A profile that is given has its own list of variables, on the first command line too.
            None if self.profile.is_some() || begun.inputs.profile.passes_on(name) => None,
            None => Some(format!("the variable {name}")),
        }
    }
}

/// The checkout in which the run that is stored in `run_dir` can go on. Refuses a run that is over, or that has none.
pub fn checkout_to_resume<'a>(run: &'a Run, run_dir: &AbsPath) -> Result<&'a OwnCheckout, Invalid> {
    if run.is_over() {
        // This fails, and says which state the run has ended in.
        run.expect(RunState::SmokePassed)?;
    }
    match &run.checkout {
        Some(checkout) => Ok(checkout),
        None => Err(invalid!("`verify run` did not begin {run_dir}, so it cannot resume it")),
    }
}

/// What the user has asked of a run's proof. The key and the traces are not kept, or the reviewer could come across them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedProofOptions {
    /// Where the proof goes, if not into the run's folder.
    pub out: Option<AbsPath>,
    pub is_signed: bool,
    /// Whether traces were given whose audits are not stored yet.
    pub lacks_audits: bool,
}

/// What a caller must give again, or the proof would be less than was first asked for.
#[derive(Debug, PartialEq, Eq)]
pub enum MissingProofInput {
    Key,
    Traces,
}

impl SavedProofOptions {
    /// The options of a run that was begun with the `earlier` ones, and is resumed with these.
    pub fn resuming(mut self, earlier: &Self) -> Result<Self, MissingProofInput> {
        if earlier.is_signed && !self.is_signed {
            return Err(MissingProofInput::Key);
        }
        if earlier.lacks_audits && !self.lacks_audits {
            return Err(MissingProofInput::Traces);
        }
        if self.out.is_none() {
            self.out.clone_from(&earlier.out);
        }
        Ok(self)
    }
}

/// Why a kept checkout can be trusted only if it is found as it was last seen.
#[derive(Debug, PartialEq, Eq)]
pub enum TreeDoubt {
    /// The machine has restarted. Nothing flushes what checks write, so a power cut may have taken some of it.
    Restart,
    /// A reviewer was started, and was never seen to leave the tree alone.
    UnfinishedReview,
}

impl TreeDoubt {
    /// The doubt about a tree that was last whole in the boot `last_boot`, if there is one.
    pub fn find(last_boot: &str, current_boot: &str, is_under_review: bool) -> Option<Self> {
        if last_boot != current_boot {
            Some(Self::Restart)
        } else if is_under_review {
            Some(Self::UnfinishedReview)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::digest::Digest;
    use crate::base::json::json;
    use crate::base::time::Timestamp;
    use crate::protocol::check::Identities;
    use crate::protocol::profile::Profile;
    use crate::protocol::review::IsolationAssurance;
    use crate::protocol::{samples, scaffold};
    use crate::verify::proof::ExecutedCommand;
    use crate::verify::run::{NetworkAssurance, RunStart};

    const BEGUN_WITH: &str = "checks = ['make test']\nprotect = ['tests']\nenv = ['CI', 'MODE=fast']";

    fn config(toml: &str) -> Config {
        Config::parse(toml.as_bytes()).unwrap()
    }

    fn inputs() -> Inputs {
        let id = "id".parse().unwrap();
        let contract = samples::contract(json!({}));
        let config = config(BEGUN_WITH);
        let recipe = config.recipe::<()>(&contract, &[], Vec::new(), &|_| Ok("/bin/make".into()));
        let profile = Profile::stored(scaffold::profile_for(&id, recipe.unwrap())).unwrap();
        Inputs { contract, profile }
    }

    /// What a run that was begun with `BEGUN_WITH`, the sample contract and the set-up `npm ci` lacks.
    fn unmet(inputs: &Inputs, demands: &ResumeDemands<'_>) -> Vec<UnmetDemand> {
        let setup = ExecutedCommand {
            argv: vec!["npm".into(), "ci".into()],
            exit_code: Some(0),
            log_digest: Digest::of_bytes(b""),
        };
        demands.unmet_by(&RunBeginnings {
            inputs,
            observations: &Observations {
                setup: vec![setup],
                ..Observations::default()
            },
            values: &config(BEGUN_WITH).values(),
        })
    }

    fn demanding(config: &Config) -> ResumeDemands<'_> {
        ResumeDemands {
            config,
            requirements: &[],
            contract: None,
            profile: None,
            expects_failure_on_base: false,
        }
    }

    fn run(status: RunState, checkout: Option<OwnCheckout>) -> Run {
        let start = RunStart {
            run_id: "one".parse().unwrap(),
            nonce: "nonce".parse().unwrap(),
            skill: samples::skill(),
            artifact: samples::artifact(json!({})),
            workdir: "/tree".parse().unwrap(),
            checkout,
            repository_identity: "shop".to_owned(),
            is_shallow: false,
            executables: Identities::new(),
            argument_files: Identities::new(),
            network: NetworkAssurance::NotRequired,
            assurance: IsolationAssurance::UserRelayed,
        };
        Run {
            status,
            ..Run::begin(&inputs(), start, Timestamp::from_millis(0))
        }
    }

    #[test]
    fn only_an_unfinished_run_in_a_checkout_of_our_own_is_resumed() {
        let own = Some(OwnCheckout {
            origin: "/repo".parse().unwrap(),
            untracked: Default::default(),
        });
        for (status, checkout, expected) in [
            (RunState::Initialized, own.clone(), "/repo"),
            (RunState::SmokePassed, own.clone(), "/repo"),
            (RunState::ReviewRecorded, own.clone(), "/repo"),
            (RunState::Terminal, own.clone(), "it is over"),
            (RunState::Aborted, own.clone(), "it is over"),
            (RunState::SmokePassed, None, "did not begin /runs/one"),
        ] {
            let answer = match checkout_to_resume(&run(status, checkout), &"/runs/one".parse().unwrap()) {
                Ok(checkout) => checkout.origin.to_string(),
                Err(refusal) => refusal.to_string(),
            };
            assert!(answer.contains(expected), "{status:?}: {answer}");
        }
    }

    #[test]
    fn a_run_goes_on_only_with_the_settings_that_it_has() {
        let inputs = inputs();
        for (toml, expected) in [
            ("", None),
            (BEGUN_WITH, None),
            ("setup = ['npm ci']\nprotect = ['tests/unit']\ntimeout = 5", None),
            ("checks = ['make lint']", Some("the check `make lint`")),
            ("protect = ['src']", Some("the protection of src")),
            ("setup = ['npm install']", Some("the set-up `npm install`")),
            ("env = ['MODE=secret']", Some("that value of MODE")),
            ("env = ['TOKEN']", Some("the variable TOKEN")),
        ] {
            let expected = expected.map(|words| UnmetDemand::Described(words.into()));
            assert_eq!(
                unmet(&inputs, &demanding(&config(toml))),
                Vec::from_iter(expected),
                "{toml}"
            );
        }
    }

    #[test]
    fn the_runs_own_documents_may_be_given_again_and_no_others() {
        let inputs = inputs();
        let with_a_variable = config("env = ['TOKEN']");
        let same = ResumeDemands {
            requirements: &["It adds"],
            contract: Some(inputs.contract.json()),
            profile: Some(inputs.profile.json()),
            ..demanding(&with_a_variable)
        };
        assert_eq!(unmet(&inputs, &same), []);

        let other_document = json!({});
        let others = ResumeDemands {
            requirements: &["It subtracts"],
            contract: Some(&other_document),
            profile: Some(&other_document),
            expects_failure_on_base: true,
            ..same
        };
        let expected = [
            UnmetDemand::Described("the requirement `It subtracts`".into()),
            UnmetDemand::Contract,
            UnmetDemand::Profile,
            UnmetDemand::ChecksOnBase,
        ];
        assert_eq!(unmet(&inputs, &others), expected);
    }

    #[test]
    fn a_resumed_proof_is_no_less_than_was_asked_for() {
        let plain = SavedProofOptions::default;
        let signed = || SavedProofOptions {
            is_signed: true,
            ..plain()
        };
        let traced = || SavedProofOptions {
            lacks_audits: true,
            ..plain()
        };
        let at = |path: &str| SavedProofOptions {
            out: path.parse().ok(),
            ..plain()
        };
        for (earlier, now, expected) in [
            (signed(), plain(), Err(MissingProofInput::Key)),
            (traced(), signed(), Err(MissingProofInput::Traces)),
            (signed(), signed(), Ok(signed())),
            (plain(), traced(), Ok(traced())),
            (at("/first.zip"), plain(), Ok(at("/first.zip"))),
            (at("/first.zip"), at("/second.zip"), Ok(at("/second.zip"))),
        ] {
            assert_eq!(now.resuming(&earlier), expected, "{earlier:?}");
        }
    }

    #[test]
    fn a_tree_is_doubted_after_a_restart_or_an_unfinished_review() {
        for (boot, is_under_review, expected) in [
            ("first", false, None),
            ("first", true, Some(TreeDoubt::UnfinishedReview)),
            ("second", false, Some(TreeDoubt::Restart)),
            ("second", true, Some(TreeDoubt::Restart)),
        ] {
            assert_eq!(TreeDoubt::find("first", boot, is_under_review), expected);
        }
    }
}
