//! A sentence as words of known kinds, and which parts of it are asserted.

use super::lexicon::{self, Kind, LONGEST, Lexicon};
use super::paths;
use super::prose::{Lead, closing_mark};
use crate::shell::{Effect, Run, Script, listed};

pub struct Sentence {
    pub words: Vec<Word>,
}

#[derive(Clone)]
pub struct Word {
    pub kind: Kind,
    /// In lower case, unless it is a path or code.
    pub text: String,
    /// The runner that a piece of code calls.
    pub run: Option<Run>,
}

impl Word {
    fn new(kind: Kind, text: &str) -> Self {
        Self {
            kind,
            text: text.to_owned(),
            run: None,
        }
    }

    pub fn is(&self, kinds: &[Kind]) -> bool {
        kinds.contains(&self.kind)
    }

    /// `words` are separated by spaces.
    pub fn is_one_of(&self, words: &str) -> bool {
        listed(words, &self.text)
    }
}

/// What ends a clause, and what ends a statement.
pub const CLAUSE_ENDS: &[Kind] = &[Kind::Comma, Kind::Break, Kind::But];
const STATEMENT_ENDS: &[Kind] = &[Kind::Break, Kind::But];

impl Sentence {
    pub fn new(text: &str, lexicon: &Lexicon) -> Self {
        let (mut words, atoms) = (Vec::<Word>::new(), atoms(text));
        let mut rest = atoms.as_slice();
        while let Some((word, length)) = phrase(rest, lexicon) {
            rest = rest.get(length..).unwrap_or_default();
            push(&mut words, word);
        }
        if let Some(first) = words
            .first_mut()
            .filter(|first| first.is_one_of("run next check try rerun re-run"))
        {
            first.kind = Kind::Directive;
        }
        if words.last().is_some_and(|last| last.kind == Kind::Question) {
            // What stands before "; shall I go on?" is no part of the question.
            words.truncate(words.iter().rposition(|word| word.is_one_of("; ； —")).unwrap_or(0));
        }
        Self { words }
    }

    pub fn before(&self, at: usize) -> impl Iterator<Item = &Word> + Clone {
        self.words.iter().take(at).rev()
    }

    pub fn after(&self, at: usize) -> impl Iterator<Item = &Word> + Clone {
        self.words.iter().skip(at + 1)
    }

    pub fn has(&self, kinds: &[Kind]) -> bool {
        self.words.iter().any(|word| word.is(kinds))
    }

    /// Whether one of `kinds` comes before `at` in its clause.
    pub fn follows(&self, at: usize, kinds: &[Kind]) -> bool {
        self.before(at)
            .take_while(|word| !word.is(CLAUSE_ENDS))
            .any(|word| word.is(kinds))
    }

    /// Whether the words before `at` make it a wish, a plan, a condition, an instruction or hearsay.
    pub fn is_unreal(&self, at: usize) -> bool {
        let statement: Vec<_> = self.before(at).take_while(|word| !word.is(STATEMENT_ENDS)).collect();
        // These reach past a comma only if they open their clause, or the statement says nothing of its own before.
        let governs = |(index, word): (usize, &&Word)| {
            let mut earlier = statement.iter().skip(index + 1);
            word.is(&[Kind::Condition, Kind::Directive])
                && !earlier.any(|word| {
                    word.is(&[Kind::Changed, Kind::Added, Kind::Fixed]) || word.is_one_of("ran reran re-ran")
                })
        };
        // "As you asked, I updated …"
        let is_own_deed = self
            .before(at)
            .find(|word| !word.is(&[Kind::Filler, Kind::Was]))
            .is_some_and(|word| word.kind == Kind::Me);
        self.follows(at, &[Kind::Modal, Kind::Directive, Kind::Condition])
            || !is_own_deed && statement.iter().enumerate().any(governs)
    }

    /// What this makes of a list below it.
    pub fn lead(&self) -> Lead {
        let is_about_files = self.has(&[Kind::File]) && !self.has(&[Kind::Path, Kind::Other]) || self.words.len() == 1;
        let is_list_of_changes = self.words.len() <= 3 && self.words.iter().any(|word| word.is_one_of("changes 变更"));
        let is_another_author =
            self.words.iter().any(|word| word.is_one_of("commit commits pr")) && !self.has(&[Kind::Me]);
        if self.has(&[Kind::Modal, Kind::Directive, Kind::Condition, Kind::Earlier, Kind::Not]) || is_another_author {
            Lead::Unreal
        } else if is_about_files && self.has(&[Kind::Changed]) || is_list_of_changes {
            Lead::FilesChanged
        } else if is_about_files && self.has(&[Kind::Read]) {
            Lead::FilesRead
        } else {
            Lead::Plain
        }
    }
}

/// Adds a word, or merges it into those before it.
fn push(words: &mut Vec<Word>, word: Word) {
    match (words.as_mut_slice(), word.kind) {
        (_, Kind::NoFailures) => words.extend([Kind::All, Kind::Tests, Kind::Pass].map(|kind| Word::new(kind, ""))),
        ([.., none], Kind::Fail) if none.is_one_of("no 0 zero none 无 没有") => none.kind = Kind::Well,
        ([.., count], Kind::Other) if count.kind == Kind::Number && word.is_one_of("error errors") => {
            let kind = if count.is_one_of("0 zero") {
                Kind::Well
            } else {
                Kind::Fail
            };
            words.push(Word { kind, ..word });
        }
        ([.., part, of], Kind::Number) if part.kind == Kind::Number && of.is_one_of("of /") => {
            let kind = if part.text == word.text { Kind::All } else { Kind::Part };
            (part.kind, *of) = (kind, word);
        }
        ([.., last], Kind::Other) if last.kind == Kind::Other && !last.text.is_ascii() && !word.text.is_ascii() => {
            last.text.push_str(&word.text);
        }
        (_, Kind::Other) if word.text == "out" => {}
        _ => words.push(word),
    }
}

/// The longest known phrase that `atoms` start with, or else their first, and how many it takes.
fn phrase(atoms: &[Word], lexicon: &Lexicon) -> Option<(Word, usize)> {
    let (mut text, mut longest) = (String::new(), (atoms.first()?.clone(), 1));
    for (atom, length) in atoms
        .iter()
        .take_while(|atom| atom.kind == Kind::Other)
        .zip(1..=LONGEST)
    {
        if length > 1 && atom.text.is_ascii() {
            text.push(' ');
        }
        text.push_str(&atom.text);
        if let Some(kind) = lexicon.kind(&text) {
            longest = (Word::new(kind, &text), length);
        }
    }
    Some(longest)
}

/// Words, single Chinese characters, signs, paths and code. A quotation is one opaque atom.
fn atoms(text: &str) -> Vec<Word> {
    let (mut atoms, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let after = rest.strip_prefix(first).unwrap_or_default();
        let is_in_word =
            |c: char| c.is_ascii_alphanumeric() || "._-/'’:#@%~,–".contains(c) || ('\u{c0}'..'\u{250}').contains(&c);
        let quoted = closing_mark(first)
            .or((first == '\'').then_some(first))
            .and_then(|mark| after.split_once(mark));
        rest = if let Some((inside, after)) = quoted.or_else(|| rest.strip_prefix("~~")?.split_once("~~")) {
            atoms.push(code(inside.trim(), first == '`'));
            after
        } else if let Some((target, after)) = link(rest) {
            atoms.push(code(target, false));
            after
        } else if first.is_ascii_alphanumeric()
            || "./~".contains(first) && after.starts_with(|c: char| c.is_alphabetic() || c == '/')
        {
            let run = rest.split(|c| !is_in_word(c)).next().unwrap_or_default();
            let word = run.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '%');
            let word = if word.is_empty() { run } else { word };
            bare(word, &mut atoms);
            rest.strip_prefix(word).unwrap_or_default()
        } else {
            if first == '|' {
                atoms.push(Word::new(Kind::Colon, "|"));
            } else if first.is_alphabetic() || ",()，（）、:：—–-→=;；?？&+/✅✓✔☑🟢❌✗✘🔴".contains(first)
            {
                atoms.push(Word::new(Kind::Other, first.encode_utf8(&mut [0; 4])));
            }
            after
        };
    }
    atoms
}

/// What `[label](target)` points at: the target if it cites a line, or else the label.
fn link(text: &str) -> Option<(&str, &str)> {
    let (label, rest) = text.strip_prefix('[')?.split_once(']')?;
    let (target, after) = rest.strip_prefix('(')?.split_once(')')?;
    Some((
        if paths::citation(target).is_some() {
            target
        } else {
            label.trim_matches('`')
        },
        after,
    ))
}

fn bare(word: &str, atoms: &mut Vec<Word>) {
    let is_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit()) && lexicon::number(text).is_some();
    if paths::is_path(word) || paths::citation(word).is_some() {
        atoms.push(code(word, false));
    } else if is_number(word) {
        atoms.push(Word::new(Kind::Number, word));
    } else if let Some((part, all)) = word
        .split_once('/')
        .filter(|(part, all)| is_number(part) && is_number(all))
    {
        atoms.extend([
            Word::new(Kind::Number, part),
            Word::new(Kind::Other, "/"),
            Word::new(Kind::Number, all),
        ]);
    } else {
        atoms.push(Word::new(Kind::Other, &word.to_lowercase().replace('’', "'")));
    }
}

fn code(text: &str, may_be_command: bool) -> Word {
    if paths::citation(text).is_some() {
        return Word::new(Kind::Citation, text);
    }
    let steps = if may_be_command {
        Script::of(text).steps
    } else {
        Vec::new()
    };
    let run = steps.into_iter().rev().find_map(|step| match step.effect {
        Effect::Runs(run) => Some(run),
        _ => None,
    });
    let kind = match &run {
        Some(run) if run.tests => Kind::Tests,
        Some(_) => Kind::Build,
        None if paths::is_path(text) => Kind::Path,
        None => Kind::Code,
    };
    Word {
        kind,
        text: text.to_owned(),
        run,
    }
}
