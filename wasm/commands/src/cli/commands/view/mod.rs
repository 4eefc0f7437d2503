//! `agentkit view`: the empty viewer, followed by the files that it is to check.

mod given;

use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::printable;
use agentkit_core::require;
use agentkit_core::view::embed;
use given::Given;

use crate::cli::{Args, Flag, Member, Reply};
use crate::command;
use crate::failure::Result;
use crate::platform::host::{Program, STDOUT};
use crate::platform::system::{ChildExit, LaunchPurpose, System, io_failure};
use crate::services::output::OutputKind;

pub const VIEW: Member = command!("view" => view,
    about: "Write one offline page that shows a proof, run, ledger or trace, and checks it",
    example: "proof.zip --out proof.html",
    flags: [PATH, OUT],
);

const PATH: Flag = Flag::positional(
    "PATH",
    "A proof, Evidence Package or trace, or the folder of a run or ledger [default: none]",
);
const OUT: Flag = Flag::value(
    "out",
    "FILE",
    "Where to write the page [default: a temporary file, opened on a terminal]",
);

async fn view(system: &System<'_>, args: &Args) -> Result<Reply> {
    let given = args.get(&PATH).map(|path| Given::at(system, path)).transpose()?;
    let out = match args.get(&OUT) {
        Some(out) => system.resolve(out)?,
        None => format!("{}.html", system.temporary_path()?).parse()?,
    };
    require!(
        given
            .as_ref()
            .is_none_or(|given| system.real_path_so_far(&out) != given.path()),
        "{OUT} is the input itself; name another file"
    );
    OutputKind::Page.admit(system, &out)?;
    let page = system
        .host
        .viewer_page()
        .map_err(|errno| io_failure("read", "this installation's viewer", &errno))?;
    system.write_with(&out, &|draft| {
        system.create(draft, &page)?;
        let add = |name: &str, bytes: &[u8]| system.append(draft, embed(name, bytes).as_bytes());
        given.as_ref().map_or(Ok(()), |given| given.add_to(&add))
    })?;
    system.print(STDOUT, &format!("{}\n", printable(&out)))?;
    if !args.has(&OUT) && system.host.is_terminal(STDOUT) && !open_in_browser(system, &out).await {
        return Ok(Reply::error("No browser could be started; open that file in one.", 0));
    }
    Ok(Reply::default())
}

/// Whether an opener took the page.
async fn open_in_browser(system: &System<'_>, page: &AbsPath) -> bool {
    /// An opener that has not failed by then is the browser itself.
    const PATIENCE_MS: u32 = 1000;
    // On Linux `open` can be another program altogether.
    let opener = if system.is_macos() { "open" } else { "xdg-open" };
    // The browser outlives this process, so it must not hold its pipes.
    let script = r#"exec "$0" "$1" >/dev/null 2>&1"#;
    let args = ["-c", script, system.variable("BROWSER").unwrap_or(opener), page]
        .map(str::to_owned)
        .into();
    let program = Program {
        path: "/bin/sh".into(),
        args,
        cwd: "/".into(),
        env: system.environment().to_vec(),
        ..Program::default()
    };
    match system.launch(LaunchPurpose::Browser, &program) {
        Ok(child) => child.detach(PATIENCE_MS).await.is_none_or(ChildExit::is_success),
        Err(_) => false,
    }
}
