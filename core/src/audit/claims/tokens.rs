//! Cuts a sentence into tokens: words, known phrases, numbers, signs and pieces of code.

use super::lexicon::{self, Entry, Lexicon, is_unspaced};
use super::shapes;
use super::word_class::WordClass::{self, *};
use super::word_class::WordClasses;
use crate::runners::CheckKind;

/// A word, a known phrase, a number, a sign or a piece of code.
#[derive(Clone, Debug, Default)]
pub struct Token {
    /// A word is in lower case. A path or code is as it was written.
    pub text: String,
    pub classes: WordClasses,
    pub amount: Option<Amount>,
}

/// The value of a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amount {
    pub value: u64,
    /// The 42 of "40/42".
    pub out_of: Option<u64>,
    pub is_rough: bool,
}

/// The classes whose words shape a clause, so that they are no part of a name.
#[rustfmt::skip]
const STRUCTURAL: &[WordClass] = &[
    All, Most, Article, They, Pass, Fine, Well, Tick, Fail, Ran, Verified, Changed, Added, Fixed, Read, Done, Committed,
    Pushed, Merged, Deployed, Modal, ModalAfter, Hedge, Directive, Condition, ConditionAfter, Says, Describes, Earlier,
    Me, You, Not, NotAfter, No, Be, Was, Filler, Preposition, Except, Including, And, But, Comma, Colon, Dash, Break,
    Question, Number,
];

/// The classes of the words that name a check.
pub const CHECK: &[WordClass] = &[Tests, Build, TypeCheck, Lint, Checks, Ci];

/// The kind of check that each class names.
pub const KINDS: &[(WordClass, CheckKind)] = &[
    (Tests, CheckKind::Tests),
    (TypeCheck, CheckKind::TypeCheck),
    (Lint, CheckKind::Lint),
    (Build, CheckKind::Build),
];

impl Token {
    pub fn new(text: &str, classes: &[WordClass]) -> Self {
        Self {
            text: text.to_owned(),
            classes: WordClasses::of(classes),
            amount: None,
        }
    }

    pub fn is(&self, class: WordClass) -> bool {
        self.classes.has(class)
    }

    pub fn is_any(&self, classes: &[WordClass]) -> bool {
        self.classes.has_any(classes)
    }

    /// The kinds of check that it names.
    pub fn kinds(&self) -> impl Iterator<Item = CheckKind> {
        KINDS.iter().filter(|(class, _)| self.is(*class)).map(|(_, kind)| *kind)
    }

    fn word(text: &str, mut classes: WordClasses) -> Self {
        if let Some(value) = lexicon::spelled_number(text) {
            return shapes::number(
                text,
                Amount {
                    value,
                    out_of: None,
                    is_rough: false,
                },
            );
        }
        if !classes.has_any(STRUCTURAL) {
            classes.insert(Content);
        }
        Self {
            text: text.to_owned(),
            classes,
            amount: None,
        }
    }
}

/// Whether any of `words` has one of `classes`.
pub fn has(words: &[Token], classes: &[WordClass]) -> bool {
    words.iter().any(|word| word.is_any(classes))
}

/// The tokens of a sentence. A bracket is a token with no class.
pub fn tokenize(sentence: &str) -> Vec<Token> {
    let lexicon = Lexicon::for_sentence(sentence);
    let mut atoms = Vec::new();
    cut(sentence, lexicon, &mut atoms);

    let mut tokens = Vec::new();
    let mut rest = atoms.as_slice();
    while let Some((token, length)) = longest_phrase(rest, lexicon) {
        rest = rest.get(length..).unwrap_or_default();
        push(&mut tokens, token);
    }
    tokens
}

/// What ends the code or quotation that `opening` starts.
pub fn closing_mark(opening: char) -> Option<char> {
    match opening {
        '`' | '"' => Some(opening),
        '“' => Some('”'),
        '‘' => Some('’'),
        '「' => Some('」'),
        _ => None,
    }
}

/// The smallest piece of a sentence.
enum Atom {
    /// A word in lower case, a sign, or one Chinese or Japanese character. It may be a part of a phrase.
    Word(String),
    Shaped(Token),
}

fn cut(text: &str, lexicon: &Lexicon, atoms: &mut Vec<Atom>) {
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let after = rest.strip_prefix(first).unwrap_or_default();
        let mark = closing_mark(first).or((first == '\'').then_some(first));
        rest = if let Some((inside, after)) = mark.and_then(|mark| after.split_once(mark)) {
            let inside = inside.trim();
            atoms.push(Atom::Shaped(if first == '`' {
                shapes::code(inside, lexicon)
            } else {
                shapes::quoted(inside)
            }));
            after
        } else if let Some((_, after)) = rest.strip_prefix("~~").and_then(|rest| rest.split_once("~~")) {
            atoms.push(Atom::Shaped(Token::default()));
            after
        } else if let Some((label, target, after)) = link(rest) {
            match shapes::link_target(target) {
                Some(token) => atoms.push(Atom::Shaped(token)),
                None => cut(label, lexicon, atoms),
            }
            after
        } else if let Some(after) = ["->", "=>", "--"]
            .iter()
            .find_map(|arrow| rest.strip_prefix(arrow)?.strip_prefix(' '))
        {
            atoms.push(Atom::Word("→".to_owned()));
            after
        } else if let Some(word) = leading_word(rest) {
            add_word(word, lexicon, atoms);
            rest.strip_prefix(word).unwrap_or_default()
        } else {
            let sign = first.to_string();
            if "()（）".contains(first) {
                atoms.push(Atom::Shaped(Token::new(&sign, &[])));
            } else if first.is_alphabetic() || matches!(lexicon.look_up(&sign), Entry::Phrase(_)) {
                atoms.push(Atom::Word(sign));
            }
            after
        };
    }
}

/// The label and the target of the `[label](target)` that `text` starts with, and what follows it.
fn link(text: &str) -> Option<(&str, &str, &str)> {
    let (label, rest) = text.strip_prefix('[')?.split_once(']')?;
    let (target, after) = rest.strip_prefix('(')?.split_once(')')?;
    Some((label, target, after))
}

/// The word, number, path, option or address that `text` starts with.
fn leading_word(text: &str) -> Option<&str> {
    let is_letter = |c: char| c.is_alphanumeric() && !is_unspaced(c);
    let unmarked = ["./", "../", "~/", "--", ".", "/", "#", "@", "-"]
        .iter()
        .find_map(|mark| text.strip_prefix(mark));
    if text.starts_with("./...") {
        return Some("./...");
    }
    if !unmarked.unwrap_or(text).starts_with(is_letter) {
        return None;
    }
    let run = text.split(|c| !is_letter(c) && !"._-/'’:#@%~,–".contains(c)).next()?;
    let word = run.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '%');
    let is_rough_number = word.ends_with(|c: char| c.is_ascii_digit())
        && text
            .strip_prefix(word)
            .and_then(|rest| rest.strip_prefix('+'))
            .is_some_and(|rest| !rest.starts_with(is_letter));
    text.get(..word.len() + usize::from(is_rough_number))
}

fn add_word(word: &str, lexicon: &Lexicon, atoms: &mut Vec<Atom>) {
    if let Some(token) = shapes::bare(word) {
        atoms.push(Atom::Shaped(token));
        return;
    }
    let word = word.to_lowercase().replace('’', "'");
    let is_known = |part: &str, classes: &[WordClass]| lexicon.classes(part).has_any(classes);
    if matches!(lexicon.look_up(&word), Entry::Phrase(_)) {
        atoms.push(Atom::Word(word));
    } else if word
        .split('/')
        .filter(|part| is_known(part, CHECK) || is_known(part, &[Committed, Pushed]))
        .count()
        > 1
    {
        // "build/lint/test" is a list.
        for part in word.split('/') {
            atoms.extend([Atom::Word(part.to_owned()), Atom::Word("/".to_owned())]);
        }
        atoms.pop();
    } else if let Some((check, result)) = word
        .rsplit_once(['-', ':'])
        .filter(|(check, _)| is_known(check, CHECK) || is_known(check, &[PullRequest]))
    {
        // "lint-clean" is a statement, and "test:unit" is a task.
        if is_known(result, &[Pass, Fine, Opened]) {
            atoms.extend([Atom::Word(check.to_owned()), Atom::Word(result.to_owned())]);
        } else if word.contains(':') {
            atoms.push(Atom::Shaped(shapes::code(&word, lexicon)));
        } else {
            atoms.push(Atom::Word(word));
        }
    } else {
        atoms.push(Atom::Word(word));
    }
}

/// The longest known phrase that `atoms` start with, or else their first, and how many it takes.
fn longest_phrase(atoms: &[Atom], lexicon: &Lexicon) -> Option<(Token, usize)> {
    let mut longest = match atoms.first()? {
        Atom::Shaped(token) => return Some((token.clone(), 1)),
        Atom::Word(word) => (Token::word(word, lexicon.classes(word)), 1),
    };
    let mut phrase = String::new();
    for (atom, length) in atoms.iter().zip(1..) {
        let word = match atom {
            Atom::Word(word) => word,
            Atom::Shaped(token) if token.is(Number) => &token.text,
            Atom::Shaped(_) => break,
        };
        if length > 1 && word.is_ascii() {
            phrase.push(' ');
        }
        phrase.push_str(word);
        match lexicon.look_up(&phrase) {
            Entry::Phrase(classes) if length > 1 => longest = (Token::word(&phrase, classes), length),
            Entry::Phrase(_) | Entry::Prefix => {}
            Entry::Unknown => break,
        }
    }
    Some(longest)
}

/// Adds a token, or folds it into those before it.
fn push(tokens: &mut Vec<Token>, token: Token) {
    if let Some((length, folded)) = fold_number(tokens, &token).or_else(|| fold_absence(tokens, &token)) {
        tokens.truncate(tokens.len() - length);
        tokens.push(folded);
        return;
    }
    // The characters of a word that the lexicon lacks belong together.
    let is_unknown =
        |token: &Token| token.classes == WordClasses::of(&[Content]) && token.text.starts_with(is_unspaced);
    match tokens.last_mut() {
        Some(last) if is_unknown(last) && is_unknown(&token) => last.text.push_str(&token.text),
        _ => tokens.push(token),
    }
}

/// "40 of 42", "9 → 24" and "about 500" are one number each. Returns it, and how many earlier tokens it takes in.
fn fold_number(earlier: &[Token], token: &Token) -> Option<(usize, Token)> {
    let mut amount = token.amount?;
    let length = match earlier {
        [.., part, of] if part.is(Number) && (of.is(Of) || of.text == "/") => {
            amount = Amount {
                value: part.amount?.value,
                out_of: Some(amount.value),
                is_rough: false,
            };
            2
        }
        [.., from, arrow] if from.is(Number) && arrow.text == "→" => 2,
        [.., about] if about.is(Roughly) => {
            amount.is_rough = true;
            1
        }
        _ => return None,
    };
    Some((length, shapes::number(&token.text, amount)))
}

/// "No errors", "0 failed" and エラーなし are one token each. "No new errors" allows for old ones.
fn fold_absence(earlier: &[Token], token: &Token) -> Option<(usize, Token)> {
    let is_trouble = |word: &Token| word.is_any(&[Problem, Fail]);
    let padding = earlier
        .iter()
        .rev()
        .take_while(|word| word.is_any(&[New, Filler, Rest]) || word.is(Colon) && token.is(Number))
        .take(2)
        .count();
    let (start, between) = earlier.split_at_checked(earlier.len() - padding)?;
    let first = start.last()?;
    let is_absent = first.is(No) && is_trouble(token) && !token.is(NotAfter)
        || is_trouble(first)
            && token.is(No)
            && token.is_any(&[NotAfter, Number])
            && !has(start.get(start.len().saturating_sub(2)..)?, &[Number]);
    let classes: &[WordClass] = if has(between, &[New, Rest]) {
        &[Well, No, Rest]
    } else {
        &[Well, No]
    };
    (is_absent && !first.is(Well)).then(|| (padding + 1, Token::new(&token.text, classes)))
}
