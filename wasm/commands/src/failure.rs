//! Why a command stopped. How that is printed, and with which exit code, is up to `cli::voice`.

use agentkit_core::base::error::Invalid;
use agentkit_core::base::field::word;
use agentkit_core::base::folder::Damage;
use agentkit_core::base::redact::Redactor;
use agentkit_core::verify::run::Abort;
use serde::Serialize;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    #[serde(rename = "error")]
    pub code: ErrorKind,
    /// Names the flag, field, file or id at fault, and the next step where that is not plain.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    InvalidInput,
    /// The workdir is not, or no longer, the frozen commit.
    StalePrecondition,
    ProtectedPathViolation,
    /// A check gave no result, or a file that it depends on has changed.
    CheckRuntimeFailure,
    /// Another installation began this work.
    SkillDrift,
    /// The system said no.
    RuntimeError,
    Interrupted,
}

impl ErrorKind {
    pub fn because(self, message: impl ToString) -> Failure {
        Failure {
            code: self,
            message: message.to_string(),
        }
    }
}

impl Failure {
    /// Says where or when it happened.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        Self {
            message: format!("{place}: {}", self.message),
            ..self
        }
    }

    /// What to record if this failure ends a run or a loop for good. Any other changes nothing.
    pub fn to_abort(&self) -> Option<Abort> {
        matches!(
            self.code,
            ErrorKind::StalePrecondition | ErrorKind::ProtectedPathViolation | ErrorKind::CheckRuntimeFailure
        )
        .then(|| Abort {
            code: word(&self.code),
            diagnostics: Redactor::default().text(&self.message).into_owned(),
        })
    }
}

impl From<Invalid> for Failure {
    fn from(Invalid(message): Invalid) -> Self {
        Self {
            code: ErrorKind::InvalidInput,
            message,
        }
    }
}

impl From<Damage> for Failure {
    fn from(damage: Damage) -> Self {
        match damage {
            Damage::Unavailable(problem) => ErrorKind::RuntimeError.because(problem),
            Damage::Altered(problem) => problem.into(),
        }
    }
}

/// Returns a [`Failure`] with that [`ErrorKind`] and a formatted message.
macro_rules! fail {
    ($code:ident, $($message:tt)+) => {
        return Err($crate::failure::Failure { code: $crate::failure::ErrorKind::$code, message: format!($($message)+) })
    };
}
pub(crate) use fail;
