use super::*;

const INSTALL: &str = "setup: npm install --no-save --no-audit --no-fund";

fn manifest(scripts: &str) -> String {
    format!(r#"{{"scripts": {{{scripts}}}}}"#)
}

#[test]
fn a_script_runs_once_and_names_its_tests() {
    for (scripts, expected) in [
        (r#""test": "node --test""#, "npm test"),
        (r#""test": "vitest""#, "npm test -- --run --reporter=verbose"),
        (r#""test": "vitest run --reporter=dot""#, "npm test"),
        (r#""test": "cross-env A=1 jest""#, "npm test -- --ci --verbose"),
        (
            r#""test": "jest --watchAll""#,
            "npm test -- --watchAll=false --ci --verbose",
        ),
        (r#""test": "jest | tee log""#, "npm test"),
        (r#""test": "mocha --watch", "test:ci": "mocha""#, "npm run test:ci"),
        (
            r#""test": "node --experimental-vm-modules node_modules/.bin/jest""#,
            "npm test -- --ci --verbose",
        ),
        (r#""test:unit": "mocha""#, "npm run test:unit"),
    ] {
        check(&[("package.json", &manifest(scripts))], &[expected]);
    }
}

#[test]
fn linters_are_no_checks() {
    for (scripts, expected) in [
        (r#""test": "xo && ava && tsd""#, &["npm exec --no -- ava"][..]),
        (
            r#""pretest": "npm run lint", "lint": "x", "test": "npm run only", "only": "tape t/*""#,
            &["npm run only"],
        ),
        (
            r#""test": "run-s test:*", "test:lint": "eslint .", "test:a": "tap""#,
            &["npm run test:a"],
        ),
        (
            r#""test": "eslint . && tsc && mocha""#,
            &["setup: npm exec --no -- tsc", "npm exec --no -- mocha"],
        ),
        (r#""test": "eslint . && mocha test/*.js""#, &["npm test"]),
        (r#""test": "tsc && mocha""#, &["npm test"]),
        (
            r#""test": "xo && pnpm vitest run""#,
            &["pnpm vitest run --reporter=verbose"],
        ),
        (
            r#""test": "pnpm run /^test:/", "test:eslint": "a", "test:b": "b""#,
            &["npm run test:b"],
        ),
        (
            r#""test": "npm run unit", "unit": "jest""#,
            &["npm run unit -- --ci --verbose"],
        ),
        (
            r#""pretest": "xo && node make.js", "test": "ava""#,
            &["setup: node make.js", "npm exec --no -- ava"],
        ),
    ] {
        check(&[("package.json", &manifest(scripts))], expected);
    }
}

#[test]
fn a_script_that_runs_no_test_is_no_check() {
    for script in [
        r#"echo \"Error: no test specified\" && exit 1"#,
        "eslint .",
        "node -e 0",
        "node --version",
        "",
        "npm test",
    ] {
        let files = [("package.json", manifest(&format!(r#""test": "{script}""#)))];
        let lines = detected_with(
            EVERYTHING,
            &[(files[0].0, &files[0].1), ("a.test.js", "require('node:test')")],
        );
        assert_eq!(
            lines,
            [if script == "npm test" {
                "npm test"
            } else {
                "node --test"
            }],
            "{script}"
        );
    }
}

#[test]
fn each_manager_installs_without_changing_a_file() {
    for (named, lock, install, run) in [
        ("", "a", "npm install --no-save --no-audit --no-fund", "npm test"),
        ("", "pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm test"),
        ("pnpm@10.0.0", "a", "pnpm install --no-frozen-lockfile", "pnpm test"),
        (
            "",
            "yarn.lock",
            "yarn install --pure-lockfile --non-interactive",
            "yarn test",
        ),
        (
            "yarn@4.1.0",
            "yarn.lock",
            "corepack yarn install --immutable",
            "corepack yarn test",
        ),
        ("", "bun.lock", "bun install --frozen-lockfile", "bun run test"),
    ] {
        let manifest =
            format!(r#"{{"packageManager": "{named}", "scripts": {{"test": "ava"}}, "dependencies": {{"ava": "1"}}}}"#);
        check(
            &[("package.json", &manifest), (lock, "")],
            &[&format!("setup: {install}"), run],
        );
    }
}

#[test]
fn corepack_brings_a_named_manager_that_is_not_installed() {
    let manifest = r#"{"packageManager": "pnpm@10.0.0", "scripts": {"test": "ava"}, "dependencies": {"ava": "1"}}"#;
    let files = [("package.json", manifest), ("pnpm-lock.yaml", "")];
    assert_eq!(
        detected_with("node corepack", &files),
        ["setup: corepack pnpm install --frozen-lockfile", "corepack pnpm test"]
    );
}

#[test]
fn a_member_that_the_script_passes_over_is_listed() {
    let member = r#"{"scripts": {"test": "node --test"}}"#;
    let left_out = |script: &str| {
        let root = format!(r#"{{"workspaces": ["packages/*"], "scripts": {{"test": "{script}"}}}}"#);
        let files = [
            ("package.json", root.as_str()),
            ("packages/a/package.json", member),
            ("packages/a/a.test.js", ""),
            ("packages/b/package.json", member),
            ("packages/b/b.test.js", ""),
        ];
        let mut lines = detected_with(EVERYTHING, &files);
        lines.retain(|line| line.starts_with("left out"));
        lines
    };
    assert_eq!(
        left_out("npm test -w packages/a"),
        ["left out: packages/b: the workspace's test script names only other members"]
    );
    for script in [
        "npm test -w packages",
        "npm test -w packages/a && npm test -w packages/b",
        "node all.js",
    ] {
        assert_eq!(left_out(script), [""; 0], "{script}");
    }
}

#[test]
fn a_manifest_that_does_not_parse_is_named() {
    for (file, text) in [("package.json", r#"{"scripts": {},}"#), ("Cargo.toml", "[package")] {
        let lines = detected_with(EVERYTHING, &[(file, text), ("a.test.js", "")]);
        assert!(lines[0].starts_with(&format!("refused: {file}")), "{lines:?}");
    }
}

const WORKSPACE: &[(&str, &str)] = &[
    (
        "package.json",
        r#"{"scripts": {"pretest": "pnpm run build", "build": "pnpm -r build", "test": "pnpm -r run test"}}"#,
    ),
    ("pnpm-lock.yaml", ""),
    (
        "pnpm-workspace.yaml",
        "packages:\r\n  - 'libs/*' # All.\r\nother:\r\n  - no\r\n",
    ),
    (
        "libs/core/package.json",
        r#"{"name": "core", "main": "dist/a.js", "scripts": {"build": "tsc", "test": "ava"}}"#,
    ),
    (
        "libs/ui/package.json",
        r#"{"name": "ui", "dependencies": {"core": "*"}, "scripts": {"test": "vitest run"}}"#,
    ),
    ("libs/ui/a.test.ts", ""),
    (
        "libs/types/package.json",
        r#"{"name": "types", "scripts": {"test": "vitest run"}}"#,
    ),
];

#[test]
fn members_are_tested_one_by_one_after_the_builds_that_they_need() {
    check(
        WORKSPACE,
        &[
            "setup: pnpm install --frozen-lockfile",
            "setup: sh -c 'cd libs/core && pnpm run build'",
            "sh -c 'cd libs/core && pnpm test'",
            "sh -c 'cd libs/ui && pnpm test --reporter=verbose'",
        ],
    );
}

#[test]
fn a_check_of_the_users_gets_only_the_builds_that_it_needs() {
    let install = "pnpm install --frozen-lockfile";
    let build = "sh -c 'cd libs/core && pnpm run build'";
    assert_eq!(setup_for(WORKSPACE, "pnpm -C libs/core test"), [install]);
    assert_eq!(setup_for(WORKSPACE, "pnpm --filter ui test"), [install, build]);
    assert_eq!(setup_for(WORKSPACE, "cargo test"), [""; 0]);
}

#[test]
fn a_package_is_built_if_its_tests_load_the_build() {
    let manifest = r#"{"main": "dist/a.js", "scripts": {"build": "tsc", "test": "ava"}, "dependencies": {"ava": "1"}}"#;
    for (import, is_built) in [("../dist/a.js", true), ("..", true), ("../src/a.js", false)] {
        let test = format!("import a from '{import}';");
        let lines = detected_with(EVERYTHING, &[("package.json", manifest), ("test/a.js", &test)]);
        let expected = [INSTALL, "setup: npm run build", "npm test"];
        assert_eq!(
            lines,
            expected
                .into_iter()
                .filter(|line| is_built || !line.contains("build"))
                .collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_runner_needs_no_script() {
    check(
        &[
            ("package.json", r#"{"devDependencies": {"vitest": "3"}}"#),
            ("a.test.ts", ""),
        ],
        &[INSTALL, "npm exec --no -- vitest run --reporter=verbose"],
    );
    check(&[("test/a.js", "require('node:test')")], &["node --test"]);
}

#[test]
fn tests_in_a_browser_run_only_if_there_are_no_others() {
    let scripts =
        r#""test": "npm run test:e2e && npm run test:unit", "test:e2e": "playwright test", "test:unit": "ava""#;
    check(
        &[("package.json", &manifest(scripts))],
        &["npm run test:unit", "left out: .: `playwright test` needs a browser"],
    );
    check(
        &[("package.json", &manifest(r#""test": "playwright test""#))],
        &["npm test"],
    );
}
