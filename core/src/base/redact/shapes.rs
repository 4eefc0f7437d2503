//! Finds the well-known shapes of secrets in one pass.
//!
//! Each shape has a cue, a text that it cannot be without. The pass looks up three bytes at a time in an index of all
//! cues, and only runs the rules whose cue is there. A regular expression engine would make the module much larger,
//! and would have to compile its patterns at each start.

use std::sync::LazyLock;

use super::commands::{self, PROGRAMS, PasswordProgram};
use super::cursor::TextCursor;
use super::found::FoundSecret;
use super::keywords::{KEYWORDS, Keyword};
use super::tokens::{self, MARKED, MarkedToken, TOKENS, TokenShape, WEBHOOKS};
use super::{names, web};

/// What to look for at a cue.
#[derive(Clone, Copy)]
enum Rule {
    Token(&'static TokenShape),
    Marked(&'static MarkedToken),
    Webhook,
    Keyword(&'static Keyword),
    Program(&'static PasswordProgram),
    /// A rule of its own, which is given the places before and after its cue.
    Other(fn(TextCursor<'_>, TextCursor<'_>) -> Option<FoundSecret>),
}

/// The rules that have no table of their own. Each cue has at least three bytes, and is found in any case.
const OTHER_RULES: &[(&str, Rule)] = &[
    ("eyJ", Rule::Other(tokens::web_token)),
    (":AA", Rule::Other(tokens::telegram_token)),
    ("://", Rule::Other(web::url_credential)),
    ("@tcp(", Rule::Other(web::go_address_password)),
    ("jdbc:oracle:", Rule::Other(web::oracle_password)),
    ("%3A%2F%2F", Rule::Other(web::encoded_url_password)),
    ("bearer", Rule::Other(web::bearer)),
    ("basic ", Rule::Other(web::basic)),
    ("-u ", Rule::Other(commands::user_and_password)),
    ("--user", Rule::Other(commands::user_and_password)),
    ("--proxy-user", Rule::Other(commands::user_and_password)),
    ("--password-stdin", Rule::Other(commands::piped_password)),
    (" pass:", Rule::Other(commands::openssl_password)),
    ("identified by", Rule::Other(commands::sql_password)),
];

const SLOT_BITS: u32 = 14;

/// Every cue with its rule, grouped by a hash of its first three bytes.
struct Index {
    /// For each hash of three bytes, the number of a group. Group 0 is empty.
    slots: Vec<u16>,
    groups: Vec<Vec<(&'static str, Rule)>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(Index::new);

/// The secrets in a text. None holds a line end, a double quote or a backslash, but for a colour code's.
pub fn find(text: &str) -> Vec<FoundSecret> {
    let index = &*INDEX;
    let mut found = Vec::new();
    let mut from = 0;
    let mut plain_until = 0;
    while let Some((at, group)) = index.next_group(text.as_bytes(), from) {
        let start = TextCursor::new(text, at);
        for (cue, rule) in group {
            if let Some(end) = start.after_any_case(cue) {
                rule.apply(cue, start, end, &mut plain_until, &mut found);
            }
        }

        // What lies between a cue and its secret may hold another, so only the secret itself is stepped over.
        from = at + 1;
        if let Some(inside) = found.iter().rev().take(4).find(|secret| secret.range.contains(&from)) {
            from = inside.range.end;
        }
    }
    found
}

/// Whether a name holds a word, such as `password`, that could make a secret of its value.
pub fn has_keyword(name: &str) -> bool {
    let mut from = 0;
    while let Some((at, group)) = INDEX.next_group(name.as_bytes(), from) {
        let is_here = |cue: &str| TextCursor::new(name, at).after_any_case(cue).is_some();
        if group
            .iter()
            .any(|(cue, rule)| matches!(rule, Rule::Keyword(_)) && is_here(cue))
        {
            return true;
        }
        from = at + 1;
    }
    false
}

impl Rule {
    /// Adds to `found` what this rule finds at its `cue`, which is between `start` and `end`.
    fn apply(
        self,
        cue: &str,
        start: TextCursor<'_>,
        end: TextCursor<'_>,
        plain_until: &mut usize,
        found: &mut Vec<FoundSecret>,
    ) {
        match self {
            Self::Token(token) => {
                // Unlike other cues, a prefix only counts in its own case.
                if let Some(body) = start.after(cue) {
                    found.extend(token.at(start, body, plain_until));
                }
            }
            Self::Marked(marked) => found.extend(marked.around(start)),
            Self::Webhook => found.extend(tokens::webhook(end)),
            Self::Keyword(keyword) => names::find(keyword, start, end, found),
            Self::Program(program) => found.extend(program.password(start, end)),
            Self::Other(rule) => found.extend(rule(start, end)),
        }
    }
}

impl Index {
    fn new() -> Self {
        let mut index = Self {
            slots: vec![0; 1 << SLOT_BITS],
            groups: vec![Vec::new()],
        };
        for token in TOKENS {
            for prefix in token.prefixes {
                index.add(prefix, Rule::Token(token));
            }
        }
        for marked in MARKED {
            index.add(marked.mark, Rule::Marked(marked));
        }
        for address in WEBHOOKS {
            index.add(address, Rule::Webhook);
        }
        for keyword in KEYWORDS {
            index.add(keyword.word, Rule::Keyword(keyword));
        }
        for program in PROGRAMS {
            index.add(program.name, Rule::Program(program));
        }
        for (cue, rule) in OTHER_RULES {
            index.add(cue, *rule);
        }
        index
    }

    fn add(&mut self, cue: &'static str, rule: Rule) {
        let first_three = cue.as_bytes().first_chunk();
        let Some(number) = first_three.and_then(|three| self.slots.get_mut(slot(three))) else {
            return;
        };
        if *number == 0 {
            *number = self.groups.len() as u16;
            self.groups.push(Vec::new());
        }
        if let Some(group) = self.groups.get_mut(usize::from(*number)) {
            group.push((cue, rule));
        }
    }

    /// The next place at which a cue may start, and the cues that it could be.
    fn next_group(&self, text: &[u8], from: usize) -> Option<(usize, &[(&'static str, Rule)])> {
        // With the length in the type, the search needs no check of bounds.
        let slots: &[u16; 1 << SLOT_BITS] = self.slots.first_chunk()?;
        let group_number = |three: &[u8; 3]| slots.get(slot(three)).copied().unwrap_or_default();

        let mut windows = text.get(from..)?.array_windows();
        let at = from + windows.position(|three| group_number(three) != 0)?;
        let number = group_number(text.get(at..)?.first_chunk()?);
        Some((at, self.groups.get(usize::from(number))?))
    }
}

/// A hash that is the same in any case.
fn slot(&[first, second, third]: &[u8; 3]) -> usize {
    let folded = u32::from_le_bytes([first, second, third, 0]) | 0x0020_2020;
    (folded.wrapping_mul(0x9e37_79b1) >> (u32::BITS - SLOT_BITS)) as usize
}
