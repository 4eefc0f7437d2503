//! What the client or the API of a forge prints about pull requests.

use super::first_text;
use crate::audit::delivery::event::Outcome;
use crate::audit::delivery::forge_actions::linked_pull_request;
use crate::base::json::Value;

/// What `gh` and `glab` say of a merge, each with how it ended.
const MERGE_SIGNS: &[(&str, Outcome)] = &[
    ("Merged pull request", Outcome::Done),
    ("and merged pull request", Outcome::Done),
    ("was already merged", Outcome::Done),
    ("✓ Merged", Outcome::Done),
    ("will be added to the merge queue", Outcome::Pending),
    ("is already queued to merge", Outcome::Pending),
    ("will be automatically merged", Outcome::Pending),
    ("is not mergeable", Outcome::Failed),
    ("add the `--admin` flag", Outcome::Failed),
    ("gh pr checkout ", Outcome::Failed),
    ("(mergePullRequest)", Outcome::Failed),
];

/// The states of a pull request, as `gh` spells them.
const STATES: &[&str] = &["OPEN", "DRAFT", "MERGED", "CLOSED"];

/// A longer line with a state in it is prose.
const MAX_STATE_LINE_BYTES: usize = 120;

/// The fields that give the number of a pull request, and those that link to it.
const NUMBER_FIELDS: &[&str] = &["number", "iid"];
const LINK_FIELDS: &[&str] = &["url", "html_url", "web_url"];

/// The signs of pull requests in the output of one command.
#[derive(Default)]
pub struct PullRequestSigns {
    pub shown: Vec<ShownPullRequest>,
    /// The last pull request to which a line is only a link, as `gh pr create` and `gh pr edit` print it.
    pub linked: Option<u64>,
    /// Whether the pull request that was to be opened was there already.
    pub existed: bool,
    /// How a merge ended.
    pub merge: Option<Outcome>,
    /// Whether the forge refused something.
    pub is_refused: bool,
}

/// A pull request that an output shows to exist.
pub struct ShownPullRequest {
    /// `None` for the one that the command asks for.
    pub number: Option<u64>,
    pub is_merged: bool,
}

impl PullRequestSigns {
    pub fn read_line(&mut self, line: &str) {
        let line = line.trim();
        if line.contains("pull request") && line.contains("already exists") {
            self.existed = true;
        } else if let Some((_, outcome)) = MERGE_SIGNS.iter().find(|(phrase, _)| line.contains(phrase)) {
            self.merge = Some(*outcome);
        } else if line.starts_with("pull request create failed") || line.starts_with("GraphQL: ") {
            self.is_refused = true;
        } else if line.starts_with("http") && !line.contains(' ') {
            self.read_link(line);
        } else {
            self.read_row(line);
        }
    }

    /// Takes a JSON document that shows one pull request, or a list of them.
    pub fn read_json(&mut self, document: &Value) {
        let objects = document
            .as_array()
            .map_or(std::slice::from_ref(document), Vec::as_slice);
        for object in objects {
            let link = first_text(object, LINK_FIELDS).and_then(linked_pull_request);
            let number = NUMBER_FIELDS.iter().find_map(|field| object.get(field)?.as_u64());
            let is_merged = first_text(object, &["state"]).is_some_and(|state| state.eq_ignore_ascii_case("merged"))
                || first_text(object, &["mergedAt", "merged_at"]).is_some()
                || object.get("merged").and_then(Value::as_bool) == Some(true);

            let number = link.or(number);
            if number.is_some() || !document.is_array() {
                self.shown.push(ShownPullRequest { number, is_merged });
            }
        }
    }

    pub fn add_merged(&mut self, number: u64) {
        self.shown.push(ShownPullRequest {
            number: Some(number),
            is_merged: true,
        });
    }

    fn read_link(&mut self, link: &str) {
        let Some(number) = linked_pull_request(link) else {
            return;
        };
        // With a fragment, it links to a comment.
        if !link.contains('#') {
            self.linked = Some(number);
        }
        self.shown.push(ShownPullRequest {
            number: Some(number),
            is_merged: false,
        });
    }

    /// Takes a row of `gh pr list`, the `state:` of `gh pr view`, or a state that `--jq` picked out.
    fn read_row(&mut self, line: &str) {
        let is_a_row = line.contains('\t') || line.len() <= MAX_STATE_LINE_BYTES;
        if !is_a_row || line.starts_with(['{', '[', '"']) {
            return;
        }
        let words: Vec<_> = line.split(['\t', ' ', ':', '=', ',', '#', '"']).collect();
        let Some(position) = words.iter().position(|word| STATES.contains(word)) else {
            return;
        };
        let mut words_before = words.iter().take(position);
        self.shown.push(ShownPullRequest {
            number: words_before.find_map(|word| word.parse().ok()),
            is_merged: words.get(position) == Some(&"MERGED"),
        });
    }
}
