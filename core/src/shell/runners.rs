//! The programs that run tests or builds.

use super::arguments::{Arguments, listed};
use super::syntax::ShellWord;

/// A run of tests, a build, or both.
#[derive(Clone, Debug, PartialEq)]
pub struct RunnerInvocation {
    /// The tool and its task, as `cargo test`. All of npm's kin are `npm`.
    pub name: String,
    pub tests: bool,
    pub builds: bool,
    /// The files, packages and filters that it is limited to. With none it covers its whole folder.
    pub selection: Vec<String>,
}

struct Runner {
    programs: &'static str,
    /// Tasks that test, that build, and that do both. `-` is the program with no task.
    tests: &'static str,
    builds: &'static str,
    both: &'static str,
    /// Options whose value limits the run, options that limit it by themselves, and other options with a value.
    selecting: &'static str,
    limiting: &'static str,
    valued: &'static str,
}

const TESTS: Runner = Runner {
    programs: "",
    tests: "-",
    builds: "",
    both: "",
    selecting: "",
    limiting: "",
    valued: "",
};
const BUILDS: Runner = Runner {
    tests: "",
    builds: "-",
    ..TESTS
};

const RUNNERS: &[Runner] = &[
    Runner {
        programs: "cargo",
        tests: "",
        builds: "build b check c clippy",
        both: "test t nextest",
        selecting: "-p -E --package --test --bin --example --bench --manifest-path --exclude --skip",
        limiting: "--lib --doc --bins --ignored",
        valued: "-j -F -P --jobs --features --target --target-dir --profile --color --message-format --test-threads",
    },
    Runner {
        programs: "go",
        tests: "",
        builds: "build vet install",
        both: "test",
        selecting: "-run -skip",
        limiting: "",
        valued: "-o -p -count -timeout -tags -parallel -coverprofile -covermode -ldflags -cpu",
    },
    Runner {
        programs: "pytest py.test",
        selecting: "-k -m --deselect --ignore",
        limiting: "--lf --last-failed",
        valued: "-n -p -c -o -r -W --tb --maxfail --timeout --color --rootdir --cov --cov-report --junitxml --durations",
        ..TESTS
    },
    Runner {
        programs: "unittest",
        selecting: "-k -p",
        valued: "-s -t",
        ..TESTS
    },
    Runner {
        programs: "jest vitest mocha ava",
        selecting: "-t -g -f -m --testNamePattern --testPathPattern --testPathPatterns --grep --match --project",
        limiting: "--onlyChanged --onlyFailures --changed",
        valued: "-c -r -R -w --config --reporter --reporters --require --timeout --maxWorkers --environment --pool",
        ..TESTS
    },
    Runner {
        programs: "node tsx",
        selecting: "--test-name-pattern --test-skip-pattern",
        limiting: "--test-only",
        valued: "-r --require --import --loader --test-reporter --test-concurrency --test-timeout",
        ..TESTS
    },
    Runner {
        programs: "npm pnpm yarn bun",
        tests: "test t tests jest vitest mocha",
        builds: "build compile typecheck type-check tsc",
        selecting: "-w -t -g -C --workspace --filter --prefix --dir --cwd --grep --testNamePattern --testPathPattern",
        valued: "--reporter --config --timeout",
        ..TESTS
    },
    Runner {
        programs: "make just",
        tests: "test tests check",
        builds: "- build all",
        selecting: "-C",
        valued: "-f",
        ..TESTS
    },
    Runner {
        programs: "mvn gradle",
        tests: "",
        builds: "compile assemble",
        both: "test verify package install build check",
        selecting: "-pl -Dtest --tests",
        limiting: "",
        valued: "-f -P -T -x -D",
    },
    Runner {
        programs: "dotnet swift",
        tests: "",
        builds: "build",
        both: "test",
        selecting: "--filter",
        valued: "-c",
        ..TESTS
    },
    Runner {
        programs: "deno mix playwright",
        tests: "test",
        selecting: "--filter -g --grep",
        ..TESTS
    },
    Runner {
        programs: "rspec phpunit ctest tox",
        selecting: "-e -R --filter",
        valued: "--test-dir",
        ..TESTS
    },
    Runner {
        programs: "vite next",
        builds: "build",
        ..BUILDS
    },
    Runner {
        programs: "tsc vue-tsc",
        selecting: "-p --project",
        valued: "--outDir --target --module --pretty",
        ..BUILDS
    },
    Runner {
        programs: "gcc g++ cc clang clang++ rustc javac ninja",
        valued: "-o -I -L -C",
        ..BUILDS
    },
];

/// With one of these, a runner lists, explains or compiles its tests, and runs none.
const RUNS_NO_TESTS: &str = "--no-run --collect-only --co --list --listTests -list -DskipTests -Dmaven.test.skip";
const RUNS_NOTHING: &str = "--help -h --version --dry-run --init --showConfig --if-present";

/// Operands that limit nothing.
const EVERYTHING: &str = ". ./ ./... ... run discover clean";

pub fn of(words: &[ShellWord]) -> Option<RunnerInvocation> {
    let (program, words) = words.split_first()?;
    let runner = RUNNERS.iter().find(|runner| listed(runner.programs, &program.text))?;
    // What follows `--` goes to the runner inside, and selects in the same way.
    let words: Vec<_> = words
        .iter()
        .filter(|word| word.text != "--" && !word.text.starts_with('+'))
        .cloned()
        .collect();
    let has = |options| {
        words
            .iter()
            .any(|word| listed(options, word.text.split('=').next().unwrap_or_default()))
    };
    if has(RUNS_NOTHING) || runner.programs.starts_with("node") && !has("--test") || program.text == "make" && has("-n")
    {
        return None;
    }
    let arguments = Arguments::of(&words, &format!("{} {}", runner.selecting, runner.valued));
    let is_setting = |word: &ShellWord| word.is_assignment() || word.text.parse::<u32>().is_ok();
    let operands = arguments
        .operands
        .iter()
        .filter(|word| !is_setting(word) && !listed(EVERYTHING, &word.text));
    let mut operands = operands.map(|word| word.text.as_str()).peekable();
    let takes_tasks = ![runner.tests, runner.builds].contains(&"-");
    let task = operands.next_if(|_| takes_tasks).unwrap_or("-");
    // `test:unit` is a part of `test`.
    let (task, part) = task
        .split_once(':')
        .map_or((task, None), |(task, part)| (task, Some(part)));
    let lists = has(RUNS_NO_TESTS) || operands.peek() == Some(&"list");
    let tests = (listed(runner.tests, task) || listed(runner.both, task)) && !lists;
    let builds = listed(runner.builds, task) || listed(runner.both, task);
    let selected = arguments.values(runner.selecting).map(|word| word.text.as_str());
    let limits = arguments
        .options
        .iter()
        .map(|(name, _)| name.as_str())
        .filter(|name| listed(runner.limiting, name));
    let selection = part.into_iter().chain(operands).chain(selected).chain(limits);
    let tool = if runner.programs.starts_with("npm") {
        "npm"
    } else {
        &program.text
    };
    (tests || builds).then(|| RunnerInvocation {
        name: if task == "-" {
            tool.to_owned()
        } else {
            format!("{tool} {task}")
        },
        tests,
        builds,
        selection: selection
            .map(|part| part.trim_start_matches("./").trim_end_matches("/...").to_owned())
            .collect(),
    })
}
