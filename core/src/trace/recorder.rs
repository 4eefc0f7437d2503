//! What every vendor's reader tells its events to. It pairs calls with results and keeps the [`Trace`].

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::mem;

use super::blocks::has;
use super::event::{Content, Field};
use super::{
    Call, CallAction, CallStatus, DamagedRecord, FinalAnswer, Format, Observer, RecordFault, ResultText, TokenUsage,
    Trace, TracePosition,
};

/// The name under which a command of the user's is listed among the calls.
const USER_SHELL: &str = "user_shell";

/// A sub-agent's name, or `None` for the main agent.
type Agent = Option<String>;

pub struct Recorder<'a> {
    trace: Trace,
    observer: &'a mut dyn Observer,
    place: TracePosition,
    /// Whose file is being read.
    file: Agent,
    /// Whose record is being read, which in a stream can be a sub-agent's.
    agent: Agent,
    unanswered: BTreeMap<(Agent, String), Vec<usize>>,
    turns: BTreeMap<Agent, Turn>,
    /// Sub-agents whose files are to be read now, each with the call that started it.
    summons: Vec<(String, usize)>,
    /// A field that the present record needs, and that cannot be read.
    unusable: Option<&'static str>,
}

#[derive(Default)]
struct Turn {
    id: Option<String>,
    /// The calls that were answered since it began.
    undelivered: Vec<usize>,
    /// The tokens of the turns before it.
    earlier_usage: TokenUsage,
}

/// How a call ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallOutcome {
    Is(CallStatus),
    Exited(i32),
    Running,
}

impl CallOutcome {
    pub const SUCCEEDED: Self = Self::Is(CallStatus::Succeeded);
    pub const FAILED: Self = Self::Is(CallStatus::Failed);
    pub const BLOCKED: Self = Self::Is(CallStatus::Blocked);
    pub const UNCONFIRMED: Self = Self::Is(CallStatus::Unconfirmed);

    /// An error, which is a refusal if its text has one of these lower-case phrases.
    pub fn of_error(text: &str, refusals: &[&str]) -> Self {
        let text = text.to_ascii_lowercase();
        if refusals.iter().any(|phrase| has(&text, phrase)) {
            Self::BLOCKED
        } else {
            Self::FAILED
        }
    }
}

/// For the reader of lines.
impl<'a> Recorder<'a> {
    pub fn new(observer: &'a mut dyn Observer) -> Self {
        Self {
            trace: Trace::default(),
            observer,
            place: TracePosition::default(),
            file: None,
            agent: None,
            unanswered: BTreeMap::new(),
            turns: BTreeMap::new(),
            summons: Vec::new(),
            unusable: None,
        }
    }

    pub fn begin(&mut self, format: Format) {
        self.trace.format = format;
        self.trace.completed = self.unfinished();
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// The format, session and folder, without what happened.
    pub fn heading(&self) -> Trace {
        let Trace {
            format,
            session_id,
            cwd,
            ..
        } = &self.trace;
        Trace {
            format: *format,
            session_id: session_id.clone(),
            cwd: cwd.clone(),
            ..Trace::default()
        }
    }

    pub fn into_trace(self) -> Trace {
        self.trace
    }

    pub fn move_to(&mut self, line: u32, event: u32) {
        self.place = TracePosition {
            line,
            event,
            ..self.place
        };
    }

    pub fn advance(&mut self) {
        self.place.order = self.place.order.saturating_add(1);
        self.agent.clone_from(&self.file);
    }

    /// Turns to this agent's file, and returns whose it was reading.
    pub fn enter(&mut self, file: Agent) -> Agent {
        self.agent.clone_from(&file);
        mem::replace(&mut self.file, file)
    }

    pub fn damage(&mut self, fault: RecordFault, line: u32) {
        self.trace.damage.push(DamagedRecord {
            place: self.place,
            fault,
            within: self.file.clone().map(|agent| (agent, line)),
        });
    }

    pub fn take_unusable(&mut self) -> Option<&'static str> {
        self.unusable.take()
    }

    pub fn take_summons(&mut self) -> Vec<(String, usize)> {
        mem::take(&mut self.summons)
    }

    pub fn mark_followed(&mut self, call: usize) {
        if let Some(Call {
            action: CallAction::Delegate { followed },
            ..
        }) = self.trace.calls.get_mut(call)
        {
            *followed = true;
        }
    }

    /// A stream always marks its end, so one that lacks the mark did not get there.
    fn unfinished(&self) -> Option<bool> {
        self.trace.format.is_stream().then_some(false)
    }
}

/// For the vendors.
impl Recorder<'_> {
    pub fn place(&self) -> TracePosition {
        self.place
    }

    /// Notes that the present record needs the field `name`, and that it cannot be read.
    pub fn unusable(&mut self, name: &'static str) {
        self.unusable.get_or_insert(name);
    }

    /// The text of a field that the record needs. A value of another type is noted, and reads as empty.
    pub fn text<'t>(&mut self, field: Field<'t>, name: &'static str) -> Cow<'t, str> {
        if field.is_unusable_text() {
            self.unusable(name);
        }
        field.word()
    }

    /// Like [`Self::text`], for a text that may come in parts.
    pub fn content<'t>(&mut self, content: Content<'t>, name: &'static str) -> Content<'t> {
        if content.is_unusable() {
            self.unusable(name);
        }
        content
    }

    /// The trace has nothing of the run but its closing event.
    pub fn result_only(&mut self) {
        self.trace.is_result_only |= self.file.is_none();
    }

    /// Notes the session's id and folder. The first that the main agent names count.
    pub fn session(&mut self, id: Option<String>, cwd: Option<String>) {
        if self.agent.is_none() {
            self.trace.session_id = self.trace.session_id.take().or(id);
            self.trace.cwd = self.trace.cwd.take().or(cwd);
        }
    }

    /// The session was started by another.
    pub fn delegated(&mut self) {
        self.trace.is_delegated |= self.agent.is_none();
    }

    /// The present record is the user's.
    pub fn user_acted(&mut self) {
        if let (None, Some(answer)) = (&self.agent, &mut self.trace.answer) {
            answer.is_followed_by_user = true;
        }
    }

    /// A user or a hook spoke to the agent.
    pub fn prompted(&mut self, text: String) {
        if self.agent.is_none() && !text.trim().is_empty() {
            self.trace.last_prompt = Some(text);
        }
    }

    /// The last prompt turned out to be none, so `prompt` is the last again.
    pub fn restore_prompt(&mut self, prompt: Option<String>) {
        if self.agent.is_none() {
            self.trace.last_prompt = prompt;
        }
    }

    /// The present record is that sub-agent's.
    pub fn by_subagent(&mut self, agent: String) {
        self.agent = Some(agent);
    }

    /// The model spoke, so it had got the results so far. Records with the same `id` are one turn.
    /// Returns whether the turn is new.
    pub fn turn(&mut self, id: Option<&str>) -> bool {
        let turn = self.turns.entry(self.agent.clone()).or_default();
        let is_new = id.is_none() || turn.id.as_deref() != id;
        if is_new {
            (turn.id, turn.earlier_usage) = (id.map(str::to_owned), self.trace.usage);
            self.deliver(&self.agent.clone());
        }
        is_new
    }

    pub fn is_turn(&self, id: &str) -> bool {
        self.turns
            .get(&self.agent)
            .is_some_and(|turn| turn.id.as_deref() == Some(id))
    }

    /// That agent's model has got the results so far.
    pub fn deliver(&mut self, agent: &Agent) {
        for index in self
            .turns
            .get_mut(agent)
            .map(|turn| mem::take(&mut turn.undelivered))
            .unwrap_or_default()
        {
            if let Some(call) = self.trace.calls.get_mut(index) {
                call.delivered = true;
            }
        }
    }

    /// The tokens of the present turn, in place of any that were noted for it before.
    pub fn turn_usage(&mut self, usage: TokenUsage) {
        if usage != TokenUsage::default() {
            self.total_usage(
                self.turns
                    .get(&None)
                    .map_or_else(TokenUsage::default, |turn| turn.earlier_usage)
                    + usage,
            );
        }
    }

    pub fn more_usage(&mut self, usage: TokenUsage) {
        self.total_usage(self.trace.usage + usage);
    }

    pub fn total_usage(&mut self, usage: TokenUsage) {
        if self.agent.is_none() {
            self.trace.usage = usage;
        }
    }

    /// Notes a call that a result will name by its id, and returns its index.
    pub fn call(&mut self, id: &str, tool: &str, action: CallAction, cwd: Option<String>) -> usize {
        self.unanswered
            .entry((self.agent.clone(), id.to_owned()))
            .or_default()
            .push(self.trace.calls.len());
        self.call_at(self.place, id, tool, action, cwd)
    }

    /// Notes a call that was made at `called`, and whose result the vendor's reader pairs itself.
    pub fn call_at(
        &mut self,
        called: TracePosition,
        id: &str,
        tool: &str,
        action: CallAction,
        cwd: Option<String>,
    ) -> usize {
        self.went_on();
        if self.agent.is_none() {
            self.trace.answer = None;
        }
        if tool.is_empty() {
            self.unusable("name");
        }
        self.push_call(called, id, tool, action, cwd)
    }

    /// Notes a command that the user ran, and returns its index. The agent's last answer still stands.
    pub fn user_command(&mut self, id: &str, action: CallAction, cwd: Option<String>) -> usize {
        self.user_acted();
        let index = self.push_call(self.place, id, USER_SHELL, action, cwd);
        if let Some(call) = self.call_mut(index) {
            call.is_by_user = true;
        }
        index
    }

    fn push_call(
        &mut self,
        called: TracePosition,
        id: &str,
        tool: &str,
        action: CallAction,
        cwd: Option<String>,
    ) -> usize {
        self.trace.calls.push(Call {
            id: id.to_owned(),
            tool: tool.to_owned(),
            action,
            cwd,
            subagent: self.agent.clone(),
            is_by_user: false,
            called,
            answered: None,
            status: CallStatus::Unconfirmed,
            exit_code: None,
            running: false,
            output_file: None,
            delivered: false,
        });
        self.trace.calls.len() - 1
    }

    /// The one unanswered call that a result with this id answers.
    pub fn pair(&mut self, id: &str) -> Option<usize> {
        self.went_on();
        let key = (self.agent.clone(), id.to_owned());
        if let Some(&[index]) = self.unanswered.get(&key).map(Vec::as_slice) {
            self.unanswered.remove(&key);
            return Some(index);
        }
        self.unpaired(self.place);
        None
    }

    /// Whether a call with this id lacks its result.
    pub fn awaits(&self, id: &str) -> bool {
        self.unanswered.contains_key(&(self.agent.clone(), id.to_owned()))
    }

    /// The result that stands there answers no call.
    pub fn unpaired(&mut self, place: TracePosition) {
        self.trace.unpaired.push(place);
    }

    pub fn action(&self, index: usize) -> &CallAction {
        self.trace
            .calls
            .get(index)
            .map_or(&CallAction::Other { path: None }, |call| &call.action)
    }

    /// Whether the observer has a use for the text of that call's result.
    pub fn wants_text(&self, index: usize) -> bool {
        !matches!(self.action(index), CallAction::Harmless { .. }) || self.observer.displays_results()
    }

    pub fn call_mut(&mut self, index: usize) -> Option<&mut Call> {
        self.trace.calls.get_mut(index)
    }

    /// Notes how a call ended, and shows its text to the observer.
    pub fn result(&mut self, index: usize, outcome: CallOutcome, output: &ResultText<'_>) {
        self.settle(index, outcome);
        self.more_output(index, output);
    }

    pub fn settle(&mut self, index: usize, outcome: CallOutcome) {
        let Some(call) = self.trace.calls.get_mut(index) else {
            return;
        };
        (call.status, call.exit_code) = match outcome {
            CallOutcome::Is(status) => (status, None),
            CallOutcome::Exited(0) => (CallStatus::Succeeded, Some(0)),
            CallOutcome::Exited(code) => (CallStatus::Failed, Some(code)),
            CallOutcome::Running => (CallStatus::Unconfirmed, None),
        };
        (call.answered, call.running) = (Some(self.place), outcome == CallOutcome::Running);
    }

    pub fn more_output(&mut self, index: usize, output: &ResultText<'_>) {
        let Some(call) = self.trace.calls.get_mut(index) else {
            return;
        };
        call.delivered = false;
        self.turns
            .entry(call.subagent.clone())
            .or_default()
            .undelivered
            .push(index);
        self.observer.output(&self.trace, index, output);
    }

    /// The sub-agent that this call started has a file of its own, to be read after the present record.
    pub fn summon(&mut self, agent: String, call: usize) {
        self.summons.push((agent, call));
    }

    /// The main agent's answer, to be added to or replaced.
    pub fn answer(&mut self) -> Option<&mut FinalAnswer> {
        let answer = self
            .agent
            .is_none()
            .then(|| self.trace.answer.get_or_insert_default())?;
        answer.place = self.place;
        answer.is_followed_by_user = false;
        Some(answer)
    }

    /// The model said `text`. With a `joint` it continues what was said last, and without one takes its place.
    pub fn say(&mut self, text: &str, joint: Option<&str>) {
        match (self.answer(), joint) {
            (Some(answer), Some(joint)) if !answer.text.is_empty() => answer.text.extend([joint, text]),
            (Some(answer), _) => text.clone_into(&mut answer.text),
            (None, _) => {}
        }
    }

    /// The run has ended, unless more follows.
    pub fn end(&mut self, well: bool) {
        if well {
            self.deliver(&self.agent.clone());
        }
        if self.agent.is_none() {
            if well {
                // A turn without words, such as a compaction, leaves an earlier answer where it was given.
                self.trace.answer.get_or_insert_with(|| FinalAnswer {
                    place: self.place,
                    ..FinalAnswer::default()
                });
            }
            self.trace.completed = Some(well);
        }
    }

    /// The run is at work again, whatever end it had come to.
    pub fn went_on(&mut self) {
        if self.file.is_none() {
            self.trace.completed = self.unfinished();
        }
    }
}
