use super::*;

const PYTEST: &str = ".venv/bin/python -m pytest -v --continue-on-collection-errors";
const TEST: (&str, &str) = ("tests/test_cart.py", "import cart\ndef test_total(): assert cart\n");
const TEST_CASE: &str = "import unittest\nclass Cart(unittest.TestCase):\n    def test_total(self): pass\n";
const PACKAGE: &str = "build-system.build-backend = 'hatchling.build'\n[project]\nname = 'cart'\nversion = '1'\n";

fn package(more: &str) -> String {
    format!("{PACKAGE}{more}")
}

#[test]
fn unittest_needs_no_setup() {
    check(&[("test_cart.py", TEST_CASE)], &["python3 -m unittest discover -v"]);
    check(
        &[("tests/test_cart.py", TEST_CASE), ("tests/__init__.py", "")],
        &["python3 -m unittest discover -v"],
    );
    check(
        &[("tests/test_cart.py", TEST_CASE), ("src/cart.py", "")],
        &["env PYTHONPATH=src python3 -m unittest discover -v -s tests"],
    );
}

#[test]
fn pytest_runs_what_unittest_would_miss() {
    for files in [
        [("a/test_a.py", TEST_CASE), ("b/test_b.py", TEST_CASE)],
        [("test_a.py", TEST_CASE), ("test_b.py", "def test_b(): pass")],
        [
            ("test_a.py", TEST_CASE),
            ("test_b.py", "class TestB:\n  def test_b(self): pass"),
        ],
        [("test_a.py", TEST_CASE), ("b_test.py", TEST_CASE)],
        [
            ("test_a.py", TEST_CASE),
            ("test_b.py", "class TestB(Base):\n  def test_b(self): pass"),
        ],
    ] {
        assert_eq!(
            detected_with("pytest", &files),
            ["pytest -v --continue-on-collection-errors -o pythonpath=."]
        );
    }
}

#[test]
fn pytest_is_installed_where_the_machine_has_none() {
    assert_eq!(
        detected_with("python3", &[TEST]),
        [
            "setup: python3 -m venv .venv --system-site-packages",
            "setup: .venv/bin/python -m pip install pytest",
            PYTEST
        ]
    );
}

#[test]
fn the_dependencies_of_tests_are_found_wherever_they_are() {
    for (more, other_file, expected) in [
        (
            "optional-dependencies = {test = ['pytest'], docs = ['sphinx']}",
            ("a", ""),
            "-e '.[test]'",
        ),
        (
            "[dependency-groups]\ndev = ['ruff', {include-group = 'x'}]\nx = ['pytest>=8']",
            ("a", ""),
            "-e . 'pytest>=8'",
        ),
        (
            "[tool.hatch.envs.default]\ndependencies = ['pytest', 'regex', 'mypy']",
            ("a", ""),
            "-e . pytest regex",
        ),
        (
            "",
            ("tox.ini", "[testenv]\ndeps =\n  pytest\n  old: six\n  rich # why\n"),
            "-e . pytest rich",
        ),
        (
            "optional-dependencies.y = ['PyYAML']",
            ("tests/conftest.py", "import yaml, nobodys"),
            "-e '.[y]' pytest",
        ),
        (
            "optional-dependencies.tls = ['a']",
            ("tox.ini", "[testenv]\nextras =\n  tls: tls"),
            "-e '.[tls]' pytest",
        ),
        (
            "[dependency-groups]\ntest = ['pytest']\ndev = ['pytz', 'a']",
            ("tests/conftest.py", "try:\n  import pytz"),
            "-e . pytest pytz",
        ),
        (
            "[tool.pytest.ini_options]\naddopts = '--cov'",
            ("a", ""),
            "-e . pytest pytest-cov",
        ),
        (
            "optional-dependencies = {fast = ['a'], docs = ['b']}",
            (".github/workflows/ci.yml", "- run: uv sync --all-extras\n- run: pytest"),
            "-e '.[fast]' pytest",
        ),
    ] {
        check(
            &[("pyproject.toml", &package(more)), other_file, TEST],
            &["setup: uv venv", &format!("setup: uv pip install {expected}"), PYTEST],
        );
    }
}

#[test]
fn setup_py_is_read_as_far_as_it_is_literal() {
    let setup = "TESTS = [\n  'pytest',  # It's needed.\n  \"rich\"]\nsetup(name='cart', tests_require=TESTS)";
    check(
        &[("setup.py", &format!("\n{setup}")), TEST],
        &["setup: uv venv", "setup: uv pip install -e . pytest rich", PYTEST],
    );
}

#[test]
fn files_of_requirements_are_installed_one_by_one() {
    check(
        &[
            ("api/requirements-dev.txt", "-r requirements.txt\npytest\n"),
            ("api/requirements-docs.txt", "sphinx\n"),
            ("api/requirements.txt", "flask\n"),
            ("api/test_app.py", TEST.1),
        ],
        &[
            "setup: sh -c 'cd api && uv venv'",
            "setup: sh -c 'cd api && uv pip install -r requirements.txt'",
            "setup: sh -c 'cd api && uv pip install -r requirements-dev.txt'",
            &format!("sh -c 'cd api && {PYTEST}'"),
        ],
    );
}

#[test]
fn a_lock_file_chooses_the_installer() {
    let manifest = package("[dependency-groups]\ntests = ['pytest']");
    let with_uv = [("pyproject.toml", manifest.as_str()), ("uv.lock", ""), TEST];
    check(&with_uv, &["setup: uv sync --frozen --group tests", PYTEST]);
    assert_eq!(
        detected_with("python3", &with_uv),
        ["refused: the tests of this project need `uv`, which is not on PATH; \
          install uv from https://docs.astral.sh/uv, or name another command with --check"]
    );

    let manifest = "[tool.poetry.group.test]\noptional = true\ndependencies.pytest = '^8'";
    check(
        &[("pyproject.toml", manifest), ("poetry.lock", ""), TEST],
        &[
            "setup: env POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction --no-root --with test",
            PYTEST,
        ],
    );
}

#[test]
fn each_member_of_a_workspace_has_its_check() {
    check(
        &[
            (
                "pyproject.toml",
                "tool.uv.workspace.members = ['libs/*']\ndependency-groups.dev = ['pytest']",
            ),
            ("uv.lock", ""),
            ("libs/a/pyproject.toml", PACKAGE),
            ("libs/a/tests/test_a.py", TEST.1),
        ],
        &[
            "setup: uv sync --frozen --all-packages",
            &format!("sh -c 'cd libs/a && ../../{PYTEST} .'"),
        ],
    );
}

#[test]
fn pytest_is_told_what_it_would_get_wrong() {
    let files = [
        ("pytest.ini", "[pytest]\naddopts = -q"),
        ("tests.py", TEST.1),
        ("examples/test_demo.py", TEST.1),
    ];
    assert_eq!(
        detected_with("pytest", &files),
        ["pytest -v --continue-on-collection-errors -v -o pythonpath=. \
          -o 'python_files=test*.py *_test.py *_tests.py' --ignore=examples"]
    );
}

#[test]
fn a_module_that_is_only_named_as_tests_are_is_not_collected() {
    let predicates = ("cart/tests.py", "def test_odd(value): return value % 2 == 1\n");
    assert_eq!(
        detected_with("pytest", &[TEST, predicates]),
        detected_with("pytest", &[TEST])
    );
    let real = (
        "cart/tests.py",
        "def test_odd(cart):\n    with pytest.raises(Odd): return cart.add(1)\n",
    );
    assert!(detected_with("pytest", &[TEST, real])[0].contains("python_files"));
}

#[test]
fn django_has_its_own_runner() {
    check(
        &[
            ("manage.py", ""),
            ("requirements.txt", "django"),
            ("shop/tests.py", TEST_CASE),
        ],
        &[
            "setup: uv venv",
            "setup: uv pip install -r requirements.txt",
            ".venv/bin/python manage.py test --noinput -v 2",
        ],
    );
}

#[test]
fn a_check_of_the_users_gets_the_environment_that_it_names() {
    let manifest = package("");
    let files = [("pyproject.toml", manifest.as_str()), TEST];
    assert_eq!(setup_for(&files, "uv run pytest -q"), ["uv sync"]);
    assert_eq!(
        setup_for(&files, ".venv/bin/pytest"),
        ["uv venv", "uv pip install -e . pytest"]
    );
    assert_eq!(setup_for(&files, "python3 -m pytest"), [""; 0]);
}

#[test]
fn a_test_that_starts_a_program_finds_that_of_the_environment() {
    let files = [
        ("pyproject.toml", PACKAGE),
        ("test_cli.py", "import subprocess\ndef test_cli(): pass"),
    ];
    for (programs, expected) in [
        ("uv", format!("uv run --no-project {PYTEST}")),
        ("python3", format!("sh -c '. .venv/bin/activate && {PYTEST}'")),
    ] {
        assert_eq!(detected_with(programs, &files).last(), Some(&expected));
    }
}
