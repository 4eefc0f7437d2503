//! What an install of Python's packages depends on.

use std::collections::BTreeSet;

use super::SETTINGS;
use super::project::PythonProject;
use super::requirements::{RequirementsFile, is_requirements_file};
use crate::base::arguments::Arguments;
use crate::base::json::Value;
use crate::base::path::{file_name, parent_folder};
use crate::languages::PYTHON;
use crate::verify::change::is_test_material;
use crate::verify::checkout::python::modules;
use crate::verify::detect::command::Step;
use crate::verify::detect::installation::InstallInputs;
use crate::verify::detect::tree::{Tree, entries_at, is_aside, joined, strings_at};

const INSTALLER_SETTINGS: &[&str] = &["uv.toml", "poetry.toml", "pdm.toml", ".python-version", "MANIFEST.in"];

const FILE_OPTIONS: &[&str] = &[
    "-r",
    "--requirement",
    "--requirements",
    "-c",
    "--constraint",
    "--constraints",
    "--override",
];
const EDITABLE_OPTIONS: &[&str] = &["-e", "--editable"];
const FOLDER_OPTIONS: &[&str] = &["--directory", "--project"];
const LOCAL_INDEX_OPTIONS: &[&str] = &["-f", "--find-links"];
const OTHER_VALUED_OPTIONS: &[&str] = &[
    "--extra",
    "--group",
    "--python",
    "-p",
    "-i",
    "--index-url",
    "--extra-index-url",
];

/// The backends whose editable install only points at the sources.
const PLAIN_BACKENDS: &[&str] = &["setuptools.", "hatchling.", "flit_core.", "poetry.", "pdm.", "uv_build"];

/// What shows in the settings of setuptools that a build compiles, generates or copies files.
#[rustfmt::skip]
const BUILD_WORDS: &[&str] = &[
    "ext_modules", "ext-modules", "Extension", "cmdclass", "cffi_modules", "cythonize", "mypycify", "data_files",
    "data-files", "script-files", " scripts=", " scripts =", "\nscripts =", "subprocess", "os.system", ".write", "shutil",
];

/// The same for the other backends, as keys of pyproject.toml.
const BUILD_KEYS: &[&str] = &[
    "/build-system/backend-path",
    "/tool/poetry/build",
    "/tool/pdm/build/run-setuptools",
    "/tool/pdm/build/custom-hook",
    "/tool/setuptools-rust",
    "/tool/uv/build-backend/data",
    "/tool/flit/external-data",
];
const HATCH_BUILD_WORDS: &[&str] = &["force-include", "shared-data", "shared-scripts"];

/// The files in which a project usually keeps its version.
const VERSION_FILES: &[&str] = &[
    "__about__.py",
    "__version__.py",
    "_version.py",
    "version.py",
    "VERSION",
    "version.txt",
];

/// How an install takes in the project's own code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum OwnCode {
    Untouched,
    Editable,
    Copied,
}

/// Adds what a step depends on, and says whether it makes a Python environment or installs into one.
pub(in crate::verify::detect) fn add_install_inputs(tree: &Tree<'_>, step: &Step, inputs: &mut InstallInputs) -> bool {
    let valued = [
        FILE_OPTIONS,
        EDITABLE_OPTIONS,
        FOLDER_OPTIONS,
        LOCAL_INDEX_OPTIONS,
        OTHER_VALUED_OPTIONS,
    ]
    .concat();
    let arguments = Arguments::parse(&step.shell.arguments, &valued);
    let operands: Vec<&str> = arguments.operands.iter().map(|word| word.as_str()).collect();
    let folder = joined(
        &step.folder,
        arguments
            .values(&["--directory"])
            .next()
            .map_or(".", |value| value.text),
    );
    let program = step
        .shell
        .program
        .trim_end_matches(|character: char| character.is_ascii_digit() || character == '.');

    let mut files: Vec<&str> = arguments.values(FILE_OPTIONS).map(|value| value.text).collect();
    let mut lines: Vec<String> = arguments
        .values(EDITABLE_OPTIONS)
        .map(|it| format!("-e {}", it.text))
        .collect();
    lines.extend(
        arguments
            .values(LOCAL_INDEX_OPTIONS)
            .map(|value| format!("-f {}", value.text)),
    );
    match (program, operands.as_slice()) {
        ("venv" | "virtualenv", _) | ("uv", ["venv", ..]) => {}
        ("pip", ["install", named @ ..]) | ("uv", ["pip", "install", named @ ..]) => {
            lines.extend(named.iter().map(|word| (*word).to_owned()));
        }
        ("uv", ["pip", "sync", named @ ..]) => files.extend(named),
        ("uv" | "poetry" | "pdm", ["sync" | "install", ..]) => {
            lines.push(
                if step.has_argument("--no-editable") {
                    "."
                } else {
                    "-e ."
                }
                .to_owned(),
            );
        }
        _ => return false,
    }

    inputs.add_where(tree, |path| {
        let name = file_name(path);
        [SETTINGS, INSTALLER_SETTINGS, PYTHON.lock_files]
            .iter()
            .any(|names| names.contains(&name))
            || is_requirements_file(path)
    });
    let mut own_code = OwnCode::Untouched;
    for file in files {
        let file = RequirementsFile::read(tree, &joined(&folder, file));
        if file.is_incomplete || file.paths.iter().any(|path| !is_requirements_file(path)) {
            own_code = OwnCode::Copied;
        }
        lines.extend(file.lines);
    }

    let mut editable = BTreeSet::new();
    for line in &lines {
        let taken = OwnCode::taken_by(line);
        own_code = own_code.max(taken);
        if taken == OwnCode::Editable {
            let path = line.split_once([' ', '=']).map_or("", |(_, rest)| rest.trim());
            editable.insert(joined(&folder, path.split('[').next().unwrap_or(path)));
        }
    }
    match own_code {
        OwnCode::Untouched => {}
        OwnCode::Editable => add_editable_inputs(tree, editable, inputs),
        OwnCode::Copied => inputs.add_everything(tree),
    }
    true
}

impl OwnCode {
    /// What one line of requirements does with files of the project.
    fn taken_by(line: &str) -> Self {
        let is_editable = line.starts_with("-e") || line.starts_with("--editable");
        let names_file = [".whl", ".tar.gz", ".zip"].iter().any(|ending| line.contains(ending));
        let is_path = line.starts_with('.') || line.contains('/') || line.contains("@ .") || names_file;
        let is_remote = line.contains("://") && !line.contains("file:");
        if is_remote {
            Self::Untouched
        } else if is_editable && line.contains([' ', '=']) && !line.contains("file:") {
            Self::Editable
        } else if is_path
            || is_editable
            || line.contains("file:")
            || line.starts_with("-f")
            || line.starts_with("--find-links")
        {
            Self::Copied
        } else {
            Self::Untouched
        }
    }
}

/// Adds what editable installs of the projects in these folders depend on.
fn add_editable_inputs(tree: &Tree<'_>, mut folders: BTreeSet<String>, inputs: &mut InstallInputs) {
    // A workspace or a path among the dependencies can lead to any other project.
    let others = tree
        .folders_with(PYTHON.manifests)
        .into_iter()
        .filter(|folder| !is_aside(folder));
    folders.extend(others.map(str::to_owned));
    let projects: Vec<PythonProject> = folders.iter().map(|folder| PythonProject::read(tree, folder)).collect();
    if projects.iter().any(copies_a_dependency) {
        return inputs.add_everything(tree);
    }
    if projects.iter().any(|project| compiles_sources(tree, project)) {
        return inputs.add_everything(tree);
    }

    for project in &projects {
        add_named_by_build_settings(tree, project, inputs);
    }

    let sources: Vec<&str> = tree
        .paths()
        .iter()
        .copied()
        .filter(|path| !is_test_material(path))
        .collect();
    let modules = modules(&sources);
    inputs
        .layout
        .extend(modules.values().map(|module| module.path.to_owned()));
    // setuptools also lists the packages inside a package.
    let packages = sources.iter().filter(|path| file_name(path) == "__init__.py");
    inputs
        .layout
        .extend(packages.map(|path| parent_folder(path).to_owned()));

    for project in projects
        .iter()
        .filter(|project| project.has_build() && has_version_in_sources(project))
    {
        let before = inputs.files.len();
        let named = strings_at(&project.pyproject, "/tool/hatch/version/path");
        let named: Vec<String> = named.iter().map(|path| joined(&project.folder, path)).collect();
        inputs.add_where(tree, |path| {
            VERSION_FILES.contains(&file_name(path)) || named.iter().any(|it| it == path)
        });
        if inputs.files.len() == before {
            let is_top_file = |path: &str| match file_name(path) {
                "__init__.py" => modules.values().any(|module| module.path == parent_folder(path)),
                name => name.strip_suffix(".py").is_some_and(|name| project.names_module(name)),
            };
            inputs.add_where(tree, is_top_file);
        }
    }
}

/// Adds the files that setuptools may be told to read, such as a list of dependencies. Documents change no install.
fn add_named_by_build_settings(tree: &Tree<'_>, project: &PythonProject, inputs: &mut InstallInputs) {
    let dynamic = project.pyproject.pointer("/tool/setuptools/dynamic");
    let dynamic = dynamic.map(Value::to_string).unwrap_or_default();
    let directives = project.setup_cfg.lines().filter(|line| line.contains("file:"));
    let texts = directives.chain([project.setup_py.as_str(), &dynamic]);
    let is_separator = |character: char| !character.is_alphanumeric() && !"._-".contains(character);
    let names: BTreeSet<&str> = texts.flat_map(|text| text.split(is_separator)).collect();

    let is_document = |name: &str| name.ends_with(".md") || name.ends_with(".rst");
    inputs.add_where(tree, |path| names.contains(file_name(path)) && !is_document(path));
}

/// Whether an editable install of a project makes files from its sources.
pub(super) fn compiles_sources(tree: &Tree<'_>, project: &PythonProject) -> bool {
    let pyproject = &project.pyproject;
    let backends = strings_at(pyproject, "/build-system/build-backend");
    let has_plain_backend = backends
        .iter()
        .all(|it| PLAIN_BACKENDS.iter().any(|plain| it.starts_with(plain)));

    let text_at = |pointer| pyproject.pointer(pointer).map(Value::to_string).unwrap_or_default();
    let setuptools = [
        project.setup_py.as_str(),
        &project.setup_cfg,
        &text_at("/tool/setuptools"),
    ]
    .join("\n");
    let hatch = [text_at("/tool/hatch/build"), tree.text(&project.folder, "hatch.toml")].concat();
    let hooks = [
        "/tool/hatch/build/hooks",
        "/tool/hatch/build/targets/wheel/hooks",
        "/tool/hatch/metadata/hooks",
    ];
    let mut hooks = hooks.iter().flat_map(|table| entries_at(pyproject, table));

    !has_plain_backend
        || BUILD_WORDS.iter().any(|word| setuptools.contains(word))
        || BUILD_KEYS.iter().any(|key| pyproject.pointer(key).is_some())
        || HATCH_BUILD_WORDS.iter().any(|word| hatch.contains(word))
        || hatch.contains("hooks.")
        || hooks.any(|(name, _)| !["vcs", "version", "fancy-pypi-readme"].contains(&name.as_str()))
        || tree.has(&project.folder, "pdm_build.py")
}

/// Whether a project depends on a folder or a file that is not installed as editable.
fn copies_a_dependency(project: &PythonProject) -> bool {
    let pyproject = &project.pyproject;
    let mut sources: Vec<&Value> = Vec::new();
    for table in [
        "/tool/uv/sources",
        "/tool/poetry/dependencies",
        "/tool/poetry/dev-dependencies",
    ] {
        sources.extend(entries_at(pyproject, table).map(|(_, source)| source));
    }
    for (_, group) in entries_at(pyproject, "/tool/poetry/group") {
        sources.extend(entries_at(group, "/dependencies").map(|(_, source)| source));
    }
    let is_copied = |source: &&Value| {
        let text = source.to_string();
        let is_editable = text.contains("\"editable\":true") || text.contains("\"develop\":true");
        (text.contains("\"path\"") && !is_editable) || text.contains("\"editable\":false")
    };
    let mut requirements = project.lists.iter().flat_map(|list| &list.requirements);
    sources.iter().any(is_copied) || requirements.any(|it| it.contains("file:") || it.contains("{root"))
}

/// Whether the version that an install records is read from the project's code.
fn has_version_in_sources(project: &PythonProject) -> bool {
    let is_stated = ["/project/version", "/tool/poetry/version"]
        .iter()
        .any(|key| project.pyproject.pointer(key).is_some());
    let is_literal = ["version=\"", "version='"]
        .iter()
        .any(|start| project.setup_py.contains(start));
    let requires = strings_at(&project.pyproject, "/build-system/requires").concat();
    let is_from_git = ["scm", "vcs"].iter().any(|word| requires.contains(word));
    !is_stated && !is_literal && !is_from_git
}
