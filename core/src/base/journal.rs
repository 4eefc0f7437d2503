//! The journal of a run, a ledger or a loop: one line of canonical JSON for each event, chained by digests.
//!
//! An event holds a whole `snapshot` or an `update`. Ours begin with one snapshot and go on with updates, so a journal
//! grows in step with the work. The original wrote only snapshots, which is a special case of the same format.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::base::digest::{Digest, Seal};
use crate::base::error::Invalid;
use crate::base::health::HealthFacts;
use crate::base::json::{self, Value, json};
use crate::base::state_protocol::StateProtocol;
use crate::base::time::Timestamp;
use crate::{invalid, require};

/// The name of the journal in a state's folder.
pub const FILE: &str = "events.ndjson";
/// The name of the file that holds the last state, which the journal can always give again.
pub const CACHE: &str = "snapshot.json";

const SEAL: Seal = Seal("event_digest");
/// How much of a canonical line its seal takes, with the brace before it and the comma after it.
const SEAL_BYTES: usize = r#"{"event_digest":"sha256:","#.len() + 64;

/// The `schema_version` of the events that we write.
const FORMAT: u64 = 2;
const FORMAT_OF_THE_ORIGINAL: u64 = 1;

/// A state machine whose history is a journal.
pub trait Journaled: Serialize + DeserializeOwned {
    /// What one event changes. Its JSON form is a stored format.
    type Update: Serialize + DeserializeOwned;

    /// Carries out an update, which becomes the state's `revision` and `updated_at`.
    fn apply(&mut self, update: Self::Update, revision: u64, at: Timestamp) -> Result<(), Invalid>;

    /// A word for people who read the journal. No reader depends on it.
    fn kind(&self, update: &Self::Update) -> String;
}

/// A sound journal, and the state that it gives.
///
/// ```
/// use agentkit_core::base::error::Invalid;
/// use agentkit_core::base::journal::{Journal, Journaled};
/// use agentkit_core::base::time::Timestamp;
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Total(u64);
///
/// impl Journaled for Total {
///     type Update = u64;
///
///     fn apply(&mut self, amount: u64, _revision: u64, _at: Timestamp) -> Result<(), Invalid> {
///         self.0 += amount;
///         Ok(())
///     }
///
///     fn kind(&self, _amount: &u64) -> String {
///         "added".into()
///     }
/// }
///
/// let now = Timestamp::from_millis(0);
/// let mut file = Journal::begin(&Total(1), now);
/// let line = Journal::<Total>::read(&file)?.record(&2, now)?;
/// file.extend(line);
/// assert_eq!(Journal::<Total>::read(&file)?.state.0, 3);
/// # Ok::<(), Invalid>(())
/// ```
pub struct Journal<S> {
    pub state: S,
    revision: u64,
    last_event: Digest,
    length: usize,
    has_torn_tail: bool,
    protocol: StateProtocol,
    /// The content digest of the build that is writing, if another build began the journal.
    continued_by: Option<Digest>,
}

/// One line of a journal.
#[derive(Deserialize)]
struct Event<'a, U> {
    schema_version: u64,
    revision: u64,
    recorded_at: Timestamp,
    previous_event_digest: Option<Digest>,
    event_digest: Digest,
    /// The protocol of the work. Only the first event has one.
    state_protocol: Option<StateProtocol>,
    #[serde(borrow)]
    snapshot: Option<&'a RawValue>,
    update: Option<U>,
}

/// The state so far. A snapshot is decoded only if no later one replaces it.
enum Replay<'a, S> {
    Nothing,
    Snapshot(&'a RawValue),
    State(S),
}

impl<S: Journaled> Journal<S> {
    /// The first line of a journal.
    pub fn begin(state: &S, at: Timestamp) -> Vec<u8> {
        let content = json!({"state_protocol": StateProtocol::CURRENT, "snapshot": state});
        event_line(0, "initialized", at, None, content)
    }

    /// Checks the chain and replays it. Whatever follows the last LF is a torn write, and is left out.
    pub fn read(bytes: &[u8]) -> Result<Self, Invalid> {
        let mut replay = Replay::Nothing;
        let mut events = 0;
        let mut last_event = None;
        let mut protocol = StateProtocol::ORIGINAL;
        for (index, line) in whole_lines(bytes) {
            let at_line = |problem: Invalid| problem.within(format_args!("line {}", index + 1));
            let event = Event::read(line, events, last_event).map_err(at_line)?;
            if events == 0 {
                protocol = event.protocol();
            }
            events += 1;
            last_event = Some(event.event_digest);

            match (event.snapshot, event.update) {
                (Some(snapshot), None) => replay = Replay::Snapshot(snapshot),
                (None, Some(update)) => {
                    let mut state: S = replay.into_state()?;
                    state
                        .apply(update, event.revision, event.recorded_at)
                        .map_err(at_line)?;
                    replay = Replay::State(state);
                }
                _ => return Err(at_line(invalid!("an event holds either a snapshot or an update"))),
            }
        }

        let last_event = last_event.ok_or_else(|| invalid!("it holds no event"))?;
        let length = length_of_whole_lines(bytes);
        Ok(Self {
            state: replay.into_state()?,
            revision: events - 1,
            last_event,
            length,
            has_torn_tail: bytes.len() > length,
            protocol,
            continued_by: None,
        })
    }

    /// Carries out `update`, and returns the line to append.
    pub fn record(&mut self, update: &S::Update, at: Timestamp) -> Result<Vec<u8>, Invalid> {
        let revision = self.revision + 1;
        let content = match self.continued_by {
            Some(build) => json!({"continued_by": build, "update": update}),
            None => json!({"update": update}),
        };
        let line = event_line(revision, &self.state.kind(update), at, Some(self.last_event), content);

        // The state comes from the line itself, so that it is exactly what a replay will give.
        let event = Event::read(line.trim_ascii_end(), revision, Some(self.last_event))?;
        let stored_update = event.update.ok_or_else(|| invalid!("the update is empty"))?;
        self.state.apply(stored_update, revision, at)?;

        self.revision = revision;
        self.last_event = event.event_digest;
        self.length += line.len();
        Ok(line)
    }

    /// Names `build` in each further event, because it is not the build that began the journal.
    pub fn continue_by(&mut self, build: Digest) {
        self.continued_by = Some(build);
    }

    /// The protocol under which the work was begun.
    pub fn protocol(&self) -> StateProtocol {
        self.protocol
    }

    /// The number of the last event. The first is 0.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// How many bytes the whole lines take.
    pub fn length(&self) -> usize {
        self.length
    }

    /// Whether a part of a line follows the whole ones. It must be cut off before another is appended.
    pub fn has_torn_tail(&self) -> bool {
        self.has_torn_tail
    }

    /// Notes that the file now ends with its whole lines.
    pub fn forget_torn_tail(&mut self) {
        self.has_torn_tail = false;
    }

    /// What the journal and the bytes of its cache tell of the state's health. The other facts are the caller's to add.
    pub fn health_facts(&self, cache: &[u8]) -> HealthFacts {
        HealthFacts {
            has_lost_events: self.has_lost_events(cache),
            needs_recovery: self.needs_recovery(cache),
            has_drifted: !self.protocol.is_supported(),
            ..HealthFacts::default()
        }
    }

    /// Whether a crash left something that the next write will repair: a torn tail, or a cache of another state.
    pub fn needs_recovery(&self, cache: &[u8]) -> bool {
        self.has_torn_tail || !self.agrees_with(cache)
    }

    /// Whether the cache holds the state, in our own spelling or in any other.
    fn agrees_with(&self, cache: &[u8]) -> bool {
        if cache == json::pretty(&self.state).as_bytes() {
            return true;
        }
        json::parse_stored(cache).is_ok_and(|cached| json::equal(&cached, &json::to_value(&self.state)))
    }

    /// Whether the cache is ahead of the journal. A cache is written after its event, so that shows a loss.
    pub fn has_lost_events(&self, cache: &[u8]) -> bool {
        // Indented by two, only the top level's key begins a line so. That spares parsing the whole of a sound cache.
        let in_step = format!("\n  \"revision\": {},\n", self.revision);
        let is_in_step = cache.starts_with(b"{\n  \"") && memchr::memmem::find(cache, in_step.as_bytes()).is_some();
        !is_in_step && revision_of(cache).is_some_and(|revision| revision > self.revision)
    }
}

/// The digest of a whole event, by which a reflection cites it.
pub fn digest_of_event(journal: &[u8], revision: u64) -> Result<Digest, Invalid> {
    // Each revision before it takes a line, so those lines need no parsing.
    let earlier_lines = usize::try_from(revision).unwrap_or(usize::MAX);
    let (_, line) = whole_lines(journal)
        .skip(earlier_lines)
        .find(|(_, line)| revision_of(line) == Some(revision))
        .ok_or_else(|| invalid!("the journal has no revision {revision}"))?;
    Ok(Digest::of_json(&read_leniently(line)?))
}

impl<'a, U: DeserializeOwned> Event<'a, U> {
    /// Reads a line, and refuses it unless it is rightly sealed, has this `revision` and follows the event `previous`.
    fn read(line: &'a [u8], revision: u64, previous: Option<Digest>) -> Result<Self, Invalid> {
        let text = simdutf8::basic::from_utf8(line).map_err(|_| invalid!("it is not UTF-8"))?;
        let event: Self = serde_json::from_str(text).map_err(|error| invalid!("it is no event: {error}"))?;
        require!(
            event.schema_version <= FORMAT,
            "a later version of agentkit wrote it",
            hint = "upgrade to read it"
        );

        // A canonical line starts with its seal, and the rest of it is what was digested. Any other must be parsed.
        let after_seal = line.get(SEAL_BYTES..).unwrap_or_default();
        if Digest::of_parts(&[b"{", after_seal]) != event.event_digest {
            SEAL.check(&json::parse_stored(line)?)?;
        }

        require!(
            event.revision == revision && event.previous_event_digest == previous,
            "it does not follow the line before it: events were removed, repeated or reordered"
        );
        Ok(event)
    }

    /// The protocol of the work that begins with this event.
    fn protocol(&self) -> StateProtocol {
        match self.state_protocol {
            Some(protocol) => protocol,
            None if self.schema_version <= FORMAT_OF_THE_ORIGINAL => StateProtocol::ORIGINAL,
            None => StateProtocol::FIRST,
        }
    }
}

impl<S: DeserializeOwned> Replay<'_, S> {
    fn into_state(self) -> Result<S, Invalid> {
        match self {
            Self::Nothing => Err(invalid!("it does not begin with a snapshot")),
            Self::Snapshot(snapshot) => serde_json::from_slice(snapshot.get().as_bytes())
                .map_err(|error| invalid!("it holds another kind of state: {error}")),
            Self::State(state) => Ok(state),
        }
    }
}

/// The sealed line of an event, with its LF.
fn event_line(revision: u64, kind: &str, at: Timestamp, previous: Option<Digest>, content: Value) -> Vec<u8> {
    let header = json!({
        "schema_version": FORMAT,
        "revision": revision,
        "kind": kind,
        "recorded_at": at,
        "previous_event_digest": previous,
    });
    let mut line = json::canonical(&SEAL.applied(json::with(header, content)));
    line.push(b'\n');
    line
}

fn length_of_whole_lines(journal: &[u8]) -> usize {
    memchr::memrchr(b'\n', journal).map_or(0, |end| end + 1)
}

/// The whole lines that are not blank, with their indexes.
fn whole_lines(journal: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut start = 0;
    let lines = memchr::memchr_iter(b'\n', journal).map(move |end| {
        let line = journal.get(start..end).unwrap_or_default();
        start = end + 1;
        line.trim_ascii()
    });
    lines.enumerate().filter(|(_, line)| !line.is_empty())
}

/// The `revision` of an event or of a cache, if it has one.
fn revision_of(json: &[u8]) -> Option<u64> {
    #[derive(Deserialize)]
    struct WithRevision {
        revision: u64,
    }
    let found: WithRevision = serde_json::from_slice(json).ok()?;
    Some(found.revision)
}

/// Parses a line with no limit of our own, since an event may nest deeper than an input may.
fn read_leniently(line: &[u8]) -> Result<Value, Invalid> {
    serde_json::from_slice(line).map_err(|error| invalid!("the journal holds a line that is not JSON: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Serialize, Deserialize)]
    struct Tally {
        revision: u64,
        total: u64,
    }

    impl Journaled for Tally {
        type Update = u64;

        fn apply(&mut self, amount: u64, revision: u64, _: Timestamp) -> Result<(), Invalid> {
            *self = Self {
                revision,
                total: self.total + amount,
            };
            Ok(())
        }

        fn kind(&self, _: &u64) -> String {
            "added".into()
        }
    }

    fn lines_of(amounts: &[u64]) -> Vec<String> {
        let at = Timestamp::from_millis(0);
        let first = Journal::begin(&Tally { revision: 0, total: 0 }, at);
        let mut journal = Journal::<Tally>::read(&first).unwrap();
        let rest = amounts.iter().map(|amount| journal.record(amount, at).unwrap());
        std::iter::once(first)
            .chain(rest)
            .map(|line| String::from_utf8(line).unwrap())
            .collect()
    }

    fn read(text: &str) -> Result<Journal<Tally>, Invalid> {
        Journal::read(text.as_bytes())
    }

    #[test]
    fn a_torn_tail_blank_lines_and_spacing_change_nothing() {
        let whole = lines_of(&[2, 3]).join("\r\n").replace("\"update\":3", "\"update\": 3");
        let journal = read(&format!("{whole}{{\"event_di")).unwrap();
        assert_eq!(
            (journal.state.total, journal.revision(), journal.length()),
            (5, 2, whole.len())
        );
        let cache = json::pretty(&journal.state).into_bytes();
        assert!(journal.needs_recovery(&cache) && !read(&whole).unwrap().needs_recovery(&cache));
    }

    #[test]
    fn an_edited_lost_or_repeated_event_is_found() {
        let [first, second, third] = lines_of(&[2, 3]).try_into().unwrap();
        let refusal = |lines: &[&str]| read(&lines.concat()).err().unwrap().to_string();
        assert!(
            refusal(&[&first, &second.replace("\"update\":2", "\"update\":9")]).starts_with("line 2: event_digest")
        );
        assert!(refusal(&[&first, &third]).starts_with("line 2: it does not follow"));
        assert!(refusal(&[&first, &second, &second]).starts_with("line 3: it does not follow"));
        assert!(refusal(&[&second]).starts_with("line 1: it does not follow"));
        assert_eq!(refusal(&[]), "it holds no event");
    }

    #[test]
    fn a_cache_is_judged_by_its_value() {
        let journal = read(&lines_of(&[2]).concat()).unwrap();
        assert!(!journal.needs_recovery(br#"{"total": 2.0, "revision": 1}"#));
        assert!(journal.needs_recovery(br#"{"total": 3, "revision": 1}"#));
        assert!(journal.has_lost_events(br#"{"revision": 2}"#));
        assert!(!journal.has_lost_events(br#"{"revision": 1}"#) && !journal.has_lost_events(b"{"));
    }

    #[test]
    fn an_event_is_cited_by_the_digest_of_its_line() {
        let lines = lines_of(&[2]);
        let cited = digest_of_event(lines.concat().as_bytes(), 1);
        assert_eq!(cited, Ok(Digest::of_bytes(lines[1].trim_end().as_bytes())));
        assert!(digest_of_event(lines.concat().as_bytes(), 2).is_err());
    }
}
