//! Whether Python would import a commit's own code, or some other copy of it.

use std::collections::{BTreeMap, BTreeSet};

use super::trouble::{package_key, python_dependencies};
use crate::base::json;
use crate::base::path::{AbsPath, file_name};
use crate::shell::{Script, ShellStep};
use crate::verify::change::is_test_material;

/// A folder with one of these is the top of a Python project.
const MANIFESTS: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg"];

/// The folders of a project from which its code is imported only once it is installed.
const SOURCE_FOLDERS: &[&str] = &["src", "lib", "python"];

/// Names that every project has, and that none is imported by.
const NOT_IMPORTED: &[&str] = &["__init__", "__main__", "conftest", "noxfile", "setup"];

/// Names that unrelated projects share, so that the name alone does not make a copy.
const COMMONPLACE: &[&str] = &[
    "api",
    "app",
    "benchmarks",
    "cli",
    "common",
    "config",
    "core",
    "data",
    "doc",
    "docs",
    "example",
    "examples",
    "helpers",
    "lib",
    "main",
    "manage",
    "models",
    "run",
    "scripts",
    "settings",
    "src",
    "tasks",
    "test",
    "testing",
    "tests",
    "tools",
    "util",
    "utils",
    "version",
];

/// Programs that make the project's environment themselves, or need none, whichever Python is on `PATH`.
const SELF_SUFFICIENT: &[&str] = &[
    "cargo", "go", "hatch", "nox", "pdm", "pipenv", "pixi", "poetry", "rye", "tox", "uv",
];

/// The options of `uv run` that add nothing to the project's environment.
const UV_SWITCHES: &[&str] = &["--", "--frozen", "--locked", "--no-sync", "--offline", "--quiet", "-q"];

/// The options with which pip installs somewhere else than into its own environment.
const PIP_ELSEWHERE: &[&str] = &["--target", "-t", "--prefix", "--root", "--python", "--dry-run"];

/// A package or a lone module of a commit.
#[derive(Debug, Default, PartialEq)]
pub struct Module<'a> {
    /// Its folder or its file, from the top of the commit.
    pub path: &'a str,
    /// Its Python files, from the top of the commit.
    pub files: Vec<&'a str>,
}

/// The modules among a commit's files, by the names that import them.
pub fn modules<'a>(paths: &[&'a str]) -> BTreeMap<String, Module<'a>> {
    let mut projects = BTreeSet::from([""]);
    let mut packages = BTreeSet::new();
    for path in paths {
        if MANIFESTS.contains(&file_name(path)) && !is_test_material(path) {
            projects.insert(parent(path));
        } else if file_name(path) == "__init__.py" {
            packages.insert(parent(path));
        }
    }
    let is_a_source_folder = |folder| SOURCE_FOLDERS.contains(&file_name(folder)) && projects.contains(parent(folder));

    let mut modules = BTreeMap::<_, Module<'_>>::new();
    for file in paths.iter().copied().filter(|path| path.ends_with(".py")) {
        let folders: Vec<_> =
            std::iter::successors(Some(parent(file)), |it| (!it.is_empty()).then(|| parent(it))).collect();
        let Some(root) = folders
            .iter()
            .find(|it| projects.contains(*it) || is_a_source_folder(it))
        else {
            continue;
        };
        let outermost_package = folders
            .iter()
            .rfind(|it| it.len() > root.len() && packages.contains(*it));
        let path = outermost_package.copied().unwrap_or(file);
        let below_root = path.get(root.len()..).unwrap_or(path).trim_start_matches('/');
        let name = below_root.trim_end_matches(".py").replace('/', ".");
        if !NOT_IMPORTED.contains(&&*name) {
            let module = modules.entry(name).or_insert(Module {
                path,
                files: Vec::new(),
            });
            if module.path == path {
                module.files.push(file);
            }
        }
    }
    modules
}

/// Where Python finds a module's name.
pub struct ImportTarget<'a> {
    pub name: &'a str,
    /// The real path of a package's folder, or of a lone module's file.
    pub place: &'a AbsPath,
    pub tree: &'a AbsPath,
    /// The bytes of a file, if there is one.
    pub read: &'a dyn Fn(&AbsPath) -> Option<Vec<u8>>,
}

impl ImportTarget<'_> {
    /// Whether this is another copy of the commit's `module`, which the checks would test in its place.
    pub fn stands_in_for(&self, module: &Module<'_>) -> bool {
        let mut pairs = module.files.iter().filter_map(|file| {
            let theirs = self.place.join(crate::base::path::below(file, module.path)?);
            Some(((self.read)(&self.tree.join(file))?, (self.read)(&theirs)?))
        });
        if let Some(inside) = self.place.below(self.tree) {
            // Set-up may have installed the commit, or a release of the project that something else depends on.
            return inside.contains("site-packages/")
                && self.has_a_telling_name()
                && pairs.any(|(ours, theirs)| ours != theirs);
        }
        if self.has_a_telling_name() {
            return pairs.next().is_some();
        }
        self.has_the_layout_of(module) || pairs.any(|(ours, theirs)| ours == theirs && !ours.trim_ascii().is_empty())
    }

    /// Whether it has most of a package's own files, or lies where a lone module lies in the commit.
    fn has_the_layout_of(&self, module: &Module<'_>) -> bool {
        if module.files == [module.path] {
            return module.path.contains('/') && self.place.ends_with(&format!("/{}", module.path));
        }
        let own_files = module.files.iter().filter(|file| file_name(file) != "__init__.py");
        let own_files: Vec<_> = own_files
            .filter_map(|file| crate::base::path::below(file, module.path))
            .collect();
        let shared = own_files
            .iter()
            .filter(|file| (self.read)(&self.place.join(file)).is_some())
            .count();
        2 * shared > own_files.len()
    }

    fn has_a_telling_name(&self) -> bool {
        !COMMONPLACE.contains(&self.name.split('.').next().unwrap_or(self.name))
    }
}

/// Whether a check that is this program does not depend on the Python that is found around it.
pub fn is_self_sufficient(program: &str) -> bool {
    SELF_SUFFICIENT.contains(&file_name(program))
}

/// Whether a check may start Python at all. `git diff --check` and `tsc` do not.
pub fn may_start_python(argv: &[String]) -> bool {
    let may_start_it = |step: &ShellStep| match step.run() {
        Some(run) => run.runner.may_start_python,
        None => step.may_run_code(),
    };
    Script::from_argv(argv).steps.iter().any(may_start_it)
}

/// Whether each Python that a check starts looks in the working directory first, as `python -m` and `python a.py` do.
pub fn imports_from_here(argv: &[String]) -> bool {
    let words: Vec<_> = argv.iter().flat_map(|word| word.split([' ', '\n', ';'])).collect();
    let starts_here = |rest: &&[&str]| {
        let what_it_runs = rest
            .iter()
            .find(|word| ["-m", "-c", "-I", "-P"].contains(word) || word.ends_with(".py"));
        what_it_runs.is_some_and(|word| !["-I", "-P"].contains(word) && !word.trim_start_matches("./").contains('/'))
    };
    let pythons: Vec<_> = words
        .split(|word| file_name(word).starts_with("python"))
        .skip(1)
        .collect();
    // Any other step, such as a bare `pytest` or `make`, may start a Python of its own.
    let steps = Script::from_argv(argv)
        .steps
        .iter()
        .filter(|step| step.may_run_code())
        .count();
    !pythons.is_empty() && pythons.len() >= steps && pythons.iter().all(starts_here)
}

/// The tool of a plain `uv run TOOL`. If the project does not depend on it, uv starts the one on `PATH`.
pub fn tool_run_by_uv(argv: &[String]) -> Option<&str> {
    let [uv, run, rest @ ..] = argv else { return None };
    let tool = rest.iter().find(|word| !UV_SWITCHES.contains(&word.as_str()))?;
    let is_a_tool = !tool.starts_with('-') && !tool.starts_with("python");
    (file_name(uv) == "uv" && run == "run" && is_a_tool).then_some(tool)
}

/// Whether the project with this `pyproject.toml` depends on a tool or on a plugin of it, or is that tool.
pub fn provides_tool(manifest: &[u8], tool: &str) -> bool {
    let has_script =
        json::from_toml(manifest).is_ok_and(|it| it.pointer(&format!("/project/scripts/{tool}")).is_some());
    has_script
        || python_dependencies(manifest)
            .iter()
            .any(|package| package.starts_with(&package_key(tool)))
}

/// Where a command has pip install.
#[derive(Debug, PartialEq)]
pub enum PipInstall {
    /// Into the environment that its program belongs to.
    InPlace,
    Elsewhere,
}

impl PipInstall {
    /// `None` if the command is no `pip install`.
    pub fn of(argv: &[String]) -> Option<Self> {
        let is_pip = |word| file_name(word).trim_end_matches(|it: char| it.is_ascii_digit() || it == '.') == "pip";
        let arguments = match argv {
            [program, rest @ ..] if is_pip(program) => rest,
            [_, option, module, rest @ ..] if option == "-m" && module == "pip" => rest,
            _ => return None,
        };
        if arguments.iter().all(|word| word != "install") {
            return None;
        }
        let goes_elsewhere = |word: &String| PIP_ELSEWHERE.contains(&word.split('=').next().unwrap_or(word));
        Some(if arguments.iter().any(goes_elsewhere) {
            Self::Elsewhere
        } else {
            Self::InPlace
        })
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_are_named_as_they_are_imported() {
        let paths = [
            "setup.py",
            "lone.py",
            "flat/__init__.py",
            "flat/inner/__init__.py",
            "src/acme/shop/__init__.py",
            "parts/cart/pyproject.toml",
            "parts/cart/src/cart/__init__.py",
            "vendor/six/__init__.py",
        ];
        let modules = modules(&paths);
        assert_eq!(
            modules.keys().collect::<Vec<_>>(),
            ["acme.shop", "cart", "flat", "lone", "vendor.six"]
        );
        assert_eq!(
            modules["flat"],
            Module {
                path: "flat",
                files: vec!["flat/__init__.py", "flat/inner/__init__.py"]
            }
        );
    }

    #[test]
    fn a_copy_is_told_from_a_namesake() {
        let module = Module {
            path: "m",
            files: vec!["m/__init__.py"],
        };
        for (name, place, text, expected) in [
            ("shop", "/clone/shop", "other", true),
            ("shop", "/clone/shop", "ours", true),
            ("utils", "/unrelated/utils", "other", false),
            ("utils", "/clone/utils", "ours", true),
            ("shop", "/tree/m", "ours", false),
            ("shop", "/tree/.venv/site-packages/shop", "ours", false),
            ("shop", "/tree/.venv/site-packages/shop", "other", true),
        ] {
            let read = |path: &AbsPath| Some(if path.starts_with("/tree/m/") { "ours" } else { text }.into());
            let found = ImportTarget {
                name,
                place: &place.parse().unwrap(),
                tree: &"/tree".parse().unwrap(),
                read: &read,
            };
            assert_eq!(found.stands_in_for(&module), expected, "{place}: {text}");
        }
    }

    #[test]
    fn a_common_name_is_a_copy_if_its_files_are_named_alike() {
        let module = Module {
            path: "src/app",
            files: vec!["src/app/__init__.py", "src/app/calc.py"],
        };
        for (their_file, expected) in [("/other/app/calc.py", true), ("/other/app/views.py", false)] {
            let read =
                |path: &AbsPath| (path.starts_with("/tree") || **path == *their_file).then(|| path.as_bytes().into());
            let place = "/other/app".parse().unwrap();
            let found = ImportTarget {
                name: "app",
                place: &place,
                tree: &"/tree".parse().unwrap(),
                read: &read,
            };
            assert_eq!(found.stands_in_for(&module), expected, "{their_file}");
        }
    }

    #[test]
    fn a_check_shows_where_its_python_looks_first() {
        for (line, expected) in [
            ("python3 -m unittest", true),
            ("python3 -W error -m unittest", true),
            ("python3 test_a.py", true),
            ("bash -c 'set -eo pipefail; python3 -m unittest | tee log'", true),
            ("python3 tests/test_a.py", false),
            ("python3 -I -m unittest", false),
            ("sh -c 'python3 -m compileall . && pytest'", false),
            ("pytest", false),
        ] {
            assert_eq!(imports_from_here(&shlex::split(line).unwrap()), expected, "{line}");
        }
        let may_start =
            ["git diff --check", "tsc", "make test"].map(|line| may_start_python(&shlex::split(line).unwrap()));
        assert_eq!(may_start, [false, false, true]);
    }

    #[test]
    fn an_install_is_known_however_pip_is_started() {
        for (line, expected) in [
            ("pip3.12 -q install -e .", Some(PipInstall::InPlace)),
            ("python -m pip install pytest", Some(PipInstall::InPlace)),
            ("pip install --target=vendor six", Some(PipInstall::Elsewhere)),
            ("pip list", None),
            ("pipx install x", None),
        ] {
            assert_eq!(PipInstall::of(&shlex::split(line).unwrap()), expected);
        }
    }
}
