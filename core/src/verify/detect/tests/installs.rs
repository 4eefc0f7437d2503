use super::*;

const PYPROJECT: &str = "project = {name = 'cart', version = '1'}\nbuild-system.build-backend = 'hatchling.build'\n";

fn installation(files: &[(&str, &str)], setup: &[&str]) -> Installation {
    let setup: Vec<CommandLine> = setup.iter().map(|line| line.parse().unwrap()).collect();
    ask(files, EVERYTHING, |project| project.installation(&setup))
}

/// Whether the command is an install that depends on the project's sources.
fn depends_on_sources(manifests: &[(&str, &str)], command: &str) -> bool {
    let found = installation(&[manifests, &[("src/cart/total.py", "")]].concat(), &[command]);
    assert_eq!(found.command_count, 1, "{command}");
    found.inputs.iter().any(|path| path == "src/cart/total.py")
}

#[test]
fn a_file_that_the_build_settings_name_is_an_input() {
    for manifest in [
        (
            "pyproject.toml",
            "tool.setuptools.dynamic.dependencies.file = ['etc/deps.txt']",
        ),
        (
            "setup.py",
            "setup(install_requires=open(join('etc', 'deps.txt')), about=open('README.md'))",
        ),
        ("setup.cfg", "[options]\nentry_points = file: etc/deps.txt"),
    ] {
        let files = [manifest, ("etc/deps.txt", ""), ("etc/other.txt", ""), ("README.md", "")];
        let inputs = installation(&files, &["pip install -e ."]).inputs;
        assert_eq!(inputs, ["etc/deps.txt", manifest.0]);
    }
}

#[test]
fn only_the_leading_installs_are_kept() {
    for (setup, count) in [
        (&["npm ci", "npm run build", "uv sync"][..], 1),
        (
            &[
                "python3 -m venv .venv",
                ".venv/bin/pip install six",
                ".venv/bin/python -m pip install six",
            ],
            3,
        ),
        (
            &["sh -c 'python3 -m venv .venv && . .venv/bin/activate && pip install six'"],
            1,
        ),
        (
            &[
                "sh -c 'cd web && corepack yarn install --immutable'",
                "env A=1 poetry install",
                "cargo fetch",
            ],
            3,
        ),
        (&["sh -c 'npm ci && npm run build'"], 0),
        (&["sh -c 'npm ci && cp a b'"], 0),
        (&["sh -c 'pip install $(cat list)'"], 0),
        (&["make install"], 0),
        (&["./install.sh"], 0),
        (&["yarn build"], 0),
    ] {
        assert_eq!(
            installation(&[("package.json", "{}")], setup).command_count,
            count,
            "{setup:?}"
        );
    }
}

#[test]
fn an_editable_install_depends_on_its_manifests_and_on_which_packages_exist() {
    let files = [
        ("pyproject.toml", PYPROJECT),
        ("src/cart/__init__.py", ""),
        ("src/lone.py", ""),
        ("test_a.py", ""),
    ];
    let found = installation(&files, &["uv pip install -e ."]);
    assert_eq!(found.inputs, ["pyproject.toml"]);
    assert_eq!(found.layout, ["src/cart", "src/lone.py"]);
}

#[test]
fn a_python_install_that_copies_or_builds_depends_on_the_sources() {
    let maturin = "project.name = 'a'\nbuild-system.build-backend = 'maturin'";
    let with_path = format!("{PYPROJECT}tool.uv.sources.b = {{path = 'b'}}");
    for (manifest, command, expected) in [
        (("pyproject.toml", PYPROJECT), "uv sync --frozen", false),
        (("pyproject.toml", PYPROJECT), "uv sync --no-editable", true),
        (("pyproject.toml", PYPROJECT), "uv pip install '.[test]'", true),
        (("pyproject.toml", PYPROJECT), "uv pip install -e '.[test]'", false),
        (("pyproject.toml", maturin), "uv sync", true),
        (("pyproject.toml", with_path.as_str()), "uv sync", true),
        (("setup.py", "setup(ext_modules=[a])"), "uv pip install -e .", true),
        (
            ("requirements.txt", "six\n-e git+https://a/b"),
            "uv pip install -r requirements.txt",
            false,
        ),
        (
            ("requirements.txt", "six\n."),
            "uv pip install -r requirements.txt",
            true,
        ),
        (
            ("requirements.txt", "-r unread.list"),
            "uv pip install -r requirements.txt",
            true,
        ),
    ] {
        assert_eq!(
            depends_on_sources(&[manifest], command),
            expected,
            "{manifest:?}: {command}"
        );
    }
}

#[test]
fn a_node_install_that_copies_or_builds_depends_on_the_sources() {
    for (manifest, command, expected) in [
        (
            r#"{"scripts": {"prepare": "husky || true", "build": "tsc"}}"#,
            "npm ci",
            false,
        ),
        (r#"{"scripts": {"prepare": "tsc"}}"#, "npm ci", true),
        (r#"{"scripts": {"prepare": "tsc"}}"#, "npm ci --ignore-scripts", false),
        (r#"{"scripts": {"postinstall": "node generate.js"}}"#, "yarn", true),
        (
            r#"{"dependencies": {"a": "file:src"}}"#,
            "pnpm install --ignore-scripts",
            true,
        ),
        (
            r#"{"dependenciesMeta": {"a": {"injected": true}}}"#,
            "pnpm install",
            true,
        ),
        ("{}", "npm install ./src", true),
    ] {
        assert_eq!(
            depends_on_sources(&[("package.json", manifest)], command),
            expected,
            "{manifest}"
        );
    }
    let workspace = [
        ("package.json", r#"{"workspaces": ["a"]}"#),
        ("a/package.json", r#"{"scripts": {"prepare": "tsc"}}"#),
    ];
    assert!(depends_on_sources(&workspace, "npm ci"));
}
