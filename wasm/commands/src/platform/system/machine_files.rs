//! This machine's files, as the core's rules ask about them.

use agentkit_core::base::path::AbsPath;
use agentkit_core::verify::checkout::files::MachineFiles;

use super::{Access, System};

impl MachineFiles for System<'_> {
    fn real_path(&self, path: &AbsPath) -> AbsPath {
        self.real_path_so_far(path)
    }

    fn exists(&self, path: &AbsPath) -> bool {
        System::exists(self, path)
    }

    fn is_file(&self, path: &AbsPath) -> bool {
        System::is_file(self, path)
    }

    fn is_folder(&self, path: &AbsPath) -> bool {
        self.is_dir(path)
    }

    fn is_readable(&self, path: &AbsPath) -> bool {
        self.can_access(Access::Read, path)
    }

    fn is_writable(&self, path: &AbsPath) -> bool {
        self.can_access(Access::Write, path)
    }

    fn read_link(&self, path: &AbsPath) -> Option<String> {
        self.host.read_link(path).ok()
    }

    fn list(&self, folder: &AbsPath) -> Vec<String> {
        System::list(self, folder).unwrap_or_default()
    }

    fn read(&self, path: &AbsPath) -> Option<Vec<u8>> {
        System::read(self, path).ok()
    }
}
