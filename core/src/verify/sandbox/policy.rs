//! The policy: what one command may do with each path, and whether it has the network.

use std::collections::BTreeMap;

use super::record::Network;
use crate::base::path::AbsPath;
use crate::verify::checkout::files::MachineFiles;

/// Linux follows no more links than this in one path.
const MAX_LINKS_IN_A_PATH: u32 = 40;

/// What a command may reach. The rule that is nearest to a path decides, and a path with none is hidden.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// The rules by their real paths, so that a folder comes before what it holds.
    pub(super) rules: BTreeMap<AbsPath, Rule>,
    /// The symbolic links on the way to what is lent, each with its target.
    pub(super) links: BTreeMap<AbsPath, AbsPath>,
    pub network: Network,
    /// Whether it may ask the keychain of macOS for a login.
    pub(super) has_keychain: bool,
}

/// The rule for one path, and for all below it that has no rule of its own.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub access: Access,
    pub is_folder: bool,
}

/// What a command finds at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Access {
    Hidden,
    Read,
    Write,
    /// That private folder, in place of the real one. Only an engine with mounts is given this.
    Replaced(AbsPath),
    /// The real folder, with its changes kept apart. Only an engine with overlays is given this.
    CopyOnWrite {
        changes: AbsPath,
        work: AbsPath,
    },
}

impl Access {
    /// Whether the command sees what is really there.
    pub fn shows_real_files(&self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::CopyOnWrite { .. })
    }

    /// Whether a write succeeds, if only in a private copy.
    pub fn takes_writes(&self) -> bool {
        matches!(self, Self::Write | Self::Replaced(_) | Self::CopyOnWrite { .. })
    }
}

impl Policy {
    /// What the command finds at a real path.
    pub fn access(&self, path: &AbsPath) -> &Access {
        self.nearest_rule(path)
            .map_or(&Access::Hidden, |(_, rule)| &rule.access)
    }

    /// The files of private folders at which a link would lead an engine astray as it sets the sandbox up.
    ///
    /// An earlier command could have put one there. A folder comes before what it holds.
    pub fn mount_points(&self) -> Vec<AbsPath> {
        let mut points = Vec::new();
        for path in self.rules.keys().chain(self.links.keys()) {
            let Some((top, rule)) = path.parent().and_then(|parent| self.nearest_rule(&parent)) else {
                continue;
            };
            if let Access::Replaced(private) | Access::CopyOnWrite { changes: private, .. } = &rule.access {
                let steps = path.ancestors().filter_map(|step| Some(private.join(step.below(top)?)));
                points.extend(steps.filter(|point| point != private));
            }
        }
        points.sort();
        points.dedup();
        points
    }

    /// Lets the command read `path`, unless it can see it anyway.
    pub(super) fn lend(&mut self, files: &dyn MachineFiles, path: &AbsPath) {
        if let Some(real) = self.follow(files, path)
            && !self.access(&real).shows_real_files()
        {
            self.insert(files, real, Access::Read);
        }
    }

    /// Gives `path` that access, if it exists. Rules below it stay.
    pub(super) fn set(&mut self, files: &dyn MachineFiles, path: &AbsPath, access: Access) {
        if let Some(real) = self.follow(files, path) {
            self.insert(files, real, access);
        }
    }

    /// Gives `path` that access, if it exists, in place of the rules below it that `is_overruled` picks.
    pub(super) fn overrule(
        &mut self,
        files: &dyn MachineFiles,
        path: &AbsPath,
        access: Access,
        is_overruled: fn(&Access) -> bool,
    ) {
        if let Some(real) = self.follow(files, path) {
            self.rules
                .retain(|path, rule| path.below(&real).is_none() || !is_overruled(&rule.access));
            self.insert(files, real, access);
        }
    }

    /// Puts a private folder in place of `path`, whether that exists or not.
    pub(super) fn replace(&mut self, files: &dyn MachineFiles, path: &AbsPath, private: &AbsPath) {
        let rule = Rule {
            access: Access::Replaced(private.clone()),
            is_folder: true,
        };
        let real = self.record_links(files, path, MAX_LINKS_IN_A_PATH);
        self.rules.insert(real, rule);
    }

    /// Lets the command write in a private folder, which need not exist yet.
    pub(super) fn add_private(&mut self, folder: &AbsPath) {
        let rule = Rule {
            access: Access::Write,
            is_folder: true,
        };
        self.rules.insert(folder.clone(), rule);
    }

    /// Hides `path`, and all that was lent below it.
    pub(super) fn hide(&mut self, files: &dyn MachineFiles, path: &AbsPath) {
        if files.exists(path) {
            let real = files.real_path(path);
            self.rules.retain(|path, _| path.below(&real).is_none());
            self.cover(files, &real);
        }
    }

    /// Hides `path`, but for what is lent below it.
    pub(super) fn cover(&mut self, files: &dyn MachineFiles, path: &AbsPath) {
        let real = files.real_path(path);
        if files.exists(&real) && self.access(&real).shows_real_files() {
            self.insert(files, real, Access::Hidden);
        }
    }

    /// Whether `folder`, or anything below it, has a rule of its own.
    pub(super) fn has_rule_within(&self, folder: &AbsPath) -> bool {
        self.rules.keys().any(|path| path.below(folder).is_some())
    }

    /// The rules for what lies below `folder`, without its own.
    pub(super) fn rules_below<'a>(&'a self, folder: &'a AbsPath) -> impl Iterator<Item = (&'a AbsPath, &'a Rule)> {
        let is_below = |path: &AbsPath| path.below(folder).is_some_and(|rest| !rest.is_empty());
        self.rules.iter().filter(move |(path, _)| is_below(path))
    }

    fn nearest_rule(&self, path: &AbsPath) -> Option<(&AbsPath, &Rule)> {
        path.ancestors().find_map(|step| self.rules.get_key_value(&step))
    }

    fn insert(&mut self, files: &dyn MachineFiles, real: AbsPath, access: Access) {
        let is_folder = files.is_folder(&real);
        self.rules.insert(real, Rule { access, is_folder });
    }

    /// The real path of `path`, if that exists. The links on the way are kept, so that its own name works too.
    fn follow(&mut self, files: &dyn MachineFiles, path: &AbsPath) -> Option<AbsPath> {
        if !files.exists(path) {
            return None;
        }
        let real = self.record_links(files, path, MAX_LINKS_IN_A_PATH);
        (files.exists(&real) && files.read_link(&real).is_none()).then_some(real)
    }

    fn record_links(&mut self, files: &dyn MachineFiles, path: &AbsPath, links_left: u32) -> AbsPath {
        let real = files.real_path(path);
        if real == *path || links_left == 0 {
            return real;
        }
        let mut here = AbsPath::root();
        for name in path.split('/') {
            let next = here.join(name);
            let Some(target) = files.read_link(&next) else {
                here = next;
                continue;
            };
            let target = here.join(&target);
            here = self.record_links(files, &target, links_left - 1);
            self.links.insert(next, target);
        }
        real
    }
}
