//! Follows a stash or a visit to another branch, during which checks run on other code than the work.

use super::History;
use crate::audit::check_run::{Moment, RunResult};
use crate::runners::CheckKind;
use crate::shell::{ShellStep, UnnamedEdits};

/// A time in which the work is put aside, and how things stood when that began.
#[derive(Clone, Copy)]
pub struct Detour {
    kind: DetourKind,
    runs: usize,
    edits: usize,
    last_unnamed_edit: Option<Moment>,
    last_checkout: Option<Moment>,
}

#[derive(Clone, Copy, PartialEq)]
enum DetourKind {
    Stash,
    Checkout,
}

impl History<'_> {
    /// When a check last passed during a stash or on another branch. That bears out no claim, but the agent may mean it.
    pub fn last_pass_aside(&self, kind: CheckKind) -> Option<Moment> {
        self.passes_aside.get(&kind).copied()
    }

    /// Follows what a step does to the files as a whole.
    pub(super) fn follow_tree(&mut self, at: Moment, step: &ShellStep, edits: UnnamedEdits) {
        let git = step.git();
        match git.as_ref().map(|git| (git.subcommand, git.action())) {
            Some(("diff" | "show" | "log", _)) => self.looked_at_commits = true,
            Some(("stash", Some("pop" | "apply"))) => self.end_detour(),
            Some(("stash", None | Some("push" | "save"))) => self.begin_detour(DetourKind::Stash),
            _ => match edits {
                UnnamedEdits::None => {}
                UnnamedEdits::Formatting => self.last_formatting = Some(at),
                UnnamedEdits::Code => self.last_unnamed_edit = Some(at),
                UnnamedEdits::OtherCheckout => self.switch_checkout(at),
            },
        }
    }

    fn switch_checkout(&mut self, at: Moment) {
        let is_the_way_back = self.detour.is_some_and(|detour| {
            let has_only_run_checks = self.runs.len() > detour.runs && self.edits.len() == detour.edits;
            detour.kind == DetourKind::Checkout && has_only_run_checks
        });
        if is_the_way_back {
            self.end_detour();
            return;
        }
        if self.detour.is_none_or(|detour| detour.kind == DetourKind::Checkout) {
            self.begin_detour(DetourKind::Checkout);
        }
        self.last_unnamed_edit = Some(at);
        self.last_checkout = Some(at);
    }

    fn begin_detour(&mut self, kind: DetourKind) {
        self.detour = Some(Detour {
            kind,
            runs: self.runs.len(),
            edits: self.edits.len(),
            last_unnamed_edit: self.last_unnamed_edit,
            last_checkout: self.last_checkout,
        });
    }

    /// Forgets what ran on the way, since that checked other code.
    fn end_detour(&mut self) {
        let Some(detour) = self.detour.take() else {
            return;
        };
        let ran_a_check = self.runs.len() > detour.runs;
        for run in self.runs.drain(detour.runs..) {
            let passed = CheckKind::ALL
                .into_iter()
                .filter(|kind| run.result(*kind) == Some(RunResult::Passed));
            self.passes_aside.extend(passed.map(|kind| (kind, run.at)));
        }
        // Without a check, the work was put aside so as to change the code under it.
        if ran_a_check {
            self.last_unnamed_edit = detour.last_unnamed_edit;
            self.last_checkout = detour.last_checkout;
        }
    }
}
