//! The one way to start a program that is not agentkit's own helper, such as a check or a reviewer.

use agentkit_core::verify::sandbox::{CommandToConfine, Confinement, Engine, SEATBELT_PROGRAM, Sandbox};

use super::{Child, OrCannot, System};
use crate::failure::{Result, fail};
use crate::platform::host::Program;

impl System<'_> {
    /// Starts `program` in a process group of its own. With no `sandbox`, it has all the rights of the user.
    ///
    /// Nothing outside `platform` can start a child in another way.
    pub fn launch(&self, program: &Program, sandbox: Option<&Sandbox>) -> Result<Child<'_>> {
        let Some(sandbox) = sandbox else {
            return self.spawn(program);
        };
        let engine = &sandbox.settings.engine;
        let words = program.words();
        let command = CommandToConfine {
            words: &words,
            variables: &program.env,
        };
        let confinement = sandbox.confine(self, &command);
        self.prepare_folders(&confinement)?;

        let mut engine_words = self.engine_program(engine)?;
        engine_words.extend(engine.arguments(self, &confinement.policy, &program.cwd, &words));
        // The engine's program starts unconfined. In the checkout, a relative `LD_LIBRARY_PATH` would have it load the
        // commit's code. macOS gives its own programs no such variables.
        let folder = if *engine == Engine::Seatbelt { &program.cwd } else { "/" };
        let confined = Program {
            path: engine_words.remove(0),
            args: engine_words,
            cwd: folder.to_owned(),
            env: confinement.variables,
            ..program.clone()
        };

        let mut child = self.spawn(&confined)?;
        child.is_in_bubblewrap = matches!(engine, Engine::Bubblewrap { .. });
        Ok(child)
    }

    /// The words that start an engine's program.
    fn engine_program(&self, engine: &Engine) -> Result<Vec<String>> {
        match engine {
            Engine::Bubblewrap { program, .. } => Ok(vec![program.to_string()]),
            Engine::Seatbelt => Ok(vec![SEATBELT_PROGRAM.to_owned()]),
            Engine::Landlock { .. } => self.host.landlock_launcher().or_cannot("start", "Landlock's launcher"),
        }
    }

    /// Makes the private folders, and takes out any link that an earlier command has left where something is mounted.
    fn prepare_folders(&self, confinement: &Confinement) -> Result<()> {
        for folder in &confinement.folders {
            self.make_scratch_dirs(folder)?;
        }
        for point in confinement.policy.mount_points() {
            match self.host.read_link(&point) {
                Ok(_) => self.host.remove_file(&point).or_cannot("remove", &point)?,
                // It is no link, or is not there.
                Err(errno) if errno.is("EINVAL") || errno.is("ENOENT") || errno.is("ENOTDIR") => {}
                Err(_) => fail!(CheckRuntimeFailure, "an earlier command has made {point} unreadable"),
            }
        }
        Ok(())
    }
}
