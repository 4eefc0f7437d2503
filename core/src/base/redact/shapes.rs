//! Finds the well-known shapes of secrets in one pass.
//!
//! Each shape has a cue, a text that it cannot be without. The pass looks up three bytes at a time in an index of all
//! cues, and only runs the rules whose cue is there. A regular expression engine would make the module much larger,
//! and would have to compile its patterns at each start.

use std::ops::Range;
use std::sync::LazyLock;

use super::commands::{self, PROGRAMS, PasswordProgram};
use super::cursor::Cursor;
use super::names::{KEYWORDS, Keyword};
use super::tokens::{self, MARKED, MarkedToken, TOKENS, Token, WEBHOOKS};
use super::{REDACTED, web};

/// A secret in a text.
pub struct FoundSecret {
    pub range: Range<usize>,
    pub replacement: &'static str,
    /// Whether nothing but a real credential looks like this.
    pub is_sure: bool,
}

impl FoundSecret {
    pub fn likely(range: Range<usize>) -> Self {
        Self {
            range,
            replacement: REDACTED,
            is_sure: false,
        }
    }
}

/// What to look for at a cue.
#[derive(Clone, Copy)]
enum Rule {
    Token(&'static Token),
    Marked(&'static MarkedToken),
    Webhook,
    Keyword(&'static Keyword),
    Program(&'static PasswordProgram),
    /// A rule of its own, which is given the places before and after its cue.
    Other(fn(Cursor<'_>, Cursor<'_>) -> Option<FoundSecret>),
}

/// Each cue has at least three bytes, and is found in any case.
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

struct Index {
    /// For each hash of three bytes, the number of a group. Group 0 is empty.
    slots: Vec<u16>,
    groups: Vec<Vec<(&'static str, Rule)>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(Index::new);

/// The secrets in a text. None holds a line end, a double quote or a backslash, but for a colour code's.
pub fn find(text: &str) -> Vec<FoundSecret> {
    let (index, mut found) = (&*INDEX, Vec::new());
    let mut from = 0;
    let mut plain_until = 0;
    while let Some((at, group)) = index.next_group(text.as_bytes(), from) {
        let start = Cursor::new(text, at);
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
        let is_here = |cue: &str| Cursor::new(name, at).after_any_case(cue).is_some();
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
    fn apply(
        self,
        cue: &str,
        start: Cursor<'_>,
        end: Cursor<'_>,
        plain_until: &mut usize,
        found: &mut Vec<FoundSecret>,
    ) {
        match self {
            Self::Token(token) => found.extend(start.after(cue).and_then(|body| token.at(start, body, plain_until))),
            Self::Marked(marked) => found.extend(marked.around(start)),
            Self::Webhook => found.extend(tokens::webhook(end)),
            Self::Keyword(keyword) => keyword.find(start, end, found),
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
            token
                .prefixes
                .iter()
                .for_each(|prefix| index.add(prefix, Rule::Token(token)));
        }
        MARKED
            .iter()
            .for_each(|marked| index.add(marked.mark, Rule::Marked(marked)));
        WEBHOOKS.iter().for_each(|address| index.add(address, Rule::Webhook));
        KEYWORDS
            .iter()
            .for_each(|keyword| index.add(keyword.word, Rule::Keyword(keyword)));
        PROGRAMS
            .iter()
            .for_each(|program| index.add(program.name, Rule::Program(program)));
        OTHER_RULES.iter().for_each(|(cue, rule)| index.add(cue, *rule));
        index
    }

    fn add(&mut self, cue: &'static str, rule: Rule) {
        let Some(number) = cue
            .as_bytes()
            .first_chunk()
            .and_then(|three| self.slots.get_mut(slot(three)))
        else {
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
        let slots: &[u16; 1 << SLOT_BITS] = self.slots.first_chunk()?;
        let number = |three: &[u8; 3]| slots.get(slot(three)).copied().unwrap_or_default();
        let at = from + text.get(from..)?.array_windows().position(|three| number(three) != 0)?;
        Some((
            at,
            self.groups.get(usize::from(number(text.get(at..)?.first_chunk()?)))?,
        ))
    }
}

/// A hash that is the same in any case.
fn slot(&[first, second, third]: &[u8; 3]) -> usize {
    let folded = u32::from_le_bytes([first, second, third, 0]) | 0x0020_2020;
    (folded.wrapping_mul(0x9e37_79b1) >> (u32::BITS - SLOT_BITS)) as usize
}
