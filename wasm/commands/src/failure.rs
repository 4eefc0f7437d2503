//! Why a command stopped. How that is printed, and with which exit code, is up to `cli::error_format`.

use std::fmt;

use agentkit_core::base::error::Invalid;
use agentkit_core::base::folder::Damage;
use agentkit_core::base::redact::Redactor;
use agentkit_core::verify::run::Abort;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// An error of a command: its kind, a message that names what is at fault, and perhaps the next step.
///
/// It prints as `message; hint`. A caller that knows a better next step replaces the hint.
#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: ErrorKind,
    message: String,
    hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    InvalidInput,
    /// Another process holds the lock, so the same command may work later.
    Busy,
    /// The workdir is not, or no longer, the frozen commit.
    StalePrecondition,
    ProtectedPathViolation,
    /// A check gave no result, or a file that it depends on has changed.
    CheckRuntimeFailure,
    /// The work was begun under a protocol that this build does not speak.
    SkillDrift,
    /// The operating system refused something.
    RuntimeError,
    Interrupted,
}

impl ErrorKind {
    /// A failure of this kind.
    pub fn because(self, message: impl fmt::Display) -> Failure {
        Failure {
            kind: self,
            message: message.to_string(),
            hint: None,
        }
    }

    /// The error code that the protocol has for this kind.
    pub fn code(self) -> &'static str {
        match self {
            Self::InvalidInput | Self::Busy => "invalid_input",
            Self::StalePrecondition => "stale_precondition",
            Self::ProtectedPathViolation => "protected_path_violation",
            Self::CheckRuntimeFailure => "check_runtime_failure",
            Self::SkillDrift => "skill_drift",
            Self::RuntimeError => "runtime_error",
            Self::Interrupted => "interrupted",
        }
    }
}

impl Failure {
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.kind = kind;
        self
    }

    /// Sets the next step, in place of any earlier one.
    pub fn with_hint(mut self, hint: impl fmt::Display) -> Self {
        self.hint = Some(hint.to_string());
        self
    }

    /// Adds a sentence on what the failure has led to.
    pub fn with_consequence(self, consequence: &str) -> Self {
        self.kind.because(format_args!("{self}. {consequence}"))
    }

    /// Says where or when it happened.
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// What to record if this failure ends a run or a loop for good. Any other failure changes nothing.
    pub fn to_abort(&self) -> Option<Abort> {
        let is_final = matches!(
            self.kind,
            ErrorKind::StalePrecondition | ErrorKind::ProtectedPathViolation | ErrorKind::CheckRuntimeFailure
        );
        if !is_final {
            return None;
        }
        Some(Abort {
            code: self.kind.code().to_owned(),
            diagnostics: Redactor::default().text(&self.to_string()).into_owned(),
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)?;
        if let Some(hint) = &self.hint {
            write!(formatter, "; {hint}")?;
        }
        Ok(())
    }
}

impl From<Invalid> for Failure {
    fn from(invalid: Invalid) -> Self {
        Self {
            kind: ErrorKind::InvalidInput,
            message: invalid.message().to_owned(),
            hint: invalid.hint().map(str::to_owned),
        }
    }
}

/// For an effect that the core asks for, such as reading a stored file.
impl From<Failure> for Invalid {
    fn from(failure: Failure) -> Self {
        let invalid = Self::new(failure.message);
        match failure.hint {
            Some(hint) => invalid.with_hint(hint),
            None => invalid,
        }
    }
}

impl From<Damage> for Failure {
    fn from(damage: Damage) -> Self {
        match damage {
            Damage::Unavailable(problem) => Self::from(problem).with_kind(ErrorKind::RuntimeError),
            Damage::Altered(problem) => problem.into(),
        }
    }
}

/// Returns a [`Failure`] of that [`ErrorKind`]. The rest is as for the core's `invalid!`.
macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::failure::Failure::from(agentkit_core::invalid!($($message)+))
            .with_kind($crate::failure::ErrorKind::$kind))
    };
}
pub(crate) use fail;
