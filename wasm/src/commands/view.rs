//! `agentkit view`: the empty viewer, followed by the files that it is to check.

use std::cell::RefCell;

use agentkit_core::audit::Auditor;
use agentkit_core::invalid::Invalid;
use agentkit_core::path::AbsPath;
use agentkit_core::redact::Scrubber;
use agentkit_core::terminal::printable;
use agentkit_core::trace::{Project, Reader, SubAgents, Trace};
use agentkit_core::view::{EXCERPT_FILE, Input, Lines, Opened, Recording, Source, embed};
use agentkit_core::{journal, json, require};

use super::trace::Beside;
use crate::cli::{Args, Flag, Member, Reply};
use crate::command;
use crate::failure::Result;
use crate::host::{Program, STDOUT};
use crate::store::{self, StateFolder};
use crate::system::{System, refusal};

pub const VIEW: Member = command!("view" => view,
    about: "Write one offline page that shows a proof, run, ledger or trace, and checks it",
    example: "proof.zip --out proof.html",
    flags: [PATH, OUT],
);

const PATH: Flag =
    Flag::positional("PATH", "A proof, Evidence Package or trace, or the folder of a run or ledger [default: none]");
const OUT: Flag =
    Flag::value("out", "FILE", "Where to write the page [default: a temporary file, opened on a terminal]");

async fn view(system: &System<'_>, args: &Args) -> Result<Reply> {
    let given = args.get(&PATH).map(|path| Given::at(system, path)).transpose()?;
    let out = match args.get(&OUT) {
        Some(out) => system.resolve(out)?,
        None => format!("{}.html", system.temporary_path()?).parse()?,
    };
    require!(
        given.as_ref().is_none_or(|given| system.real_path_so_far(&out) != given.folder.path.join(&given.name)),
        "{OUT} is the input itself; name another file"
    );
    require!(is_replaceable(system, &out)?, "{out} exists and is no web page; name another {OUT}");
    let page = system.host.viewer_page().map_err(|errno| refusal("read", "this installation's viewer", &errno))?;
    system.write_with(&out, &|draft| {
        system.create(draft, &page)?;
        let add = |name: &str, bytes: &[u8]| system.append(draft, embed(name, bytes).as_bytes());
        given.as_ref().map_or(Ok(()), |given| given.add_to(&add))
    })?;
    system.print(STDOUT, &format!("{}\n", printable(&out)))?;
    if !args.has(&OUT) && system.host.is_terminal(STDOUT) && !open_in_browser(system, &out).await {
        return Ok(Reply {
            stderr: "No browser could be started; open that file in one.\n".into(),
            ..Reply::default()
        });
    }
    Ok(Reply::default())
}

/// Whether nothing is there but an earlier page. With PATH left out, `--out proof.zip` is an easy slip.
fn is_replaceable(system: &System<'_>, out: &AbsPath) -> Result<bool> {
    if !system.is_file(out) {
        return Ok(!system.exists(out));
    }
    Ok(system.open(out)?.chunk()?.is_none_or(|start| start.to_ascii_lowercase().starts_with(b"<!doctype html")))
}

/// Adds bytes to the page, as the next part of the named file.
type Add<'a> = &'a dyn Fn(&str, &[u8]) -> Result<()>;

/// The file that the user named, or else the journal of the folder.
struct Given<'a> {
    folder: StateFolder<'a>,
    name: String,
}

impl<'a> Given<'a> {
    fn at(system: &'a System<'a>, written: &str) -> Result<Self> {
        let path = system.resolve(written)?;
        require!(system.stat(&path).is_some(), "{written} does not exist");
        let mut path = system.real_path(&path)?;
        if system.is_dir(&path) {
            require!(
                store::exists(system, &path),
                "{written} is not the folder of a run or a ledger: it has no {}",
                journal::FILE
            );
            path = path.join(journal::FILE);
        }
        Ok(Self { name: path.name().to_owned(), folder: StateFolder { system, path: path.join("..") } })
    }

    /// Of a folder, only what its audit reads goes into the page.
    fn add_to(&self, add: Add<'_>) -> Result<()> {
        if let Input::Trace(_) = Input::of(self)? {
            return self.add_trace(add).map_err(|failure| failure.within(&self.name));
        }
        Opened::new(self, None)?.files.iter().try_for_each(|(name, bytes)| add(name, bytes))
    }

    /// It is audited on the way, to learn which transcripts and which parts of the project the page will need.
    fn add_trace(&self, add: Add<'_>) -> Result<()> {
        let (system, path) = (self.folder.system, self.folder.path.join(&self.name));
        let copier = Copier {
            add,
            scrubber: Scrubber::for_environment(system.environment()).into(),
            beside: Beside { system, trace: Some(path.clone()) },
            written: Ok(()).into(),
        };
        let project = Recording::new(system, &copier.scrubber);
        let mut auditor = Auditor::new(Project::new(&project, None));
        let (mut reader, mut source, mut lines) =
            (Reader::new(&mut auditor, &copier), system.open(&path)?, Lines::default());
        while let Some(chunk) = source.chunk()? {
            reader.push(&chunk)?;
            copier.copy(&self.name, lines.push(&chunk));
        }
        let trace = reader.finish()?;
        copier.copy(&self.name, Some(lines.finish()));
        copier.copy(EXCERPT_FILE, Some(json::to_value(&project.excerpt(auditor, &trace)).to_string()));
        copier.written.replace(Ok(()))
    }
}

impl Source for Given<'_> {
    fn names(&self) -> Vec<String> {
        vec![self.name.clone()]
    }

    fn size(&self, name: &str) -> u64 {
        self.folder.locate(name).ok().and_then(|path| self.folder.system.stat(&path)).map_or(0, |stat| stat.size)
    }

    fn stream(&self, name: &str, feed: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Invalid> {
        let mut stream = || -> Result<()> {
            let path = self.folder.locate(name)?;
            let mut source = self.folder.system.open(&path)?;
            while source.chunk()?.is_some_and(|chunk| feed(&chunk)) {}
            Ok(())
        };
        stream().map_err(|failure| Invalid(failure.message))
    }
}

/// Redacts transcripts into the page as they are read.
struct Copier<'a> {
    add: Add<'a>,
    scrubber: RefCell<Scrubber>,
    beside: Beside<'a>,
    written: RefCell<Result<()>>,
}

impl Copier<'_> {
    fn copy(&self, name: &str, lines: Option<String>) {
        let Some(lines) = lines.filter(|_| self.written.borrow().is_ok()) else { return };
        self.scrubber.borrow_mut().learn(&lines);
        *self.written.borrow_mut() = (self.add)(name, self.scrubber.borrow().json(&lines).as_bytes());
    }
}

impl SubAgents for Copier<'_> {
    fn transcript(&self, trace: &Trace, agent: &str, feed: &mut dyn FnMut(&[u8])) -> bool {
        let (name, mut lines) = (format!("subagents/{agent}.jsonl"), Lines::default());
        let is_there = self.beside.transcript(trace, agent, &mut |chunk| {
            feed(chunk);
            self.copy(&name, lines.push(chunk));
        });
        self.copy(&name, is_there.then(|| lines.finish()));
        is_there
    }
}

/// Whether an opener took the page.
async fn open_in_browser(system: &System<'_>, page: &AbsPath) -> bool {
    /// An opener that has not failed by then is the browser itself.
    const PATIENCE_MS: u32 = 1000;
    // On Linux `open` can be another program altogether.
    let opener = if system.is_macos() { "open" } else { "xdg-open" };
    // The browser outlives this process, so it must not hold its pipes.
    let script = r#"exec "$0" "$1" >/dev/null 2>&1"#;
    let args = ["-c", script, system.variable("BROWSER").unwrap_or(opener), page].map(str::to_owned).into();
    let program = Program {
        path: "/bin/sh".into(),
        args,
        cwd: "/".into(),
        env: system.environment().to_vec(),
        ..Program::default()
    };
    match system.spawn(&program) {
        Ok(child) => child.detach(PATIENCE_MS).await.is_none_or(|ending| ending == crate::system::Ending::Exited(0)),
        Err(_) => false,
    }
}
