//! The sandbox of a run: choosing its engine, making its private folders, and telling when it is to blame.

mod engine;

use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::sandbox::{CommandToConfine, Role, Sandbox, SandboxChoice, SandboxSettings, Seed};
pub use engine::{EngineSearch, can_nest, try_engines};

use crate::failure::Result;
use crate::platform::git::Git;
use crate::platform::host::Program;
use crate::platform::system::System;

/// The engine that the user has asked for by its variable.
pub fn choice(system: &System<'_>) -> Result<SandboxChoice> {
    match system.variable(SandboxChoice::VARIABLE) {
        Some(value) => Ok(value.parse()?),
        None => Ok(SandboxChoice::Any),
    }
}

/// The sandbox for the commands of that role in a checkout's `tree`.
pub fn around(system: &System<'_>, settings: &SandboxSettings, tree: &AbsPath, role: Role) -> Sandbox {
    Sandbox {
        settings: settings.clone(),
        role,
        tree: tree.clone(),
        inputs: Git::in_checkout(system, tree).borrowed_objects(),
        outputs: Vec::new(),
    }
}

/// Makes a sandbox's private folders anew, for commands with these variables and a commit with these `paths`.
pub fn furnish(system: &System<'_>, sandbox: &Sandbox, variables: &[(String, String)], paths: &[&str]) -> Result<()> {
    // This fails if anything is left, such as a link that would lead the new files astray.
    system.remove_all(&sandbox.folder());
    system.make_dir(&sandbox.folder())?;

    let mut last_folder = sandbox.folder();
    for (path, seed) in sandbox.seeds(system, variables, paths) {
        let folder = path.join("..");
        if folder != last_folder {
            system.make_scratch_dirs(&folder)?;
            last_folder = folder;
        }
        match seed {
            Seed::Link(target) => system.make_link(&target, &path)?,
            // A cache does without an entry that has gone, or cannot be read.
            Seed::Copy(original) => {
                if let Ok(bytes) = system.read(&original) {
                    system.create(&path, &bytes)?;
                }
            }
            Seed::Text(text) => system.create(&path, text.as_bytes())?,
        }
    }
    Ok(())
}

/// Why the sandbox is the likely cause that `program` failed with this `output`, and the next step, if it is.
pub fn blame(system: &System<'_>, sandbox: &Sandbox, program: &Program, output: &str) -> Option<String> {
    let command = CommandToConfine {
        words: &program.words(),
        variables: &program.env,
    };
    Some(sandbox.obstacle(system, &command, output)?.to_string())
}
