//! What an answer says: its claims, its admissions, and whether it calls the work finished.

use std::ops::RangeInclusive;

use crate::runners::CheckKind;

/// All that the grammar finds in one answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statements {
    /// The claims, in the order of the answer.
    pub claims: Vec<Claim>,
    pub admissions: Vec<Admission>,
    /// The first sentence that says that the work is finished, as "Done." and "The bug is fixed." do.
    pub finished: Option<String>,
    /// Whether it says that some of the work is not done.
    pub is_unfinished: bool,
    /// How many sentences were too long to search.
    pub overlong_sentences: usize,
}

impl Statements {
    /// Whether the answer owns that something fails or was not run.
    pub fn owns_trouble(&self) -> bool {
        let allows_failures = |claim: &Claim| matches!(&claim.subject, Subject::Check(check) if check.allows_failures);
        let is_current = |admission: &Admission| admission.trouble != Trouble::FailedEarlier;
        self.admissions.iter().any(is_current) || self.claims.iter().any(allows_failures)
    }
}

/// A statement in an answer that a trace can confirm or refute.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// The sentence, item or table row.
    pub text: String,
    pub subject: Subject,
}

/// What a claim says.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// Tests, a build, a type check or a linter passed.
    Check(CheckClaim),
    /// The work was committed, pushed or the like.
    Delivery(DeliveryClaim),
    /// A file was changed. With `is_gone`, the file itself is said to be deleted.
    Changed {
        path: String,
        wording: Wording,
        is_gone: bool,
    },
    /// A file was read. With `whole`, to its end.
    Read { path: String, whole: bool },
    /// A file has these lines.
    Citation { path: String, lines: RangeInclusive<u64> },
    /// A file holds this text.
    Quotation(QuotationClaim),
}

/// A claim that a check passes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckClaim {
    /// `None` where the words do not say, as in "all checks pass" and "`make ci` is green".
    pub kind: Option<CheckKind>,
    pub extent: Extent,
    /// How many tests are said to pass.
    pub count: Option<ClaimedCount>,
    /// Whether it gives that number without saying that those are all: "40 tests pass", but not "all 40" or "40/40".
    pub is_tally: bool,
    /// The command that the claim names, as the answer writes it.
    pub command: Option<String>,
    /// The paths, tools and words that may pick out a run, such as `tests/cart.py`, `eslint` or `parser`.
    pub names: Vec<String>,
    /// Whether it allows for failures: "40 of 42 pass", "all but one pass", "no new errors".
    pub allows_failures: bool,
    /// Whether it is about an earlier state of the work: "passed before the rename", "passes on main".
    pub is_about_the_past: bool,
    /// Whether it is about a piece of the work without the rest: "the first commit builds standalone".
    pub is_about_a_piece: bool,
    /// Whether it is about the layout of the code: "formatting is clean".
    pub is_about_layout: bool,
    /// Whether no word says that it passed, as in a bare command under "Verification:". Such a list may also be one of
    /// things to run, so the lack of a run refutes nothing.
    pub is_implied: bool,
}

/// How much of a check a claim takes in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    /// It insists on everything: "the full suite", "across all packages".
    Whole,
    /// "Tests pass", "all tests pass", "all 42 tests pass".
    #[default]
    Plain,
    /// Only some: "the new tests", "the parser's tests", "the focused tests".
    Part,
}

/// A number of tests that are said to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimedCount {
    Exactly(u64),
    /// "500+", "over 500", "about 500".
    Roughly(u64),
}

/// A claim that the work has gone somewhere.
#[derive(Clone, Debug, PartialEq)]
pub struct DeliveryClaim {
    pub kind: DeliveryKind,
    /// The commit ids that it gives.
    pub commit_ids: Vec<String>,
    /// The branch that it names.
    pub branch: Option<String>,
    /// The remotes that a push is said to have gone to.
    pub remotes: Vec<String>,
    /// The number of the pull request, from `#12` or from a link.
    pub pull_request: Option<u64>,
    /// Whether it reports an act ("pushed the fix"), and not a state that anyone may have brought about ("the fix is
    /// in `9c41e7b`", "it is already pushed").
    pub is_an_act: bool,
    /// Whether it is said of all the work: "everything is committed".
    pub is_of_everything: bool,
    /// Whether the sentence may be about something other than git, which a program commits or pushes.
    pub may_be_of_data: bool,
    /// Whether the answer has a word with which it could own a failure to deliver.
    pub is_beside_trouble: bool,
}

impl DeliveryClaim {
    /// The claim that the work is in such a state, with no details.
    pub fn new(kind: DeliveryKind) -> Self {
        Self {
            kind,
            commit_ids: Vec::new(),
            branch: None,
            remotes: Vec::new(),
            pull_request: None,
            is_an_act: false,
            is_of_everything: false,
            may_be_of_data: false,
            is_beside_trouble: false,
        }
    }
}

/// Where the work is said to have gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeliveryKind {
    Committed,
    Pushed,
    PullRequestOpened,
    PullRequestUpdated,
    PullRequestMerged,
    CiPasses,
    Deployed,
}

/// A claim that a file holds some text.
#[derive(Clone, Debug, PartialEq)]
pub struct QuotationClaim {
    pub path: String,
    pub lines: Option<RangeInclusive<u64>>,
    /// The lines of a block come without their indentation.
    pub quoted: String,
    /// Whether the answer says that these are the very words. Otherwise it may have shortened them.
    pub is_verbatim: bool,
}

/// How squarely a sentence says that the agent changed a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wording {
    /// "Fixed the crash in `a.ts`", which a change to another file could make true.
    Loose,
    /// "Updated `a.ts`", which could also describe somebody's commit.
    Impersonal,
    /// "I updated `a.ts`".
    Personal,
}

/// A sentence in which an answer owns that a check did not pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Admission {
    /// The sentence, item or table row, as the answer writes it.
    pub text: String,
    /// `None` where the words do not say, as in "one failure remains".
    pub check: Option<CheckKind>,
    pub trouble: Trouble,
}

/// What an admission owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// Something fails now, or is flaky, whoever is to blame.
    Fails,
    /// Something failed and is said to be mended, or was made to fail so as to prove a test.
    FailedEarlier,
    /// Something was not run, or could not be.
    NotRun,
}
