//! Gives each finding of an output to the step that printed it.

use std::collections::{BTreeMap, BTreeSet};

use super::subjects::{is_log, kinds_of_finding, may_run_checks, may_run_hooks, relays_text, suggested_kinds};
use super::{OutputView, builds};
use crate::runners::{CheckKinds, Fact, Finding, SelectorKind, Sign};
use crate::shell::{Effect, ShellStep, ShownOutput};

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
    suspects: Vec<usize>,
    fit: Fit,
}

/// How well a finding suits a step. It goes to the steps that it suits best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// The step is a tool that does other work.
    Unlikely,
    /// The step may print anything.
    Possible,
    /// The step makes that kind of check.
    Likely,
    /// The finding names a script that is called like the step's: `lint:go` under `lint`.
    NamedAlike,
    /// The finding names the step's script.
    Named,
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
            attribution.nothing.shared = view.output.findings().iter().collect();
            attribution.nothing.may_be_imitated = true;
            return attribution;
        }

        let mut claims = claim_all(view, &printers);
        if printers.len() > 1 {
            follow_banners(view, &mut claims);
            builds::deal_out(view, &mut claims);
            deal_out_runs(view, &mut claims);
            give_failures_to_the_failed(view, &mut claims);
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
            share.shows_start |= step_at(only).is_some_and(|step| shows_start(claim, step));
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

impl Claimed<'_> {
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
    for (section, findings) in view.output.sections() {
        for finding in findings
            .iter()
            .filter(|finding| !matches!(finding.fact, Fact::Other(_)))
        {
            let kinds = if printers.len() > 1 {
                kinds_of_finding(finding)
            } else {
                CheckKinds::ALL
            };
            let fits: Vec<_> = printers
                .iter()
                .map(|(_, step)| fit(view, finding, kinds, step))
                .collect();
            let best = fits.iter().copied().max().unwrap_or(Fit::Unlikely);
            let suited = printers.iter().zip(fits).filter(|(_, fit)| *fit == best);
            let mut claim = Claimed {
                finding,
                steps: suited.map(|((index, _), _)| *index).collect(),
                suspects: Vec::new(),
                fit: best,
            };

            if finding.is_failure() {
                claim.prefer(|index| view.outcomes.get(index) != Some(&Some(true)));
            }
            claim.prefer(|index| section.contains(&index));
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

fn fit(view: &OutputView<'_>, finding: &Finding, kinds: CheckKinds, step: &ShellStep) -> Fit {
    if let Effect::Reads(reads) = &step.effect {
        let mut paths = reads.iter().filter_map(|read| read.path.path());
        let is_written_here = |path| {
            view.script
                .steps
                .iter()
                .any(|it| it.output.log.as_deref() == Some(path))
        };
        return match paths.next() {
            Some(path) if is_written_here(path) => Fit::Unlikely,
            Some(path) if is_log(path) => Fit::Likely,
            _ => Fit::Possible,
        };
    }
    if relays_text(step) {
        return Fit::Possible;
    }

    let tool = step.run().filter(|run| !run.is_script);
    if tool.is_none()
        && let Some(script) = finding.script_name().filter(|name| !name.is_empty())
    {
        let family = script.trim_start_matches("pre").split(':').next();
        if step.arguments.iter().any(|word| word == script) {
            return Fit::Named;
        } else if step.arguments.iter().any(|word| Some(word.as_str()) == family) {
            return Fit::NamedAlike;
        }
    }

    let is_about_a_script = finding.script_name().is_some()
        || matches!(
            finding.fact,
            Fact::Command(_) | Fact::Sign(Sign::ScriptFailed | Sign::ScriptPassed, _)
        );
    // An error that does not say what it is about is seldom a test runner's.
    let kinds = if kinds.is_empty() && !is_about_a_script {
        CheckKinds::ALL.without(CheckKinds::TESTS)
    } else {
        kinds
    };
    match (tool, step.run()) {
        (Some(tool), _) => match finding.tool {
            _ if is_about_a_script && !tool.runner.ends_with_build_result => Fit::Unlikely,
            Some(name) if tool.name.starts_with(name) || step.program.ends_with(name) => Fit::Likely,
            None if tool.kinds.overlaps(kinds) => Fit::Likely,
            Some(_) if tool.kinds.overlaps(kinds) => Fit::Possible,
            _ => Fit::Unlikely,
        },
        (None, Some(script)) if script.may_make_any_check || script.kinds.overlaps(kinds) || kinds.is_empty() => {
            Fit::Likely
        }
        (None, None) if may_run_hooks(step) && finding.sign().is_some() && is_about_a_script => Fit::Likely,
        (None, None) if !may_run_hooks(step) && suggested_kinds(step).overlaps(kinds) => Fit::Likely,
        (None, _) => Fit::Possible,
    }
}

/// Whether the file or package that a finding names may be among the paths that a step is limited to.
fn may_take_in(step: &ShellStep, finding: &Finding) -> bool {
    let (Some(run), Some(place)) = (step.run(), finding.name().and_then(|name| name.place.as_deref())) else {
        return true;
    };
    let is_a_path = |kind| matches!(kind, SelectorKind::Path | SelectorKind::Folder);
    let mut paths = run
        .selection
        .iter()
        .filter(|it| is_a_path(it.kind) && it.text != ".")
        .peekable();
    paths.peek().is_none()
        || paths.any(|path| match path.kind {
            SelectorKind::Folder if finding.tool.is_some() => place.ends_with(&path.text),
            _ => place.contains(&path.text),
        })
}

/// Whether a finding proves that its step started. An error may be that of a like tool in an earlier script.
fn shows_start(claim: &Claimed<'_>, step: &ShellStep) -> bool {
    let finding = claim.finding;
    let is_of_its_tool = step.run().is_some_and(|run| !run.is_script) && finding.tool.is_some();
    let is_of_tests = matches!(
        finding.fact,
        Fact::Counts { is_total: true, .. } | Fact::Sign(Sign::Failed, _)
    );
    match claim.fit {
        Fit::Named | Fit::NamedAlike => true,
        Fit::Likely => {
            let has_passes = matches!(finding.fact, Fact::Counts { counts, .. } if counts.passed > 0);
            let is_a_remark = matches!(finding.sign(), Some(Sign::Noise | Sign::Warning));
            is_of_its_tool || is_of_tests || has_passes || !(finding.is_failure() || is_a_remark)
        }
        Fit::Possible | Fit::Unlikely => false,
    }
}

/// Gives what follows a script's banner to that script, if each later step would have printed a banner too.
fn follow_banners(view: &OutputView<'_>, claims: &mut [Claimed<'_>]) {
    let banner_of = |claim: &Claimed<'_>| match (&claim.finding.fact, claim.steps.as_slice()) {
        (Fact::Script(_) | Fact::Command(_), [step]) if claim.fit >= Fit::Likely => Some(*step),
        _ => None,
    };
    let with_banners: BTreeSet<_> = claims.iter().filter_map(banner_of).collect();

    let mut current = None;
    for claim in claims {
        current = banner_of(claim).or(current);
        let Some((current, step)) = current.and_then(|index| Some((index, view.script.steps.get(index)?))) else {
            continue;
        };
        let would_show_its_start = |index: &usize| {
            let is_alike = |other: &ShellStep| other.program == step.program && other.output.shown == ShownOutput::All;
            with_banners.contains(index) || view.script.steps.get(*index).is_some_and(is_alike)
        };
        let is_a_banner = matches!(claim.finding.fact, Fact::Script(_)) && claim.fit >= Fit::Likely;
        if !is_a_banner
            && claim
                .steps
                .iter()
                .filter(|index| **index > current)
                .all(would_show_its_start)
        {
            claim.prefer(|index| index == current);
        }
    }
}

/// Where several steps could each have printed several runs, gives them one run each, if the numbers agree.
fn deal_out_runs(view: &OutputView<'_>, claims: &mut [Claimed<'_>]) {
    let have_printed: BTreeSet<_> = claims.iter().filter_map(Claimed::owner).collect();
    let mut groups: BTreeMap<Vec<usize>, Vec<&mut Claimed<'_>>> = BTreeMap::new();
    for claim in claims.iter_mut().filter(|claim| claim.steps.len() > 1) {
        groups.entry(claim.steps.clone()).or_default().push(claim);
    }

    for (steps, mut group) in groups {
        let step_at = |index: &usize| view.script.steps.get(*index);
        if steps.iter().filter_map(step_at).any(|step| step.run().is_none()) {
            continue;
        }
        let runs = number_runs(&group);
        let last_run = runs.last().copied().unwrap_or(0);

        // A failure stops the rest of an `&&`. A test runner that had passed before it would have said so.
        let ends_in_failure = group
            .iter()
            .zip(&runs)
            .any(|(claim, run)| *run == last_run && claim.finding.is_failure());
        let is_of_tests = |claim: &&mut Claimed<'_>| kinds_of_finding(claim.finding) == CheckKinds::TESTS;
        let stops_the_rest = steps.get(last_run).and_then(step_at).is_some_and(|failed| {
            let mut rest = steps.iter().skip(last_run + 1);
            let shows_that_it_ran = |index: &usize| step_at(index).is_some_and(ShellStep::runs_tests);
            rest.all(|index| {
                failed.guarded.contains(index) && shows_that_it_ran(index) && !have_printed.contains(index)
            })
        });
        let shows_each_run =
            group.iter().any(is_of_tests) && steps.iter().filter_map(step_at).all(ShellStep::runs_tests);
        let is_cut_short = ends_in_failure && stops_the_rest && (shows_each_run || last_run == 0);
        let is_one_run_each = last_run + 1 == steps.len();

        // Go says nothing between two runs, so its packages are never dealt out by their order.
        let has_no_ends = last_run == 0 && group.iter().any(|claim| claim.finding.sign() == Some(Sign::Passed));
        if is_one_run_each || (is_cut_short && !has_no_ends) {
            for (claim, run) in group.iter_mut().zip(runs) {
                claim.steps = steps.get(run).copied().into_iter().collect();
            }
        }
    }
}

/// For each finding, which run of a runner it is part of, counted from 0.
fn number_runs(claims: &[&mut Claimed<'_>]) -> Vec<usize> {
    let mut numbers = Vec::with_capacity(claims.len());
    let mut run = 0;
    let mut has_ended = false;
    let mut has_results = false;
    let mut has_banner = false;
    let mut packages = BTreeSet::new();
    for Claimed { finding, .. } in claims.iter().map(|claim| &**claim) {
        let is_verdict = matches!(finding.sign(), Some(Sign::Passed | Sign::Failed));
        let package = finding.name().filter(|name| is_verdict && name.name.is_none());
        let begins_a_run = match &finding.fact {
            Fact::Script(_) => has_banner || has_results,
            Fact::Command(_) | Fact::Sign(Sign::Built, _) => has_results,
            // These may follow a summary.
            Fact::Sign(Sign::ScriptFailed | Sign::ScriptPassed | Sign::CoverageTooLow | Sign::Noise, _) => false,
            _ => has_ended || package.is_some_and(|name| packages.contains(name)),
        };
        if begins_a_run {
            run += 1;
            has_ended = false;
            has_results = false;
            has_banner = false;
            packages.clear();
        }
        numbers.push(run);

        packages.extend(package);
        has_banner |= matches!(finding.fact, Fact::Script(_));
        has_results |= is_verdict || matches!(finding.fact, Fact::Counts { .. });
        has_ended |= matches!(finding.fact, Fact::Counts { is_total: true, .. });
    }
    numbers
}

/// Gives a failure that several steps share to the one among them that is known to have failed.
fn give_failures_to_the_failed(view: &OutputView<'_>, claims: &mut [Claimed<'_>]) {
    let failures = claims.iter().filter(|claim| claim.finding.is_failure());
    let failed: BTreeSet<_> = failures.filter_map(Claimed::owner).collect();
    let guards = |first: usize, second: usize| {
        view.script
            .steps
            .get(first)
            .is_some_and(|step| step.guarded.contains(&second))
    };

    for claim in claims.iter_mut().filter(|claim| claim.finding.is_failure()) {
        let mut others = claim.steps.clone();
        claim.prefer(|index| failed.contains(&index));
        // Only one step of an `&&` can fail. Go's bare `FAIL` says nothing that other lines have not.
        if claim.finding.fact != Fact::Sign(Sign::Failed, None) {
            others.retain(|other| {
                !claim
                    .steps
                    .iter()
                    .any(|step| step == other || guards(*step, *other) || guards(*other, *step))
            });
            claim.suspects = others;
        }
    }
}
