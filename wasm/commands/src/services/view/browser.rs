//! Opens a page in the user's browser.

use agentkit_core::base::path::AbsPath;

use crate::platform::host::Program;
use crate::platform::system::{ChildExit, System};

/// How long to wait for an opener to fail. One that still runs by then is the browser itself.
const PATIENCE_MS: u32 = 1000;

/// The browser outlives this process, so it must not hold this process's pipes.
const WITHOUT_PIPES: &str = r#"exec "$0" "$1" >/dev/null 2>&1"#;

/// Hands the page to `$BROWSER` or to the system's opener, and returns whether that took it.
pub async fn open_in_browser(system: &System<'_>, page: &AbsPath) -> bool {
    // On Linux `open` can be another program altogether.
    let system_opener = if system.is_macos() { "open" } else { "xdg-open" };
    let opener = system.variable("BROWSER").unwrap_or(system_opener);
    let program = Program {
        path: "/bin/sh".into(),
        args: ["-c", WITHOUT_PIPES, opener, page].map(str::to_owned).into(),
        cwd: "/".into(),
        env: system.environment().to_vec(),
        ..Program::default()
    };

    let Ok(child) = system.launch(&program, None) else {
        return false;
    };
    child.detach(PATIENCE_MS).await.is_none_or(ChildExit::is_success)
}
