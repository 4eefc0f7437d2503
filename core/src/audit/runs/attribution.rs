//! Gives each finding of an output to the step that printed it.

use std::collections::BTreeMap;

use super::fit::{Fit, fit, may_take_in, shows_start};
use super::positions::LinePositions;
use super::subjects::{kinds_of_finding, may_run_checks, may_run_hooks, relays_text};
use super::{OutputView, builds, dealing};
use crate::runners::{CheckKinds, Fact, Finding};
use crate::shell::{ShellStep, ShownOutput};

/// If more steps than this could have printed an output, none is given any of it.
const MAX_PRINTERS: usize = 64;

/// What each step is known to have printed.
pub struct Attribution<'a> {
    shares: BTreeMap<usize, StepShare<'a>>,
    nothing: StepShare<'a>,
}

/// One step's part of an output.
#[derive(Default)]
pub struct StepShare<'a> {
    /// What it alone can have printed, in order.
    pub own: Vec<&'a Finding>,
    /// What it or some other step printed.
    pub shared: Vec<&'a Finding>,
    /// Whether something that it printed shows that it started.
    pub shows_start: bool,
    /// Whether it shares findings with a step that only prints a file or the like.
    pub may_be_imitated: bool,
}

/// A finding, and the indexes of the steps that may have printed it.
pub(super) struct Claimed<'a> {
    pub finding: &'a Finding,
    pub steps: Vec<usize>,
    /// The steps that may have printed the same, though it is put down to others.
    pub suspects: Vec<usize>,
    pub fit: Fit,
}

impl<'a> Attribution<'a> {
    pub fn new(view: &OutputView<'a>) -> Self {
        let steps = &view.script.steps;
        let can_print = |step: &ShellStep| may_run_checks(step) || may_run_hooks(step) || relays_text(step);
        let printers = steps.iter().enumerate();
        let printers: Vec<_> = printers
            .filter(|(_, step)| can_print(step) && view.shows(step))
            .collect();
        let mut attribution = Self {
            shares: BTreeMap::new(),
            nothing: StepShare::default(),
        };
        if printers.len() > MAX_PRINTERS {
            attribution
                .nothing
                .shared
                .extend(view.output.findings().iter().find(|finding| finding.is_failure()));
            attribution.nothing.may_be_imitated = true;
            return attribution;
        }

        let mut claims = claim_all(view, &printers);
        if printers.len() > 1 {
            dealing::follow_banners(view, &mut claims);
            dealing::spare_steps_with_a_last_word(view, &mut claims);
            builds::deal_out(view, &mut claims);
            dealing::deal_out_runs(view, &mut claims);
            dealing::give_repeated_runs_to_the_last(view, &mut claims);
            dealing::give_failures_to_the_failed(view, &mut claims);
        }
        for claim in claims {
            attribution.add(view, &claim);
        }
        attribution
    }

    /// The part of the step with that index.
    pub fn share(&self, step: usize) -> &StepShare<'a> {
        self.shares.get(&step).unwrap_or(&self.nothing)
    }

    fn add(&mut self, view: &OutputView<'_>, claim: &Claimed<'a>) {
        let step_at = |index: &usize| view.script.steps.get(*index);
        for index in &claim.suspects {
            self.shares.entry(*index).or_default().shared.push(claim.finding);
        }
        if let [only] = claim.steps.as_slice() {
            let share = self.shares.entry(*only).or_default();
            share.own.push(claim.finding);
            share.shows_start |= step_at(only).is_some_and(|step| shows_start(claim.finding, claim.fit, step));
            return;
        }
        let may_be_imitated = claim.steps.iter().filter_map(step_at).any(relays_text);
        for index in &claim.steps {
            let share = self.shares.entry(*index).or_default();
            share.shared.push(claim.finding);
            share.may_be_imitated |= may_be_imitated;
        }
    }
}

impl StepShare<'_> {
    /// Whether it printed a failure, or may have.
    pub fn may_show_failure(&self) -> bool {
        self.own.iter().chain(&self.shared).any(|finding| finding.is_failure())
    }

    /// Whether it alone printed a failure.
    pub fn shows_failure(&self) -> bool {
        self.own.iter().any(|finding| finding.is_failure())
    }
}

impl<'a> Claimed<'a> {
    /// Gives a finding to the steps that it suits best.
    fn new(finding: &'a Finding, fits: &[(usize, Fit)]) -> Self {
        let best = fits.iter().map(|(_, fit)| *fit).max().unwrap_or(Fit::Unlikely);
        let suited = fits.iter().filter(|(_, fit)| *fit == best);
        Self {
            finding,
            steps: suited.map(|(index, _)| *index).collect(),
            suspects: Vec::new(),
            fit: best,
        }
    }

    /// The step that printed it, if only one can have.
    pub fn owner(&self) -> Option<usize> {
        match self.steps.as_slice() {
            [only] => Some(*only),
            _ => None,
        }
    }

    /// Keeps the steps that pass a test, unless none does.
    pub fn prefer(&mut self, is_preferred: impl Fn(usize) -> bool) {
        if self.steps.len() > 1 && self.steps.iter().any(|step| is_preferred(*step)) {
            self.steps.retain(|step| is_preferred(*step));
        }
    }
}

/// Narrows the steps of each finding by what the finding itself says, and by the `echo`s around it.
fn claim_all<'a>(view: &OutputView<'a>, printers: &[(usize, &ShellStep)]) -> Vec<Claimed<'a>> {
    let mut claims = Vec::new();
    for section in &view.sections {
        let positions = LinePositions::new(view, section);
        for finding in section
            .findings
            .iter()
            .filter(|finding| !matches!(finding.fact, Fact::Other(_)))
        {
            let kinds = if printers.len() > 1 {
                kinds_of_finding(finding)
            } else {
                CheckKinds::ALL
            };
            let mut fits: Vec<_> = printers
                .iter()
                .map(|(index, step)| (*index, fit(view, finding, kinds, step)))
                .collect();
            let mut claim = Claimed::new(finding, &fits);
            // Where each step is piped, the `echo`s between them outrank the kind of a finding.
            let is_piped = |index: &usize| {
                view.script
                    .steps
                    .get(*index)
                    .is_some_and(|step| step.output.shows_any_message && step.output.shown == ShownOutput::Part)
            };
            if claim.fit == Fit::Likely
                && claim
                    .steps
                    .iter()
                    .all(|index| is_piped(index) && !section.steps.contains(index))
            {
                fits.retain(|(index, _)| is_piped(index) && section.steps.contains(index));
                if !fits.is_empty() && finding.is_failure() {
                    claim = Claimed {
                        suspects: claim.steps,
                        ..Claimed::new(finding, &fits)
                    };
                }
            }

            if finding.is_failure() {
                claim.prefer(|index| view.outcomes.get(index) != Some(&Some(true)));
            }
            claim.prefer(|index| section.steps.contains(&index));
            claim.prefer(|index| positions.allows(index, finding.line));
            claim.prefer(|index| {
                view.script
                    .steps
                    .get(index)
                    .is_some_and(|step| may_take_in(step, finding))
            });
            claims.push(claim);
        }
    }
    claims
}
