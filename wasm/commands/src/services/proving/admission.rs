//! Refuses checks that would test something other than the commit.

use agentkit_core::base::path::AbsPath;
use agentkit_core::languages::PYTHON;
use agentkit_core::protocol::inputs::Inputs;

use super::RunPlan;
use crate::failure::{Result, fail};
use crate::platform::system::System;
use crate::services::checkout::{self, CheckoutIsolation, PythonSource};

impl RunPlan<'_> {
    /// Refuses what can be told before `tree` is filled: a path into the user's tree, or packages in their home.
    pub fn admit_checks(&self, system: &System<'_>, tree: &AbsPath) -> Result<()> {
        let profile = &self.inputs.profile;
        let isolation = CheckoutIsolation::new(system, &self.state, tree);
        for check in profile.l0_checks.iter() {
            isolation.admit_arguments(&check.argv)?;
        }
        isolation.admit_home(&self.revision.paths(), &isolation.environment(profile))
    }

    /// Looks up the checks' programs, now that set-up has run, and refuses those that would not test the commit.
    pub fn locate_programs(&self, system: &System<'_>, tree: &AbsPath) -> Result<Inputs> {
        let isolation = CheckoutIsolation::new(system, &self.state, tree);
        let environment = isolation.environment(&self.inputs.profile);
        let locate = |name: &str| {
            if let Some(path) = isolation.find_program(name, &environment) {
                return Ok(path.to_string());
            }
            // If the user has it only in their own tree, that is the more useful refusal.
            let users_path = system.variable("PATH").unwrap_or_default();
            if let Some(path) = system.find_program(name, users_path, &self.origin.dir) {
                isolation.admit_program(&path)?;
            }
            fail!(
                InvalidInput,
                "found no program `{name}` for a check, on PATH or in the checkout",
                hint = "name it by its path, or install it with --setup"
            )
        };
        let inputs = self.inputs_with_programs(system, &locate)?;

        for executable in inputs.profile.runtime.executable_paths.values() {
            isolation.admit_program(executable)?;
            checkout::expect_interpreter(system, executable)?;
        }
        Ok(inputs)
    }

    /// Refuses checks whose Python would import something in place of the commit. `inputs` has their programs.
    pub async fn admit_pythons(&self, system: &System<'_>, tree: &AbsPath, inputs: &Inputs) -> Result<PythonSource> {
        let paths = &self.revision.paths();
        let mut source = PythonSource::Checkout;
        if !PYTHON.is_used_by(paths) {
            return Ok(source);
        }
        let isolation = CheckoutIsolation::new(system, &self.state, tree);
        let environment = isolation.environment(&self.inputs.profile);
        for check in inputs.profile.l0_checks.iter() {
            let Some(executable) = inputs.profile.runtime.executable_paths.get(check.argv.head()) else {
                continue;
            };
            let admitted = isolation.admit_python(executable, &check.argv, paths, &environment);
            if admitted.await? == PythonSource::Machine {
                source = PythonSource::Machine;
            }
        }
        Ok(source)
    }
}
