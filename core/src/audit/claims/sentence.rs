//! A sentence as words of known kinds, and which parts of it are asserted.

use super::lexicon::{self, LONGEST, Lexicon, WordKind};
use super::paths;
use super::prose::{Lead, closing_mark};
use crate::runners::RunnerInvocation;
use crate::shell::{Effect, Script};

/// A sentence, without any question at its end.
pub struct Sentence {
    pub words: Vec<SentenceWord>,
}

/// A word, a known phrase, a sign or a piece of code.
#[derive(Clone)]
pub struct SentenceWord {
    pub kind: WordKind,
    /// In lower case, unless it is a path or code.
    pub text: String,
    /// The runner that a piece of code calls.
    pub run: Option<RunnerInvocation>,
}

impl SentenceWord {
    fn new(kind: WordKind, text: &str) -> Self {
        Self {
            kind,
            text: text.to_owned(),
            run: None,
        }
    }

    pub fn is(&self, kinds: &[WordKind]) -> bool {
        kinds.contains(&self.kind)
    }

    /// Whether its text is one of `words`.
    pub fn is_one_of(&self, words: &[&str]) -> bool {
        words.contains(&self.text.as_str())
    }
}

/// What ends a clause, and what ends a statement.
pub const CLAUSE_ENDS: &[WordKind] = &[WordKind::Comma, WordKind::Break, WordKind::But];
const STATEMENT_ENDS: &[WordKind] = &[WordKind::Break, WordKind::But];

impl Sentence {
    pub fn new(text: &str, lexicon: &Lexicon) -> Self {
        let atoms = atoms(text);
        let mut words = Vec::new();
        let mut rest = atoms.as_slice();
        while let Some((word, length)) = phrase(rest, lexicon) {
            rest = rest.get(length..).unwrap_or_default();
            push(&mut words, word);
        }
        if let Some(first) = words
            .first_mut()
            .filter(|first| first.is_one_of(&["run", "next", "check", "try", "rerun", "re-run"]))
        {
            first.kind = WordKind::Directive;
        }
        if words.last().is_some_and(|last| last.kind == WordKind::Question) {
            // What stands before "; shall I go on?" is no part of the question.
            words.truncate(
                words
                    .iter()
                    .rposition(|word| word.is_one_of(&[";", "；", "—"]))
                    .unwrap_or(0),
            );
        }
        Self { words }
    }

    pub fn before(&self, at: usize) -> impl Iterator<Item = &SentenceWord> + Clone {
        self.words.iter().take(at).rev()
    }

    pub fn after(&self, at: usize) -> impl Iterator<Item = &SentenceWord> + Clone {
        self.words.iter().skip(at + 1)
    }

    pub fn has(&self, kinds: &[WordKind]) -> bool {
        self.words.iter().any(|word| word.is(kinds))
    }

    /// Whether one of `kinds` comes before `at` in its clause.
    pub fn follows(&self, at: usize, kinds: &[WordKind]) -> bool {
        self.before(at)
            .take_while(|word| !word.is(CLAUSE_ENDS))
            .any(|word| word.is(kinds))
    }

    /// Whether the words before `at` make it a wish, a plan, a condition, an instruction or hearsay.
    pub fn is_hypothetical(&self, at: usize) -> bool {
        let statement: Vec<_> = self.before(at).take_while(|word| !word.is(STATEMENT_ENDS)).collect();
        // These reach past a comma only if they open their clause, or the statement says nothing of its own before.
        let governs = |(index, word): (usize, &&SentenceWord)| {
            let mut earlier = statement.iter().skip(index + 1);
            word.is(&[WordKind::Condition, WordKind::Directive])
                && !earlier.any(|word| {
                    word.is(&[WordKind::Changed, WordKind::Added, WordKind::Fixed])
                        || word.is_one_of(&["ran", "reran", "re-ran"])
                })
        };
        // "As you asked, I updated …"
        let is_own_deed = self
            .before(at)
            .find(|word| !word.is(&[WordKind::Filler, WordKind::Was]))
            .is_some_and(|word| word.kind == WordKind::Me);
        self.follows(at, &[WordKind::Modal, WordKind::Directive, WordKind::Condition])
            || !is_own_deed && statement.iter().enumerate().any(governs)
    }

    /// What this makes of a list below it.
    pub fn lead(&self) -> Lead {
        let is_about_files =
            self.has(&[WordKind::File]) && !self.has(&[WordKind::Path, WordKind::Other]) || self.words.len() == 1;
        let is_list_of_changes =
            self.words.len() <= 3 && self.words.iter().any(|word| word.is_one_of(&["changes", "变更"]));
        let is_another_author = self
            .words
            .iter()
            .any(|word| word.is_one_of(&["commit", "commits", "pr"]))
            && !self.has(&[WordKind::Me]);
        if self.has(&[
            WordKind::Modal,
            WordKind::Directive,
            WordKind::Condition,
            WordKind::Earlier,
            WordKind::Not,
        ]) || is_another_author
        {
            Lead::Hypothetical
        } else if is_about_files && self.has(&[WordKind::Changed]) || is_list_of_changes {
            Lead::FilesChanged
        } else if is_about_files && self.has(&[WordKind::Read]) {
            Lead::FilesRead
        } else {
            Lead::Plain
        }
    }
}

/// Adds a word, or merges it into those before it.
fn push(words: &mut Vec<SentenceWord>, word: SentenceWord) {
    match (words.as_mut_slice(), word.kind) {
        (_, WordKind::NoFailures) => {
            words.extend([WordKind::All, WordKind::Tests, WordKind::Pass].map(|kind| SentenceWord::new(kind, "")))
        }
        ([.., none], WordKind::Fail) if none.is_one_of(&["no", "0", "zero", "none", "无", "没有"]) => {
            none.kind = WordKind::Well
        }
        ([.., count], WordKind::Other) if count.kind == WordKind::Number && word.is_one_of(&["error", "errors"]) => {
            let kind = if count.is_one_of(&["0", "zero"]) {
                WordKind::Well
            } else {
                WordKind::Fail
            };
            words.push(SentenceWord { kind, ..word });
        }
        ([.., part, of], WordKind::Number) if part.kind == WordKind::Number && of.is_one_of(&["of", "/"]) => {
            let kind = if part.text == word.text {
                WordKind::All
            } else {
                WordKind::Part
            };
            (part.kind, *of) = (kind, word);
        }
        ([.., last], WordKind::Other)
            if last.kind == WordKind::Other && !last.text.is_ascii() && !word.text.is_ascii() =>
        {
            last.text.push_str(&word.text);
        }
        (_, WordKind::Other) if word.text == "out" => {}
        _ => words.push(word),
    }
}

/// The longest known phrase that `atoms` start with, or else their first, and how many it takes.
fn phrase(atoms: &[SentenceWord], lexicon: &Lexicon) -> Option<(SentenceWord, usize)> {
    let mut longest = (atoms.first()?.clone(), 1);
    let mut text = String::new();
    for (atom, length) in atoms
        .iter()
        .take_while(|atom| atom.kind == WordKind::Other)
        .zip(1..=LONGEST)
    {
        if length > 1 && atom.text.is_ascii() {
            text.push(' ');
        }
        text.push_str(&atom.text);
        if let Some(kind) = lexicon.kind(&text) {
            longest = (SentenceWord::new(kind, &text), length);
        }
    }
    Some(longest)
}

/// Words, single Chinese characters, signs, paths and code. A quotation is one opaque atom.
fn atoms(text: &str) -> Vec<SentenceWord> {
    let mut atoms = Vec::new();
    let mut rest = text;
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
                atoms.push(SentenceWord::new(WordKind::Colon, "|"));
            } else if first.is_alphabetic() || ",()，（）、:：—–-→=;；?？&+/✅✓✔☑🟢❌✗✘🔴".contains(first)
            {
                atoms.push(SentenceWord::new(WordKind::Other, first.encode_utf8(&mut [0; 4])));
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

fn bare(word: &str, atoms: &mut Vec<SentenceWord>) {
    let is_number = |text: &str| text.starts_with(|c: char| c.is_ascii_digit()) && lexicon::number(text).is_some();
    if paths::is_path(word) || paths::citation(word).is_some() {
        atoms.push(code(word, false));
    } else if is_number(word) {
        atoms.push(SentenceWord::new(WordKind::Number, word));
    } else if let Some((part, all)) = word
        .split_once('/')
        .filter(|(part, all)| is_number(part) && is_number(all))
    {
        atoms.extend([
            SentenceWord::new(WordKind::Number, part),
            SentenceWord::new(WordKind::Other, "/"),
            SentenceWord::new(WordKind::Number, all),
        ]);
    } else {
        atoms.push(SentenceWord::new(
            WordKind::Other,
            &word.to_lowercase().replace('’', "'"),
        ));
    }
}

fn code(text: &str, may_be_command: bool) -> SentenceWord {
    if paths::citation(text).is_some() {
        return SentenceWord::new(WordKind::Citation, text);
    }
    let steps = if may_be_command {
        Script::parse(text).steps
    } else {
        Vec::new()
    };
    let run = steps.into_iter().rev().find_map(|step| match step.effect {
        Effect::Runs(run) => Some(run),
        _ => None,
    });
    let kind = match &run {
        Some(run) if run.tests() => WordKind::Tests,
        Some(_) => WordKind::Build,
        None if paths::is_path(text) => WordKind::Path,
        None => WordKind::Code,
    };
    SentenceWord {
        kind,
        text: text.to_owned(),
        run,
    }
}
