//! Puts the calling thread under Landlock's rules, and takes root's powers from it.

use std::{io, ptr};

use landlock::{
    ABI, Access, AccessFs, BitFlags, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};
use rustix::thread::{CapabilitySet, CapabilitySets};

/// The newest interface that this program knows. An older kernel enforces as much of it as it can.
const NEWEST: ABI = ABI::V9;

/// `LANDLOCK_CREATE_RULESET_VERSION`, with which the system call only tells its version.
const ASK_FOR_VERSION: libc::c_uint = 1;

/// What is allowed at a path and below it.
pub struct PathRule {
    rights: Rights,
    path: String,
}

#[derive(Clone, Copy)]
pub enum Rights {
    List,
    Read,
    Write,
}

impl PathRule {
    pub fn new(rights: Rights, path: String) -> Self {
        Self { rights, path }
    }
}

impl Rights {
    fn flags(self) -> BitFlags<AccessFs> {
        match self {
            Self::List => AccessFs::ReadDir.into(),
            Self::Read => AccessFs::from_read(NEWEST),
            Self::Write => AccessFs::from_all(NEWEST),
        }
    }
}

/// The version of the kernel's Landlock, which is 0 if it has none.
pub fn kernel_version() -> i64 {
    #[expect(unsafe_code, reason = "with this flag the call reads no memory")]
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            ptr::null::<()>(),
            0_usize,
            ASK_FOR_VERSION,
        )
    };
    version.max(0)
}

/// Allows this thread, and all that it starts, no more than `rules`.
pub fn enforce(rules: &[PathRule]) -> io::Result<()> {
    let ruleset = Ruleset::default().handle_access(AccessFs::from_all(NEWEST));
    let ruleset = ruleset.and_then(|ruleset| ruleset.scope(Scope::from_all(NEWEST)));
    let mut ruleset = ruleset.and_then(Ruleset::create).map_err(io::Error::other)?;

    for rule in rules {
        // What is missing needs no rule.
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let Ok(file) = rustix::fs::open(&rule.path, flags, Mode::empty()) else {
            continue;
        };
        let allowed = match FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode) {
            FileType::Symlink => continue,
            FileType::Directory => rule.rights.flags(),
            _ => rule.rights.flags() & AccessFs::from_file(NEWEST),
        };
        if !allowed.is_empty() {
            ruleset = ruleset
                .add_rule(PathBeneath::new(file, allowed))
                .map_err(io::Error::other)?;
        }
    }

    let status = ruleset.restrict_self().map_err(io::Error::other)?;
    if status.ruleset == RulesetStatus::NotEnforced {
        return Err(io::Error::other("this kernel does not enforce Landlock"));
    }
    drop_capabilities()
}

/// Landlock has set `no_new_privs`, so no program that is started can get them back.
fn drop_capabilities() -> io::Result<()> {
    let none = CapabilitySets {
        effective: CapabilitySet::empty(),
        permitted: CapabilitySet::empty(),
        inheritable: CapabilitySet::empty(),
    };
    Ok(rustix::thread::set_capabilities(None, none)?)
}
