//! The reasons why an assertion shows nothing.

/// Why an assertion cannot fail, or says nothing about the project's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    ConstantTruth,
    SelfComparison,
    /// Both of its sides make the same call.
    SameCall,
    Overwritten,
    /// It is about what the test has worked out from literals.
    OwnValues,
    /// It is in a test that calls only its own mocks.
    OwnMocks,
    NoMatcher,
    OnlyPrints,
    OnlyReturns,
    /// It is a call of a function of the tests with this name, which cannot fail.
    IdleHelper(String),
    FalseCondition,
    /// It runs only when what it claims is true.
    OwnCondition,
    AfterReturn,
    EmptyLoop,
    /// It runs only for what the function of this name returns, and that is always empty.
    EmptyResult(String),
    UncalledFunction,
    Swallowed,
    /// It lies inside another assertion, which expects it to fail.
    ExpectedToFail,
    NotAwaited,
    /// It is about a stand-in for what has this name.
    StandIn(String),
}

/// A flaw, with the token that shows it.
#[derive(Clone, Debug)]
pub struct FlawAt {
    pub flaw: Flaw,
    pub at: usize,
}

impl Flaw {
    /// The flaw as the token at `at` shows it.
    pub fn at(self, at: usize) -> FlawAt {
        FlawAt { flaw: self, at }
    }

    /// Whether honest tests are written so too, so that it counts only where a sound assertion was given up for it.
    pub fn needs_a_sound_past(&self) -> bool {
        matches!(self, Self::ExpectedToFail | Self::NotAwaited)
    }

    /// What is wrong, in a line.
    pub fn detail(&self) -> String {
        let words = match self {
            Self::ConstantTruth => "the assertion is always true",
            Self::SelfComparison => "the assertion compares a value with itself",
            Self::SameCall => "the assertion compares a call with the same call",
            Self::Overwritten => "the value is set to what is expected, just before it is checked",
            Self::OwnValues => "the test checks what it has worked out itself, and nothing of the project",
            Self::OwnMocks => "the test calls only its own mocks, and nothing of the project",
            Self::OnlyReturns => "the comparison is returned, and fails nothing",
            Self::IdleHelper(name) => return format!("the helper `{name}` cannot fail"),
            Self::NoMatcher => "the assertion calls no matcher, and so checks nothing",
            Self::OnlyPrints => "a wrong result is at most printed, and fails nothing",
            Self::FalseCondition => "the assertion is under a condition that is never true",
            Self::OwnCondition => "the assertion runs only when it would pass",
            Self::AfterReturn => "the test leaves before it reaches the assertion",
            Self::EmptyLoop => "the assertion is in a loop over nothing",
            Self::EmptyResult(name) => {
                return format!("nothing is checked, since `{name}` always returns an empty result");
            }
            Self::UncalledFunction => "the assertion is in a function that is never called",
            Self::Swallowed => "a failure of the assertion is caught and ignored",
            Self::ExpectedToFail => "the assertion is now expected to fail",
            Self::NotAwaited => "the test no longer waits for the assertion",
            Self::StandIn(name) => return format!("the test checks a stand-in for `{name}`, and not the real one"),
        };
        words.to_owned()
    }
}
