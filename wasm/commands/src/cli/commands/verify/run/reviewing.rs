//! Starting the reviewer, and holding its review against its trace.

use std::collections::BTreeMap;

use agentkit_core::agents::launch;
use agentkit_core::base::json;
use agentkit_core::base::path::AbsPath;
use agentkit_core::base::terminal::some_of;
use agentkit_core::protocol::review::answer_schema;
use agentkit_core::verify::proof::{DIFF_FILE, JudgedReview, OBSERVATIONS_FILE};
use agentkit_core::verify::review::{Bundle, Gates, ReviewContext, ReviewDispatch, ReviewProblem, ReviewTexts};

use super::delivery::OutputOptions;
use super::job::VerifyJob;
use crate::failure::{ErrorKind, Result};
use crate::platform::git::Git;
use crate::services::agent::{Agent, AgentRequest, Transcript};
use crate::services::checkout::Fingerprint;
use crate::services::verification::{review, session};

const BUNDLE_FILE: &str = "bundle.json";

impl VerifyJob<'_> {
    /// The characters of the reviewer's prompt, and of the diff that it must read.
    pub fn review_input_size(&self) -> u64 {
        let prompt = self.prompt(&self.checkout.papers().join(DIFF_FILE));
        (prompt.chars().count() + self.change.diff.chars().count()) as u64
    }

    /// Writes the bundle for a reviewer that the caller will start, and returns its path.
    pub(super) fn hand_over(&self) -> Result<AbsPath> {
        let (diff_path, path) = (self.lay_out_the_diff()?, self.checkout.papers().join(BUNDLE_FILE));
        let bundle = review::bundle(&self.writer, &self.inputs).with(self.dispatch(&diff_path));
        self.system.write(&path, json::pretty(&bundle).as_bytes())?;
        Ok(path)
    }

    /// Records the review if it passes the gates. Either way, the attempt and its trace are kept.
    pub(super) async fn review(&mut self, agent: &Agent, delivery: &OutputOptions) -> Result<()> {
        let generated = self
            .change
            .files
            .iter()
            .filter(|file| file.is_generated)
            .map(|file| file.path().to_owned());
        let setting = ReviewContext {
            checkout: self.checkout.tree(),
            diff_path: self.lay_out_the_diff()?,
            generated: generated.collect(),
        };
        let (trace, seen) = self.watch(agent, &setting, delivery).await?;
        let files = self.texts(&setting.cited_in(&trace)).await?;
        let material = ReviewTexts {
            diff: self.change.diff.clone(),
            trace,
            files,
        };
        let (bindings, contract) = (self.writer.state().bindings(), &self.inputs.contract);
        let gates = Gates {
            setting: &setting,
            bindings: &bindings,
            contract,
            is_redacted: false,
        };
        let judged = JudgedReview::new(&agent.label(), &gates, &material, &seen, &self.change.scrubber);

        for (name, text) in &judged.parts {
            self.writer.folder.put(name, text.as_bytes())?;
        }
        if let Some(result) = &judged.review {
            let run = self.writer.state();
            let id = judged
                .session_id
                .filter(|id| !id.is_empty())
                .unwrap_or_else(|| judged.attempt.trace.to_string());
            let provenance = run.admit_reviewer(id.parse()?, run.planned_isolation_assurance)?;
            review::record(&mut self.writer, result, provenance).await?;
        }
        // After the event, so that a crash in between can only make a checked review look unchecked.
        self.observations.reviews.push(judged.attempt);
        self.writer.folder.put_json(OBSERVATIONS_FILE, &self.observations)
    }

    /// Runs the agent. Returns its trace, and what was wrong with its process or with the checkout afterwards.
    async fn watch(
        &mut self,
        agent: &Agent,
        setting: &ReviewContext,
        delivery: &OutputOptions,
    ) -> Result<(String, Vec<(ReviewProblem, String)>)> {
        session::approach_gate(&self.writer).pass().await?;
        let before = Fingerprint::of(self.system, &setting.checkout);
        (self.memo.last_seen, self.memo.is_under_review) = (Some(before.digest()), true);
        self.checkout.remember(&self.memo)?;
        let mut environment = self.system.environment().to_vec();
        environment.retain(|(_, value)| !delivery.gives_away_the_key(value));
        let request = launch::LaunchRequest {
            project: &setting.checkout,
            inputs_dir: &self.checkout.papers(),
            scratch_dir: &self.checkout.desk(),
            answer_schema: Some(&answer_schema()),
            prompt: &self.prompt(&setting.diff_path),
            environment: &environment,
            extra_variables: &self.memo.reviewer_variables,
        };
        let task = AgentRequest {
            launch: request,
            variable_option: "--reviewer-env",
            timeout_ms: self.memo.timeout_ms,
            lock: Some(&self.writer.lock),
        };
        self.progress.step("reviewing with", &agent.label());
        let transcript = agent.run(self.system, &task).await;

        let written = before.differences(&Fingerprint::of(self.system, &setting.checkout));
        let mut change =
            (!written.is_empty()).then(|| format!("the checkout changed while it ran: {}", some_of(&written)));
        if change.is_none() && transcript.is_ok() {
            change = match session::approach_gate(&self.writer).pass().await {
                Err(failure) if failure.kind == ErrorKind::StalePrecondition => Some(failure.to_string()),
                passed => passed.map(|_| None)?,
            };
        }
        if change.is_none() {
            self.memo.is_under_review = false;
            self.checkout.remember(&self.memo)?;
        }
        let Transcript { trace, failure } = transcript?;
        let seen = [
            (ReviewProblem::ReviewerFailed, failure),
            (ReviewProblem::ReviewerWrote, change),
        ];
        Ok((
            trace,
            seen.into_iter()
                .filter_map(|(problem, reason)| Some((problem, reason?)))
                .collect(),
        ))
    }

    fn lay_out_the_diff(&self) -> Result<AbsPath> {
        let papers = self.checkout.papers();
        // A bundle that was handed over would tell this reviewer to write.
        self.system.remove_all(&papers);
        self.system.make_dir(&papers)?;
        self.system
            .create(&papers.join(DIFF_FILE), self.change.diff.as_bytes())?;
        Ok(papers.join(DIFF_FILE))
    }

    fn prompt(&self, diff_path: &AbsPath) -> String {
        json::pretty(&Bundle::watched(
            self.writer.state(),
            &self.inputs,
            self.dispatch(diff_path),
        ))
    }

    fn dispatch<'d>(&'d self, diff_path: &'d AbsPath) -> ReviewDispatch<'d> {
        let changed_files = self.change.files.iter().flat_map(|file| file.paths()).collect();
        ReviewDispatch {
            diff_path,
            changed_files,
            notices: &self.observations.notices,
        }
    }

    /// The changed and the cited files, as the commit has them.
    async fn texts(&self, cited: &[String]) -> Result<BTreeMap<String, String>> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let changed = self
            .change
            .files
            .iter()
            .filter(|file| !file.is_binary())
            .filter_map(|file| file.after.as_ref());
        let mut texts: BTreeMap<_, _> = changed.map(|blob| (blob.path.clone(), text(&blob.bytes))).collect();
        if cited.iter().any(|path| !texts.contains_key(path)) {
            let run = self.writer.state();
            let git = Git::new(
                self.system,
                run.checkout.as_ref().map_or(&run.workdir, |own| &own.origin).clone(),
            );
            let mut entries = git.entries(&run.artifact_ref.artifact_sha).await?;
            entries.retain(|entry| cited.contains(&entry.path));
            let contents = git.contents(entries.iter()).await?;
            texts.extend(
                entries
                    .into_iter()
                    .zip(contents)
                    .filter_map(|(entry, it)| Some((entry.path, text(&it?)))),
            );
        }
        Ok(texts)
    }
}
