//! The package managers, and how each is called.

use super::PNPM_WORKSPACE;
use super::package::Package;
use crate::shell::CommandLine;
use crate::verify::detect::DetectedCommand;
use crate::verify::detect::part::Program;
use crate::verify::detect::tree::{Tree, joined};

pub(super) const NODE: Program = Program {
    name: "node",
    source: "Node.js from https://nodejs.org",
};

/// The files that show which manager a package uses. The first that it has counts.
const SIGNS: &[(&str, ManagerKind)] = &[
    ("pnpm-lock.yaml", ManagerKind::Pnpm),
    ("bun.lock", ManagerKind::Bun),
    ("bun.lockb", ManagerKind::Bun),
    ("yarn.lock", ManagerKind::Yarn),
    ("package-lock.json", ManagerKind::Npm),
    ("npm-shrinkwrap.json", ManagerKind::Npm),
    (PNPM_WORKSPACE, ManagerKind::Pnpm),
    ("bunfig.toml", ManagerKind::Bun),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ManagerKind {
    Npm,
    Pnpm,
    /// Yarn 1.
    Yarn,
    /// Yarn 2 or later.
    Berry,
    Bun,
}

/// The package manager of a workspace.
pub(super) struct Manager {
    pub kind: ManagerKind,
    /// The file that names it.
    source: String,
    has_lock_file: bool,
    /// Whether only Corepack has the version that the project asks for.
    needs_corepack: bool,
}

impl Manager {
    pub fn of(tree: &Tree<'_>, root: &Package) -> Self {
        let folder = root.folder.as_str();
        let signs: Vec<_> = SIGNS.iter().filter(|(file, _)| tree.has(folder, file)).collect();
        let named = root
            .manifest
            .get("packageManager")
            .and_then(|it| ManagerKind::parse(it.as_str()?));
        // A project with the lock files of two managers works with either.
        let usable = signs
            .iter()
            .min_by_key(|(_, kind)| !tree.has_program(kind.program().name));
        let (source, mut kind) = match (named, usable) {
            (Some(kind), _) => (super::MANIFEST, kind),
            (None, Some(sign)) => **sign,
            (None, None) => (super::MANIFEST, ManagerKind::Npm),
        };

        let has_lock_file = signs.iter().any(|(file, owner)| {
            owner.program().name == kind.program().name && (file.contains("lock") || file.contains("shrinkwrap"))
        });
        if kind == ManagerKind::Yarn && named.is_none() && tree.has(folder, ".yarnrc.yml") {
            kind = ManagerKind::Berry;
        }
        // Any Yarn hands over to a release that the project holds.
        let holds_release = tree.text(folder, ".yarnrc.yml").contains("yarnPath") && tree.has_program("yarn");
        let lacks_version = match kind {
            ManagerKind::Berry => !holds_release,
            ManagerKind::Pnpm | ManagerKind::Yarn => !tree.has_program(kind.program().name),
            ManagerKind::Npm | ManagerKind::Bun => false,
        };
        let needs_corepack = lacks_version && named.is_some() && tree.has_program("corepack");
        Self {
            kind,
            source: joined(folder, source),
            has_lock_file,
            needs_corepack,
        }
    }

    /// The programs that it needs.
    pub fn programs(&self) -> Vec<Program> {
        match self.kind {
            ManagerKind::Bun => vec![self.kind.program()],
            _ if self.needs_corepack => vec![NODE],
            _ => vec![NODE, self.kind.program()],
        }
    }

    /// The command that installs a workspace's dependencies, and changes none of its files.
    pub fn install(&self, folder: &str) -> DetectedCommand {
        let options: &[&str] = match (self.kind, self.has_lock_file) {
            // This follows a lock file as `npm ci` does, and also works where that is out of date.
            (ManagerKind::Npm, _) => &["--no-save", "--no-audit", "--no-fund"],
            (ManagerKind::Pnpm | ManagerKind::Bun, true) => &["--frozen-lockfile"],
            (ManagerKind::Pnpm, false) => &["--no-frozen-lockfile"],
            (ManagerKind::Yarn, _) => &["--pure-lockfile", "--non-interactive"],
            (ManagerKind::Berry, true) => &["--immutable"],
            (ManagerKind::Berry, false) => &["--no-immutable"],
            (ManagerKind::Bun, false) => &["--no-save"],
        };
        let reason = format!("{} is for {}", self.source, self.kind.program().name);
        DetectedCommand::in_folder(folder, self.command(&["install"]).with(options), reason)
    }

    /// The command that runs a script, and hands it these arguments.
    pub fn run(&self, script: &str, arguments: &[&str]) -> CommandLine {
        // `bun test` is Bun's own runner.
        let command = match script == "test" && self.kind != ManagerKind::Bun {
            true => self.command(&["test"]),
            false => self.command(&["run", script]),
        };
        match self.kind == ManagerKind::Npm && !arguments.is_empty() {
            true => command.with(["--"]).with(arguments),
            false => command.with(arguments),
        }
    }

    /// The command that starts a program of the project's dependencies, and never fetches one.
    pub fn exec(&self, words: &[String]) -> CommandLine {
        let start: &[&str] = match self.kind {
            ManagerKind::Npm => &["exec", "--no", "--"],
            ManagerKind::Pnpm | ManagerKind::Berry => &["exec"],
            ManagerKind::Yarn => &["exec", "--"],
            ManagerKind::Bun => &["run"],
        };
        self.command(start).with(words)
    }

    /// The manager with these arguments.
    pub fn command(&self, arguments: &[&str]) -> CommandLine {
        let name = self.kind.program().name;
        match self.needs_corepack {
            true => CommandLine::new("corepack", [name]).with(arguments),
            false => CommandLine::new(name, arguments),
        }
    }
}

impl ManagerKind {
    /// Reads a `packageManager` such as `pnpm@10.33.0`.
    fn parse(text: &str) -> Option<Self> {
        let (name, version) = text.split_once('@').unwrap_or((text, "1."));
        match name {
            "npm" => Some(Self::Npm),
            "pnpm" => Some(Self::Pnpm),
            "yarn" if version.starts_with("1.") => Some(Self::Yarn),
            "yarn" => Some(Self::Berry),
            "bun" => Some(Self::Bun),
            _ => None,
        }
    }

    fn program(self) -> Program {
        let (name, source) = match self {
            Self::Npm => ("npm", "Node.js from https://nodejs.org"),
            Self::Pnpm => ("pnpm", "pnpm from https://pnpm.io/installation"),
            Self::Yarn | Self::Berry => ("yarn", "Yarn from https://yarnpkg.com"),
            Self::Bun => ("bun", "Bun from https://bun.sh"),
        };
        Program { name, source }
    }
}
