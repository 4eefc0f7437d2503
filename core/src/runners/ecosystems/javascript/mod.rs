//! JavaScript and TypeScript.

mod browsers;
mod checkers;
mod packages;
mod test_runners;

use crate::languages::{JAVASCRIPT, VUE};
use crate::runners::ecosystem::{RunnerEcosystem, Wrapper};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "JavaScript",
    languages: &[&JAVASCRIPT, &VUE],
    parts: &[
        &browsers::TOOLS,
        &checkers::TOOLS,
        &packages::TOOLS,
        &test_runners::TOOLS,
    ],
    wrappers: &[
        Wrapper::new(&["npx"], &["-p", "--package"]),
        Wrapper::new(&["bunx"], &["-p", "--package"]),
        Wrapper::new(&["bun", "x"], &["-p", "--package"]),
        Wrapper::new(&["npm", "exec"], &["-p", "--package"]),
        Wrapper::new(&["pnpx"], &[]),
        Wrapper::new(&["pnpm", "exec"], &[]),
        Wrapper::new(&["pnpm", "dlx"], &[]),
        Wrapper::new(&["yarn", "exec"], &[]),
        Wrapper::new(&["yarn", "dlx"], &[]),
        Wrapper::new(&["corepack"], &[]),
        Wrapper::new(&["cross-env"], &[]),
        Wrapper::new(&["dotenv"], &["-e", "-c", "-v"]),
        Wrapper::new(&["c8"], &["-r", "--reporter"]),
        Wrapper::new(&["nyc"], &["-r", "--reporter"]),
    ],
    listing_options: &["--listTests"],
    idle_options: &["--init", "--showConfig"],
    ..RunnerEcosystem::EMPTY
};
