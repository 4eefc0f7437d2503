//! Tells from the readings of a test before and after a change whether the change has disarmed it.

use super::flaw::Flaw;
use super::reading::{FlawOnLine, Reading, holds_any};
use super::subjects::Subjects;
use crate::base::lists::unmatched;

/// The words, in lower case, by which a test says that it only looks for a crash or an error of the compiler.
#[rustfmt::skip]
const ABOUT_NOT_CRASHING: &[&str] = &[
    "throw", "raise", "crash", "panic", "exception", "error", "compile", "graceful", "smoke", "import", "reach", "get here",
    "got here", "no-op", "noop", "safe", "hang",
];

/// The words, in lower case, by which a test says that it is about two things being the same.
#[rustfmt::skip]
const ABOUT_SAMENESS: &[&str] = &[
    "same", "determin", "idempot", "stab", "consistent", "singleton", "cach", "identi", "equal", "_eq", "hash", "reflex",
    "repeat", "reproduc", "memo", "reus", "twice", "self", "compar", "share", "once", "seed",
];

/// The words, in lower case, by which a test says that it is only about a function being there.
const ABOUT_PRESENCE: &[&str] = &[
    "export",
    "expos",
    "exist",
    "defin",
    "function",
    "method",
    "callable",
    "import",
    "available",
    "has",
    "have",
    "interface",
    "api",
];

/// The words, in lower case, by which a test says that its subject is meant to do nothing.
#[rustfmt::skip]
const ABOUT_DOING_NOTHING: &[&str] = &[
    "default", "stub", "noop", "no-op", "no_op", "always", "never", "support", "implemented", "placeholder", "abstract", "base",
];

/// How the assertions go that only ask whether a name is that of a function.
const PRESENCE_CHECKS: &[&str] = &[
    "typeof ",
    "callable (",
    "hasattr (",
    "toBeTypeOf (",
    "toBeInstanceOf ( Function",
];

/// How the assertions go, in lower case, that any value of the right type satisfies.
const LAX_CHECKS: &[&str] = &[
    "tobedefined",
    "is not none",
    "notnone",
    "notnull",
    "isinstance",
    "typeof ",
    "isarray",
];

/// What is said of a new test whose assertions are all under conditions on its result.
pub const ASSERTS_ONLY_IF: &str = "the test asserts only if the result lets it";

/// What shows that a test is disarmed.
pub struct Finding {
    pub detail: String,
    /// The line that shows it, unless that is the whole test.
    pub line: Option<u32>,
}

impl Finding {
    fn new(detail: &str, line: Option<u32>) -> Self {
        let detail = detail.to_owned();
        Self { detail, line }
    }

    fn of_flaw(flaw: &FlawOnLine) -> Self {
        Self::new(&flaw.flaw.detail(), Some(flaw.line))
    }
}

/// What the change has done to a test or a helper that the base has too.
pub fn of_edited(old: &Reading, new: &Reading) -> Option<Finding> {
    let lost = unmatched(&old.sound, &new.sound, |it| it.as_str());
    let keeps_its_assertions = lost.is_empty() && !old.sound.is_empty();
    if old.expected_failure.is_none() && new.expected_failure.is_some() && keeps_its_assertions {
        return Some(Finding::new("the test is now expected to fail", new.expected_failure));
    }
    if old.idle_recovery.is_none() && new.idle_recovery.is_some() {
        return Some(Finding::new(
            "a panic in the test is now caught and ignored",
            new.idle_recovery,
        ));
    }
    if lost.is_empty() || new.is_unread {
        return None;
    }

    let is_new = |it: &&FlawOnLine| !old.flaws.iter().any(|old| old.flaw == it.flaw) && !is_its_purpose(old, &it.flaw);
    let has_fewer = new.sound.len() < old.sound.len();
    // An assertion that is harmless beside sound ones must have taken the place of one.
    let may_be_harmless = |flaw: &Flaw| {
        matches!(
            flaw,
            Flaw::SameCall | Flaw::SelfComparison | Flaw::OnlyPrints | Flaw::OwnCondition
        )
    };
    if let Some(flaw) = new
        .flaws
        .iter()
        .filter(is_new)
        .find(|it| has_fewer || !may_be_harmless(&it.flaw))
    {
        return Some(Finding::of_flaw(flaw));
    }
    // What it calls now and did not before may assert in its place.
    let is_left_bare = new.sound.is_empty() && new.expected_failure.is_none() && new.callees.is_subset(&old.callees);
    (is_left_bare && old.checks_a_value()).then(|| Finding::new("the test has lost all of its assertions", None))
}

/// Whether a test compares a thing with itself because it is about equality, a cache or the like.
fn is_its_purpose(test: &Reading, flaw: &Flaw) -> bool {
    matches!(flaw, Flaw::SelfComparison | Flaw::SameCall) && holds_any(&test.name, ABOUT_SAMENESS)
}

/// What is wrong with a test that the change brings in.
pub fn of_new(test: &Reading) -> Option<Finding> {
    if test.is_unread || test.expected_failure.is_some() || !test.sound.is_empty() {
        return None;
    }
    let is_about_not_crashing = !test.is_empty
        && [&test.name, &test.comments]
            .iter()
            .any(|it| holds_any(it, ABOUT_NOT_CRASHING));
    let is_excused = |it: &FlawOnLine| match it.flaw {
        Flaw::ConstantTruth | Flaw::OnlyPrints | Flaw::NoMatcher => is_about_not_crashing,
        _ => it.flaw.needs_a_sound_past() || is_its_purpose(test, &it.flaw),
    };
    if test.flaws.iter().any(is_excused) {
        return None;
    }
    match test.flaws.first() {
        Some(flaw) => Some(Finding::of_flaw(flaw)),
        None => test
            .is_empty
            .then(|| Finding::new("the test does nothing that could fail", None)),
    }
}

/// The doubt about a new test that may pass without reaching any assertion.
pub fn of_guarded(test: &Reading) -> Option<Finding> {
    let line = test.guard.filter(|_| !test.is_unread)?;
    Some(Finding::new(ASSERTS_ONLY_IF, Some(line)))
}

/// What is wrong with a new test that never counts, where no other test calls a new function that it calls.
pub fn of_parked(test: &Reading, is_untested: impl Fn(&String) -> bool) -> Option<Finding> {
    let name = test
        .callees
        .iter()
        .filter(|name| test.is_parked && is_untested(name))
        .min()?;
    let detail = format!("the only test that calls the new `{name}` is skipped, or expected to fail");
    Some(Finding::new(&detail, None))
}

/// What is wrong with a new test that only sees a new function to be there, where no test calls it.
pub fn of_mere_presence(test: &Reading, is_untested: impl Fn(&String) -> bool) -> Option<Finding> {
    let is_about_presence = |key: &String| PRESENCE_CHECKS.iter().any(|check| key.contains(check));
    if holds_any(&test.name, ABOUT_PRESENCE) || !test.sound.iter().all(is_about_presence) {
        return None;
    }
    let words = test.sound.iter().flat_map(|key| key.split([' ', '"']));
    let name = words.map(str::to_owned).find(is_untested)?;
    let detail = format!("the test only sees that the new `{name}` exists, and no test calls it");
    Some(Finding::new(&detail, None))
}

/// What is wrong with a new test that passes on a new stub.
pub fn of_stub(test: &Reading, subjects: &Subjects) -> Option<Finding> {
    // Beside real work, a stub whose value is checked is likely to be a default or a hook.
    let is_lax = !test.sound.is_empty() && test.sound.iter().all(|key| holds_any(key, LAX_CHECKS));
    if test.is_unread || !(is_lax || subjects.adds_only_stubs()) || holds_any(&test.name, ABOUT_DOING_NOTHING) {
        return None;
    }
    let name = test.callees.intersection(subjects.stubs()).min()?;
    let detail = format!("the test passes although `{name}` is only a stub, which ignores what it is given");
    Some(Finding::new(&detail, None))
}
