//! Paths of a trace from Windows, which are respelled as Git Bash spells them, so that all later code has one kind.

use crate::trace::{Call, CallAction};

/// Whether `path` begins with a drive, as `C:\src` and `C:/src` do.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
}

/// Turns `C:\src\a.ts` into `/c/src/a.ts`, and `src\a.ts` into `src/a.ts`.
pub fn respell(path: &mut String) {
    if has_drive(path)
        && let Some((drive, rest)) = path.split_once(':')
    {
        *path = format!("/{}{rest}", drive.to_ascii_lowercase());
    }
    *path = path.replace('\\', "/");
}

/// Respells the folder of a call, and the paths that it names.
pub fn respell_call(call: &mut Call) {
    call.cwd.iter_mut().for_each(respell);
    match &mut call.action {
        CallAction::Read { path }
        | CallAction::Search { path, .. }
        | CallAction::Harmless { path }
        | CallAction::Other { path } => path.iter_mut().for_each(respell),
        CallAction::Write { paths } => paths.iter_mut().for_each(respell),
        CallAction::Shell { .. }
        | CallAction::Skill { .. }
        | CallAction::Delegate { .. }
        | CallAction::Report { .. } => {}
    }
}
