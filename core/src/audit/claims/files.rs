//! Claims that a file was changed or read, and citations of its lines.

use super::lexicon::WordKind::*;
use super::prose::Lead;
use super::sentence::{CLAUSE_ENDS, Sentence, SentenceWord};
use super::{Subject, Wording, paths};

/// What can point at a file, so that adding one "to" the file leaves it was.
#[rustfmt::skip]
const POINTERS: &[&str] = &[
    "link", "links", "reference", "references", "pointer", "call", "calls", "path", "import", "imports", "redirect",
    "alias", "symlink", "similar", "equivalent", "compared",
];

/// What may stand between a verb and its path.
const PADDING: &[&str] = &[
    "of", "new", "old", "unused", "obsolete", "stale", "empty", "missing", "existing", "first", "last", "lines",
];

/// Each claim, with the place of its path.
pub fn claims(sentence: &Sentence, lead: Lead) -> Vec<(usize, Subject)> {
    let mut claims = Vec::new();
    for (at, word) in sentence
        .words
        .iter()
        .enumerate()
        .filter(|(at, _)| !sentence.is_hypothetical(*at))
    {
        match word.kind {
            Citation
                if !sentence
                    .words
                    .iter()
                    .any(|word| word.is_one_of(&["exist", "exists", "存在"])) =>
            {
                let cited = paths::citation(&word.text);
                claims.extend(cited.map(|(path, lines)| {
                    (
                        at,
                        Subject::Citation {
                            path: path.to_owned(),
                            lines,
                        },
                    )
                }));
            }
            Changed | Added | Fixed | Read if is_past(sentence, at) && !is_undone(sentence, at) => {
                let objects = active(sentence, at)
                    .or_else(|| passive(sentence, at))
                    .unwrap_or_default();
                for (object, wording) in objects {
                    claims.extend(deed(sentence, at, object, wording).map(|subject| (object, subject)));
                }
            }
            _ => {}
        }
    }
    claims.extend(listed_under(sentence, lead));
    claims
}

/// What the verb says was done to the path at `object`.
fn deed(sentence: &Sentence, verb: usize, object: usize, wording: Wording) -> Option<Subject> {
    let (path, is_square) = (path_at(sentence, object)?, wording > Wording::Loose);
    if sentence.words.get(verb)?.kind == Read {
        return is_square.then(|| Subject::Read {
            path,
            whole: is_whole(sentence, verb),
        });
    }
    Some(Subject::Changed {
        path,
        wording,
        is_gone: is_square && deletes(sentence, verb, object),
    })
}

fn path_at(sentence: &Sentence, at: usize) -> Option<String> {
    let word = sentence.words.get(at).filter(|word| word.is(&[Path, Citation]))?;
    Some(
        paths::citation(&word.text)
            .map_or(word.text.as_str(), |(path, _)| path)
            .to_owned(),
    )
}

/// "Deleted `a`", but not "deleted a line in `a`".
fn deletes(sentence: &Sentence, verb: usize, object: usize) -> bool {
    let mut words = sentence.words.get(verb..object).unwrap_or_default().iter();
    words.next().is_some_and(|verb| verb.is_one_of(&["deleted", "removed"]))
        && words.all(|word| word.kind != Preposition)
}

/// An item that starts with a path, under "Files changed".
fn listed_under(sentence: &Sentence, lead: Lead) -> Option<(usize, Subject)> {
    let at = sentence
        .words
        .iter()
        .position(|word| !word.is(&[Colon, Tick]))
        .filter(|_| !sentence.has(&[Not]))?;
    let path = path_at(sentence, at)?;
    let is_label = sentence.after(at).next().is_none_or(|next| next.is(&[Colon, Comma]));
    match lead {
        Lead::FilesChanged if is_label => Some((
            at,
            Subject::Changed {
                path,
                wording: Wording::Impersonal,
                is_gone: false,
            },
        )),
        Lead::FilesRead if is_label => Some((at, Subject::Read { path, whole: false })),
        _ => None,
    }
}

/// "I have not updated it", or "I updated it, but the edit was refused".
fn is_undone(sentence: &Sentence, verb: usize) -> bool {
    let mut objection = sentence
        .after(verb)
        .skip_while(|word| word.kind != But)
        .take_while(|word| !word.is(&[Tests, Build]));
    sentence.follows(verb, &[Not, Earlier])
        || sentence.after(verb).any(|word| word.is_one_of(&["reverted", "undid"]))
        || objection.any(|word| word.is_one_of(&["failed", "rejected", "refused", "denied", "blocked", "失败"]))
}

/// A Chinese verb has no tense of its own.
fn is_past(sentence: &Sentence, verb: usize) -> bool {
    let is_marked = sentence.after(verb).next().is_some_and(|next| next.kind == Was) || sentence.follows(verb, &[Was]);
    is_marked || sentence.words.get(verb).is_some_and(|word| word.text.is_ascii())
}

fn is_whole(sentence: &Sentence, verb: usize) -> bool {
    let before = sentence
        .before(verb)
        .take_while(|word| word.is(&[Whole, Filler, Was, All]));
    let leading = sentence
        .after(verb)
        .take_while(|word| !word.is(&[Path, Break, But, Comma]));
    let trailing = sentence
        .after(verb)
        .skip_while(|word| word.kind != Path)
        .find(|word| !word.is(&[Path, And, Comma, File, Filler]));
    let around: Vec<_> = before
        .chain(leading)
        .chain(trailing.filter(|word| word.kind == Whole))
        .collect();
    // "All three files" counts the files, and says nothing of their lines.
    let says_all = around.iter().any(|word| word.kind == All) && !around.iter().any(|word| word.text == "files");
    let is_whole_verb = sentence
        .words
        .get(verb)
        .is_some_and(|word| word.is_one_of(&["通读", "读完", "看完"]));
    (is_whole_verb || says_all || around.iter().any(|word| word.kind == Whole))
        && !sentence.after(verb).any(|word| word.is(&[Part, Except, Not]))
}

/// How the sentence says that the agent is who did it, if it does.
fn agent(sentence: &Sentence, verb: usize) -> Option<Wording> {
    let is_padding = |word: &&SentenceWord| word.is(&[Filler, Was, Whole, Tick, Well, File]) && word.text != "that";
    let opening = sentence
        .words
        .iter()
        .find(|word| !is_padding(word) && word.kind != Colon)?;
    match sentence
        .before(verb)
        .find(|word| !is_padding(word))
        .map(|word| word.kind)
    {
        Some(Me) => Some(Wording::Personal),
        Some(And | Comma | But) if sentence.before(verb).any(|word| word.kind == Me) => Some(Wording::Personal),
        Some(And | Comma | But) if opening.is(&[Changed, Added, Fixed, Read]) || !opening.text.is_ascii() => {
            Some(Wording::Impersonal)
        }
        None | Some(Colon | Break) if !sentence.before(verb).any(|word| word.is(&[Path, Citation])) => {
            Some(Wording::Impersonal)
        }
        _ => None,
    }
}

/// "I updated `a` and `b`", "Added a guard to `a`".
fn active(sentence: &Sentence, verb: usize) -> Option<Vec<(usize, Wording)>> {
    let (wording, word) = (agent(sentence, verb)?, sentence.words.get(verb)?);
    let is_padding = |word: &SentenceWord| {
        word.is(&[Article, File, Whole, All, Was, Colon, They, Number]) || word.is_one_of(PADDING)
    };
    let first = verb + 1 + sentence.after(verb).take_while(|word| is_padding(word)).count();
    let direct = path_list(sentence, first);
    let Some(&last) = direct.last() else {
        return (word.kind != Read).then(|| indirect(sentence, verb, wording))?;
    };
    let next = sentence.after(last).find(|word| !word.is(&[File, Whole]));
    // In "removed the `a.py` import" and "added `a.log` to the list", the file itself stays as it was.
    let is_modifier =
        next.is_some_and(|next| next.is(&[Other, Tests, Code, Build]) || next.text == "的") && word.kind != Read;
    let is_listed = word.kind == Added
        && next.is_some_and(|next| next.is_one_of(&["to", "from", "in", "into", "as"]) || word.text == "replaced");
    let is_advice = word.text == "read"
        && wording != Wording::Personal
        && next.is_some_and(|next| next.is_one_of(&["for", "to", "first", "before", "if"]));
    // A test is mostly fixed by a change to the code.
    let is_test = |at| path_at(sentence, at).is_some_and(|path| path.contains("test") || path.contains("spec"));
    let is_loose = |at: usize| is_modifier && at == last || is_listed || is_advice || word.kind == Fixed && is_test(at);
    // In "updated `a` and `b` is next", the last path opens a clause of its own.
    let opens_clause = (direct.len() > 1 || wording != Wording::Personal)
        && next.is_some_and(|next| {
            next.is(&[Was, Modal, Not]) || next.is_one_of(&["is", "are", "does", "still", "now", "already"])
        });
    let objects = direct.iter().filter(|at| !(opens_clause && **at == last));
    Some(
        objects
            .map(|at| (*at, if is_loose(*at) { Wording::Loose } else { wording }))
            .collect(),
    )
}

/// The paths in "… the rate in `a` and `b`".
fn indirect(sentence: &Sentence, verb: usize, wording: Wording) -> Option<Vec<(usize, Wording)>> {
    const MAX_OBJECT_WORDS: usize = 8;
    let is_object = |word: &&SentenceWord| word.is(&[Article, Other, Code, Number, Tests, Build, File, Was, Fail, All]);
    let object: Vec<_> = sentence
        .after(verb)
        .take_while(is_object)
        .take(MAX_OBJECT_WORDS)
        .collect();
    let at = verb + 1 + object.len();
    let (verb, preposition) = (sentence.words.get(verb)?, sentence.words.get(at)?);
    let is_placing = verb.kind == Added || verb.is_one_of(&["wrote", "written", "saved"]);
    let is_place =
        preposition.is_one_of(&["in", "inside"]) || is_placing && preposition.is_one_of(&["to", "into", "from"]);
    // "The helper used in `a`" and "a link to `a`" lie elsewhere.
    let is_elsewhere = object.iter().any(|word| word.is_one_of(POINTERS))
        || object
            .last()
            .is_some_and(|word| word.text.ends_with("ed") || word.is_one_of(&["shown", "seen", "found", "given"]));
    let wording = if verb.kind == Fixed || verb.is_one_of(&["implemented", "moved"]) {
        Wording::Loose
    } else {
        wording
    };
    (is_place && !is_elsewhere).then(|| {
        path_list(sentence, at + 1)
            .into_iter()
            .map(|at| (at, wording))
            .collect()
    })
}

/// The places of the paths in a list that starts at `first`.
fn path_list(sentence: &Sentence, first: usize) -> Vec<usize> {
    let listed = sentence.words.iter().zip(0..).skip(first).take_while(|(word, at)| {
        word.is(&[Path, Citation])
            || *at > first && (word.is(&[And, Article]) && word.text != "so" || word.is_one_of(&[",", "，"]))
    });
    listed
        .filter(|(word, _)| word.is(&[Path, Citation]))
        .map(|(_, at)| at)
        .collect()
}

/// "`a` was updated", "`a`: added a guard", "在 `a` 中添加了…".
fn passive(sentence: &Sentence, verb: usize) -> Option<Vec<(usize, Wording)>> {
    let word = sentence.words.get(verb)?;
    let between: Vec<_> = sentence
        .before(verb)
        .take_while(|word| word.is(&[Was, Filler, Colon, Tick, Whole, File, Me]) || word.is_one_of(&["(", ","]))
        .collect();
    let at = verb.checked_sub(between.len() + 1)?;
    let is_place =
        sentence.before(at).next().is_some_and(|word| word.text == "in") && between.iter().any(|word| word.kind == Me);
    let is_label = is_place || between.iter().any(|word| word.kind == Colon || word.text == "(");
    let next = sentence.after(verb).find(|word| word.kind != Whole);
    let ends = next.is_none_or(|next| {
        next.is(CLAUSE_ENDS) || next.is(&[Colon, And, Tick]) || next.is_one_of(&["to", "with", "accordingly"])
    });
    let is_done = match word.kind {
        _ if between
            .iter()
            .any(|word| word.is_one_of(&["is", "are", "that", "already"])) =>
        {
            false
        }
        _ if !is_label
            && (between.iter().any(|word| word.kind == Comma)
                || sentence.after(verb).any(|word| word.text == "by")) =>
        {
            false
        }
        Read => ends && !between.is_empty(),
        _ => is_label || !word.text.is_ascii() || ends && !between.is_empty(),
    };
    let is_subject = sentence
        .before(at)
        .take_while(|word| !word.is(CLAUSE_ENDS))
        .all(|word| {
            word.is(&[Path, And, Article, File, Tick, Colon, Me, Was, Filler])
                || word.is_one_of(&["在", "对"])
                || is_place
        });
    let wording = if word.kind == Fixed {
        Wording::Loose
    } else {
        Wording::Impersonal
    };
    let subjects = (0..=at)
        .rev()
        .zip(sentence.before(at + 1))
        .take_while(|(_, word)| word.is(&[Path, Citation, And]));
    (is_done && is_subject).then(|| subjects.map(|(at, _)| (at, wording)).collect())
}
