//! Harbor's Agent Trajectory Interchange Format, version 1: one JSON document, to which any agent's record can be
//! converted. It has no field for how a call ended, so `results` looks where the known converters leave that.

mod results;

use results::{Observed, Source};
use serde::Deserialize;

use super::codex::{self, processes::Processes};
use super::document::{DocumentWalk, objects};
use super::messages::prompts::{self, Arrival};
use super::recognition::{Recognition, RecordOutline};
use super::spec::{FormatKind, FormatSpec, LineProof, LongestLine};
use super::{FormatReader, RecordKind, usual_tools};
use crate::trace::event::{Content, Field, parse};
use crate::trace::recorder::{NewCall, Recorder};
use crate::trace::{CallAction, TokenUsage};

/// The description of ATIF.
pub static SPEC: FormatSpec = FormatSpec {
    name: "atif",
    kind: FormatKind::Session,
    recognition: Recognition::ByShape(recognises),
    new_reader: || Box::<TrajectoryReader>::default(),
    line_proof: LineProof::OnlyIn("the agent's own session, from which this one was converted"),
    read_tool: None,
    longest_line: LongestLine::Bytes(usize::MAX),
    keeps_comments: true,
    subagent_folder: None,
    send_back_decision: "block",
    is_written_late: false,
};

/// The tools with which an agent hands in its answer.
const FINISHING_TOOLS: &[&str] = &["finish", "mark_task_complete"];

fn recognises(record: &RecordOutline<'_>) -> bool {
    record.get("schema_version").text_or_empty().starts_with("ATIF-v1")
}

#[derive(Default)]
struct TrajectoryReader {
    source: Source,
    /// The commands, if the agent is Codex.
    processes: Processes,
    /// Whether the present step is a sub-agent's.
    is_sidechain: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Trajectory<'a> {
    #[serde(borrow)]
    session_id: Field<'a>,
    agent: Field<'a>,
    steps: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step<'a> {
    #[serde(borrow)]
    source: Field<'a>,
    timestamp: Field<'a>,
    message: Field<'a>,
    tool_calls: Field<'a>,
    observation: Field<'a>,
    metrics: Field<'a>,
    is_copied_context: Field<'a>,
    extra: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolCall<'a> {
    #[serde(borrow)]
    tool_call_id: Field<'a>,
    function_name: Field<'a>,
    arguments: Field<'a>,
}

/// Any of the small objects inside a trajectory.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details<'a> {
    #[serde(borrow)]
    name: Field<'a>,
    extra: Field<'a>,
    cwd: Field<'a>,
    cwds: Field<'a>,
    git: Field<'a>,
    branch: Field<'a>,
    is_sidechain: Field<'a>,
    results: Field<'a>,
    message: Field<'a>,
    prompt_tokens: Field<'a>,
    cached_tokens: Field<'a>,
    completion_tokens: Field<'a>,
}

impl FormatReader for TrajectoryReader {
    fn read_record(&mut self, json: &str, recorder: &mut Recorder<'_>) -> Option<RecordKind> {
        let trajectory: Trajectory = parse(json)?;
        if !trajectory.steps.is_present() {
            return Some(RecordKind::Unknown);
        }
        let agent: Details = trajectory.agent.object();
        let extra: Details = agent.extra.object();
        let folders: Vec<String> = extra.cwds.read().unwrap_or_default();
        let folder = extra.cwd.string().or_else(|| folders.into_iter().next());
        recorder.note_session(trajectory.session_id.string(), folder);
        recorder.note_branch(extra.git.object::<Details>().branch);
        self.source = Source::named(&agent.name.text_or_empty());

        let mut walk = DocumentWalk::new(json);
        for step in objects(trajectory.steps, "steps", recorder) {
            walk.visit(step, recorder);
            self.read_step(&step.object(), &mut walk, recorder);
        }
        self.processes.end_turn(recorder);
        Some(RecordKind::Known)
    }
}

impl TrajectoryReader {
    fn read_step<'a>(&mut self, step: &Step<'a>, walk: &mut DocumentWalk<'a>, recorder: &mut Recorder<'_>) {
        if step.is_copied_context.is_true() {
            recorder.mark_begins_midway();
            return;
        }
        self.is_sidechain = step.extra.object::<Details>().is_sidechain.is_true();
        self.attribute(recorder);
        recorder.note_time(step.timestamp);

        let message: Content = step.message.part();
        let text = recorder.required_content(message, "message").joined();
        match &*recorder.required_text(step.source, "source") {
            "agent" => self.read_agent_step(step, &text, walk, recorder),
            "user" if self.source == Source::Codex => codex::prompts::read(&text, recorder),
            "user" => prompts::read(&text, Arrival::Sent, recorder),
            "system" => {}
            _ => recorder.note_unusable("source"),
        }
    }

    fn read_agent_step<'a>(
        &mut self,
        step: &Step<'a>,
        text: &str,
        walk: &mut DocumentWalk<'a>,
        recorder: &mut Recorder<'_>,
    ) {
        recorder.start_turn(None);
        recorder.add_usage(usage(&step.metrics.object()));
        let results = objects(step.observation.object::<Details>().results, "results", recorder);

        let mut calls = Vec::new();
        let mut answer = None;
        for field in objects(step.tool_calls, "tool_calls", recorder) {
            walk.visit(field, recorder);
            self.attribute(recorder);
            let call: ToolCall = field.object();
            if FINISHING_TOOLS.contains(&&*call.function_name.text_or_empty()) {
                answer = Some(call.arguments.object::<Details>().message.text().unwrap_or(text.into()));
            } else {
                calls.push(self.read_call(&call, recorder));
            }
        }

        if calls.is_empty() && answer.is_none() && !results.is_empty() {
            // Some agents write their commands into their message, where they cannot be told from its words.
            let action = CallAction::Other { path: None };
            let (id, tool, cwd) = ("", "action", None);
            recorder.add_call_at(recorder.place(), NewCall { id, tool, action, cwd });
        } else if calls.is_empty() {
            self.processes.end_turn(recorder);
            recorder.set_answer(answer.as_deref().unwrap_or(text));
            recorder.complete_run();
        } else {
            let is_only_pair = calls.len() == 1 && results.len() == 1;
            let only_call = calls.first().filter(|_| is_only_pair);
            for field in results {
                walk.visit(field, recorder);
                self.attribute(recorder);
                self.read_result(field.object(), only_call, recorder);
            }
        }
    }

    /// Records a call, and returns its id.
    fn read_call(&mut self, call: &ToolCall<'_>, recorder: &mut Recorder<'_>) -> String {
        let (id, tool) = (call.tool_call_id.text_or_empty(), call.function_name.text_or_empty());
        let mut new_call = usual_tools::call(&id, &tool, call.arguments);
        let arguments: codex::rows::Arguments = call.arguments.object();
        if self.source == Source::Codex {
            new_call.action = arguments.action(&tool, "");
        }
        let index = recorder.add_call(new_call);
        if let Some(number) = arguments.session_id.number() {
            self.processes
                .note_poll(index, number, &arguments.chars.text_or_empty());
        }
        id.into_owned()
    }

    /// Records a result. One that names no call belongs to the `only_call` of its step, if there is such a one.
    fn read_result(&mut self, result: Observed<'_>, only_call: Option<&String>, recorder: &mut Recorder<'_>) {
        if let Some(id) = result.source_call_id.string().or_else(|| only_call.cloned())
            && let Some(call) = recorder.pair_result(&id)
        {
            result.record(call, self.source, &mut self.processes, recorder);
        }
    }

    /// Puts the present record down to a sub-agent, if its step is one's.
    fn attribute(&self, recorder: &mut Recorder<'_>) {
        if self.is_sidechain {
            recorder.attribute_to_subagent("sidechain".to_owned());
        }
    }
}

fn usage(metrics: &Details<'_>) -> TokenUsage {
    TokenUsage {
        input: metrics.prompt_tokens.count(),
        cached: metrics.cached_tokens.count(),
        output: metrics.completion_tokens.count(),
    }
}
