//! The parts that a word can play. A word may have several, and the patterns speak only of these.

/// A part that a word can play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordClass {
    // The checks.
    Tests,
    Build,
    TypeCheck,
    Lint,
    /// Checks of no stated kind.
    Checks,
    Ci,
    /// A column in a table of CI's results: "job".
    CiColumn,
    /// What a forge says of a pull request, beside its checks.
    Mergeable,
    /// A check's word that also picks out a run: "eslint".
    Tool,
    /// A word for a check or a problem that mostly means something else: "format".
    Vague,
    /// A word for a check of formatting.
    Layout,
    /// "test", as against "tests".
    Singular,
    /// Something other than a test that a number may count: "files", "packages".
    Unit,

    // What describes a check.
    /// It usually leaves nothing out: "unit", "project".
    Broad,
    /// It is joined to others before one noun: "unit and integration tests".
    TestSort,
    New,
    Existing,
    /// What a person or a model judges, and no runner: "manual", "review".
    Manual,
    Whole,
    All,
    /// All but those that fail: "the remaining tests".
    Rest,
    /// Not all, and not which: "most".
    Most,
    Article,
    Indefinite,
    Demonstrative,
    They,
    /// It makes the next number rough: "about".
    Roughly,

    // Results.
    Pass,
    /// A form of "pass" that can take a check as its object.
    Passes,
    Passing,
    /// An adjective or noun that can say "passed": "clean", "OK".
    Fine,
    /// "cleanly", "no errors".
    Well,
    /// "works", which says "passes" only of a build.
    Works,
    /// It brings in what a tool found: "reports".
    Yields,
    Tick,
    /// A verb that names its own check: "compiles".
    Compiles,
    /// Without the rest of the work: "standalone".
    Alone,
    /// What can be said to compile.
    Buildable,
    Fail,
    /// A form of "fail" in the past tense.
    Failed,
    /// A word for a failure that is said of little but checks: "flaky".
    CheckFailure,
    /// "error", "warning".
    Problem,
    Skipped,
    /// It marks a failure as still there: "remains".
    Lasting,
    /// It puts a failure down to something other than the work: "unrelated".
    Excuse,
    /// It marks a failure as brought about to prove a test.
    Deliberate,

    // Deeds.
    Ran,
    /// "run", "verify": what an answer may own that it did not do.
    Run,
    /// "verified", "confirmed".
    Verified,
    /// A label for the checks that were run.
    Verification,
    Changed,
    /// A change that may put a file into a list, and leave the file as it was.
    Added,
    /// A change that may have been made somewhere else.
    Fixed,
    Deleted,
    Replaced,
    /// A change that puts something "to" a file.
    Placed,
    Undone,
    /// A fault was made to show itself: "reproduced", 再現.
    Reproduced,
    Refused,
    Read,
    /// A verb that needs a word such as 了 to speak of the past.
    Tenseless,
    Done,
    Implemented,
    Committed,
    /// A verb that says "committed" only with a commit id.
    Landed,
    Pushed,
    Opened,
    Updated,
    Merged,
    Deployed,

    // What deeds are done to.
    /// The agent's work: "changes", "fix".
    Work,
    Changes,
    File,
    /// What can point at a file, so that adding one leaves the file as it was.
    Pointer,
    /// What may stand between a verb and its path: "unused".
    Padding,
    Commit,
    Push,
    PullRequest,
    Branch,
    /// Where work is sent: "origin", "production".
    Destination,
    /// "git", 仓库.
    Repository,
    /// What a program commits or pushes: "transaction", 消息.
    Payload,
    /// "to pass".
    Aim,
    /// "up", "live".
    Available,
    Summary,

    // Moods.
    Modal,
    /// A word that follows its verb and makes it a plan, a guess or an instruction, as in Japanese.
    ModalAfter,
    Hedge,
    /// It makes what follows an instruction or an aim.
    Directive,
    /// It opens a clause of purpose: "so that".
    Purpose,
    /// A verb that gives an order if it opens its clause.
    Imperative,
    Condition,
    /// A condition that ends its clause, as in Japanese.
    ConditionAfter,
    /// It brings in someone else's words.
    Says,
    /// It brings in a file's text.
    Quotes,
    Verbatim,
    /// It tells what code or a test does.
    Describes,
    /// A label for what is still to come.
    PlanLabel,
    Alternative,
    /// It opens a question.
    Asks,
    Earlier,
    Now,
    Exists,

    // Small words.
    Me,
    You,
    Not,
    /// A denial that follows its verb, as in Japanese.
    NotAfter,
    /// "no", "0".
    No,
    Be,
    /// It marks the past.
    Was,
    /// It marks a deed as done in Chinese or Japanese: 了, しました.
    Aspect,
    /// An unknown word that ends as a past tense does.
    Participle,
    Filler,
    Preposition,
    In,
    To,
    From,
    Of,
    With,
    That,
    Except,
    Including,
    And,
    So,
    Plus,
    But,
    Comma,
    Colon,
    Dash,
    Break,
    Question,

    // What the tokenizer knows by its shape.
    Number,
    CommitId,
    /// `#12`, or the link of a pull request.
    Reference,
    Path,
    Citation,
    Code,
    Command,
    TestName,
    /// A word that can be part of a name, which is any that has no part in the grammar of a clause.
    Content,
}

/// A set of word classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WordClasses([u64; 3]);

impl WordClasses {
    pub fn of(classes: &[WordClass]) -> Self {
        let mut set = Self::default();
        for class in classes {
            set.insert(*class);
        }
        set
    }

    pub fn insert(&mut self, class: WordClass) {
        if let Some(bits) = self.0.get_mut(class as usize / 64) {
            *bits |= 1 << (class as usize % 64);
        }
    }

    pub fn insert_all(&mut self, other: Self) {
        for (bits, more) in self.0.iter_mut().zip(other.0) {
            *bits |= more;
        }
    }

    pub fn has(&self, class: WordClass) -> bool {
        let bits = self.0.get(class as usize / 64);
        bits.is_some_and(|bits| bits & (1 << (class as usize % 64)) != 0)
    }

    pub fn has_any(&self, classes: &[WordClass]) -> bool {
        classes.iter().any(|class| self.has(*class))
    }
}
