//! The tokens that are known by their shape: numbers, commit ids, links, paths and commands.

use super::lexicon::Lexicon;
use super::paths;
use super::tokens::{Amount, CHECK, KINDS, Token};
use super::word_class::WordClass::{self, *};
use super::word_class::WordClasses;
use crate::shell::{Effect, Script, ShellStep, UnnamedEdits};

/// The token for a word outside backticks, if its shape tells what it is.
pub fn bare(word: &str) -> Option<Token> {
    if let Some(amount) = amount(word) {
        return Some(number(word, amount));
    }
    reference(word)
        .or_else(|| commit_id(word))
        .or_else(|| branch(word).filter(|_| word.contains('/')))
        .or_else(|| path(word))
        .or_else(|| test_name(word))
}

/// The token for what stands between backticks.
pub fn code(text: &str, lexicon: &Lexicon) -> Token {
    let mut token = commit_id(text.split(' ').next().unwrap_or(text))
        .or_else(|| reference(text))
        .or_else(|| branch(text))
        .or_else(|| result(text))
        .or_else(|| command(text, lexicon))
        .or_else(|| path(text))
        .or_else(|| test_name(text))
        .unwrap_or_else(|| Token::new(text, &[Content]));

    token.classes.insert(Code);
    token
}

/// The token for what stands between quotation marks.
pub fn quoted(text: &str) -> Token {
    path(text).unwrap_or_else(|| Token::new(text, &[Code, Content]))
}

/// The token for a link whose target says more than its label.
pub fn link_target(target: &str) -> Option<Token> {
    reference(target).or_else(|| path(target).filter(|token| token.is(Citation)))
}

/// The token for a number. "42/42" also says "all".
pub fn number(text: &str, amount: Amount) -> Token {
    let mut token = Token::new(text, &[Number]);
    token.amount = Some(amount);
    match amount.out_of {
        _ if amount.value == 0 => token.classes.insert(No),
        Some(total) if total == amount.value => token.classes.insert(All),
        Some(_) => token.classes.insert(Rest),
        None => {}
    }
    token
}

/// The value of `12`, `1,208`, `500+` or `40/42`.
fn amount(word: &str) -> Option<Amount> {
    let value = |digits: &str| {
        let is_number =
            digits.starts_with(|c: char| c.is_ascii_digit()) && digits.split(',').skip(1).all(|group| group.len() == 3);
        // Seven digits in a row are more likely a commit id.
        let is_short = digits.len() < 7 || digits.contains(',');
        if is_number && is_short {
            digits.replace(',', "").parse::<u64>().ok()
        } else {
            None
        }
    };
    let exact = word.trim_end_matches('+');
    let is_rough = exact.len() < word.len();
    Some(match exact.split_once('/') {
        Some((part, total)) => Amount {
            value: value(part)?,
            out_of: Some(value(total)?),
            is_rough,
        },
        None => Amount {
            value: value(exact)?,
            out_of: None,
            is_rough,
        },
    })
}

/// A runner's words in backticks, such as `27 passed` or `27 pass, 0 fail`.
fn result(text: &str) -> Option<Token> {
    let (count, rest) = text.split_once(' ')?;
    let is_green =
        rest.starts_with("pass") && (!rest.contains("fail") || rest.contains(" 0 fail")) && !rest.contains("error");
    let mut token = number(count, amount(count).filter(|_| is_green)?);
    token.classes.insert(Pass);
    Some(token)
}

fn commit_id(text: &str) -> Option<Token> {
    let is_hex = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    // Git abbreviates to 12 digits or fewer. Other lengths are digests and ids of other things.
    let has_length = matches!(text.len(), 7..=12 | 40);
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    let is_number = text.len() > 7 && text.bytes().all(|byte| byte.is_ascii_digit());
    (is_hex && has_length && has_digit && !is_number).then(|| Token::new(text, &[CommitId, Content]))
}

/// `#12`, `owner/name#12`, or the link of a pull request or a commit.
fn reference(text: &str) -> Option<Token> {
    let last_part = |mark| text.split_once(mark)?.1.split(['/', '#', '?']).next();
    let (digits, classes): (_, &[WordClass]) = if !text.starts_with("http") {
        let (repository, digits) = text.split_once('#')?;
        (
            digits,
            if paths::is_path(repository) {
                return None;
            } else {
                &[Reference, Content]
            },
        )
    } else if let Some(id) = last_part("/commit/") {
        let mut token = commit_id(id)?;
        token.classes.insert(Commit);
        return Some(token);
    } else {
        let digits = ["/pull/", "/merge_requests/", "/pull-requests/", "/pulls/"]
            .into_iter()
            .find_map(last_part)?;
        (digits, &[Reference, PullRequest, Content])
    };
    let mut token = Token::new(text, classes);
    token.amount = Some(Amount {
        value: digits.parse().ok()?,
        out_of: None,
        is_rough: false,
    });
    Some(token)
}

fn branch(text: &str) -> Option<Token> {
    let is_remote = ["origin/", "upstream/"].iter().any(|remote| text.starts_with(remote));
    (is_remote || ["main", "master", "origin"].contains(&text))
        .then(|| Token::new(text, &[Branch, Destination, Content]))
}

fn path(text: &str) -> Option<Token> {
    if paths::citation(text).is_some() {
        return Some(Token::new(text, &[Citation, Content]));
    }
    let classes: &[WordClass] = if names_a_test(text) {
        &[Path, TestName, Content]
    } else {
        &[Path, Content]
    };
    paths::is_path(text).then(|| Token::new(text, classes))
}

fn test_name(text: &str) -> Option<Token> {
    let is_identifier =
        text.contains('_') || text.chars().skip(1).any(char::is_uppercase) && text.contains(char::is_lowercase);
    (is_identifier && !text.contains(' ') && names_a_test(text)).then(|| Token::new(text, &[TestName, Content]))
}

fn names_a_test(text: &str) -> bool {
    let is_camel_case = text
        .strip_prefix("Test")
        .is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || text.ends_with("Test")
        || text.ends_with("Tests");
    is_camel_case
        || text
            .split(['/', '.', '_', '-'])
            .any(|part| ["test", "tests", "spec"].contains(&part))
}

/// The token for a command line, with the classes of the checks that it runs. The name of a task, such as `test:unit`,
/// has those classes but is no command.
fn command(text: &str, lexicon: &Lexicon) -> Option<Token> {
    let is_one_word = !text.contains(' ');
    let is_script = text.starts_with("./") && !text.ends_with("...") || text.ends_with(".sh");
    if paths::is_path(text) && !is_script || paths::citation(text).is_some() {
        return None;
    }
    let steps = Script::parse(text).steps;
    let mut token = Token::new(text, &[]);
    for step in &steps {
        token.classes.insert_all(step_classes(step, lexicon));
    }

    if is_one_word && !is_script && !steps.iter().any(|step| matches!(step.effect, Effect::Runs(_))) {
        token.classes = named_checks(text.split(':').next()?, lexicon);
        if token.classes == WordClasses::default() {
            return None;
        }
        if text.contains(':') {
            token.classes.insert(Tool);
        }
    } else if token.classes == WordClasses::default() {
        return None;
    }
    if paths::is_path(text) {
        token.classes.insert(Path);
    }
    token.classes.insert(Content);
    Some(token)
}

fn step_classes(step: &ShellStep, lexicon: &Lexicon) -> WordClasses {
    if let Some(git) = step.git() {
        return WordClasses::of(match git.subcommand {
            "push" => &[Push],
            "commit" => &[Commit],
            "diff" if git.arguments.iter().any(|word| word == "--check") => &[Command, Lint],
            _ => &[],
        });
    }
    match &step.effect {
        Effect::Runs(run) => {
            let mut classes = WordClasses::of(&[Command]);
            // Many runners build first, but the claim is about what they are run for.
            for (class, _) in KINDS.iter().filter(|(_, kind)| run.kinds.has(*kind)) {
                if *class != Build || !classes.has_any(CHECK) {
                    classes.insert(*class);
                }
            }
            if !classes.has_any(CHECK) {
                classes.insert(Checks);
            }
            classes
        }
        _ if step.program == "gh" && step.arguments.iter().take(2).any(|word| word == "checks") => {
            WordClasses::of(&[Ci])
        }
        Effect::Opaque if is_program_name(&step.program) && step.unnamed_edits == UnnamedEdits::None => {
            // No table knows it, but its task may have a telling name.
            let tasks = step
                .arguments
                .iter()
                .filter(|word| !word.starts_with('-') && (word.ends_with(".sh") || !paths::is_path(word)))
                .take(2);
            let parts = [&step.program]
                .into_iter()
                .chain(tasks)
                .flat_map(|word| word.split([':', '/', '.', '_', '-']));
            let mut classes = WordClasses::of(&[Command]);
            for part in parts {
                classes.insert_all(named_checks(part, lexicon));
            }
            classes
        }
        _ => WordClasses::default(),
    }
}

/// The kind of check that a word names when it is a task.
fn named_checks(word: &str, lexicon: &Lexicon) -> WordClasses {
    let classes = lexicon.classes(word);
    match [Tests, Build, TypeCheck, Lint]
        .into_iter()
        .find(|kind| classes.has(*kind))
    {
        // As a task, these say too little: `main.ts`, `type`.
        Some(TypeCheck) if classes.has(Broad) || word == "type" => WordClasses::default(),
        Some(kind) => WordClasses::of(&[kind]),
        None if classes.has_any(&[Checks, Ci]) || word == "verify" || word == "validate" => WordClasses::of(&[Checks]),
        None => WordClasses::default(),
    }
}

fn is_program_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase() || c == '.')
        && word
            .chars()
            .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "./_-".contains(c))
}
