//! Writes the viewer's page: the empty viewer, followed by the files that it is to check.

mod browser;
mod input;
mod trace;

use agentkit_core::base::path::AbsPath;
use agentkit_core::require;
use agentkit_core::view::embed;
pub use browser::open_in_browser;
use input::ViewInput;

use super::output::OutputKind;
use crate::failure::Result;
use crate::platform::system::{System, io_failure};

/// What [`write_page`] needs. Paths are as the user gave them.
pub struct PageRequest<'a> {
    /// A proof, an Evidence Package, a trace, or the folder of a run or a ledger. Without one, the page is empty.
    pub input: Option<&'a str>,
    /// Where to write the page. By default it is a temporary file.
    pub out: Option<&'a str>,
    /// What the user calls the option for that place. A message names it.
    pub out_option: &'a str,
}

/// A page that is being written.
struct PageDraft<'a> {
    system: &'a System<'a>,
    path: &'a AbsPath,
}

/// Writes one offline page that shows and checks the input, and returns its path.
pub fn write_page(system: &System<'_>, request: &PageRequest<'_>) -> Result<AbsPath> {
    let input = request.input.map(|path| ViewInput::find(system, path)).transpose()?;
    let out = match request.out {
        Some(out) => system.resolve(out)?,
        None => format!("{}.html", system.temporary_path()?).parse()?,
    };
    if let Some(input) = &input {
        let option = request.out_option;
        require!(
            system.real_path_so_far(&out) != input.path(),
            "{option} is the input itself",
            hint = "name another file"
        );
    }
    OutputKind::Page.admit(system, &out)?;

    let empty_viewer = system
        .host
        .viewer_page()
        .map_err(|errno| io_failure("read", "this installation's viewer", &errno))?;
    system.write_with(&out, &|path| {
        system.create(path, &empty_viewer)?;
        if let Some(input) = &input {
            input.add_to(&PageDraft { system, path })?;
        }
        Ok(())
    })?;
    Ok(out)
}

impl PageDraft<'_> {
    /// Adds bytes to the page, as the next part of the file `name`.
    fn add(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.system.append(self.path, embed(name, bytes).as_bytes())
    }
}
