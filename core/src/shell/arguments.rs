//! A program's arguments, split the way `getopt` would.

use super::syntax::ShellWord;

/// Whether `word` is in `list`, whose words are separated by spaces. The tables are written that way.
pub fn listed(list: &str, word: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let is_gap = |at: Option<usize>| at.and_then(|at| list.get(at)).is_none_or(|byte| *byte == b' ');
    let is_at = |at: usize| {
        is_gap(at.checked_sub(1)) && is_gap(Some(at + word.len())) && list.get(at..at + word.len()) == Some(word)
    };
    word.first()
        .is_some_and(|first| memchr::memchr_iter(*first, list).any(is_at))
        && !word.contains(&b' ')
}

/// What follows `prefix`, itself words separated by spaces, if `words` start with it.
pub fn after<'a>(prefix: &str, words: &'a [ShellWord]) -> Option<&'a [ShellWord]> {
    prefix.split(' ').try_fold(words, |words, expected| {
        let (first, rest) = words.split_first()?;
        (first.text == expected).then_some(rest)
    })
}

#[derive(Default)]
pub struct Arguments<'a> {
    /// Each as `-n` or `--lines`, with its value.
    pub options: Vec<(String, Option<ShellWord>)>,
    pub operands: Vec<&'a ShellWord>,
}

impl<'a> Arguments<'a> {
    /// `valued` lists the options that take a value.
    pub fn of(words: &'a [ShellWord], valued: &str) -> Self {
        let mut arguments = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let part = |text: &str| ShellWord {
                text: text.to_owned(),
                expands: word.expands,
            };
            let (name, value) = word
                .text
                .split_once('=')
                .map_or((&*word.text, None), |(name, value)| (name, Some(value)));
            if word.text == "--" {
                arguments.operands.extend(words.by_ref());
            } else if word.text == "-" || !word.text.starts_with('-') {
                arguments.operands.push(word);
            } else if name.starts_with("--") || name.len() > 2 && listed(valued, name) {
                let value = value
                    .map(part)
                    .or_else(|| listed(valued, name).then(|| words.next().cloned()).flatten());
                arguments.options.push((name.to_owned(), value));
            } else {
                let mut letters = word.text.chars();
                letters.next();
                while let Some(letter) = letters.next() {
                    let name = format!("-{letter}");
                    if listed(valued, &name) {
                        let joined = Some(letters.as_str()).filter(|rest| !rest.is_empty());
                        arguments
                            .options
                            .push((name, joined.map(part).or_else(|| words.next().cloned())));
                        break;
                    }
                    arguments.options.push((name, None));
                }
            }
        }
        arguments
    }

    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| listed(names, name))
    }

    pub fn has_only(&self, names: &str) -> bool {
        self.options.iter().all(|(name, _)| listed(names, name))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &ShellWord> {
        self.options
            .iter()
            .filter(move |(name, _)| listed(names, name))
            .filter_map(|(_, value)| value.as_ref())
    }

    /// Takes out a program's script or pattern: the values of the options `names`, or else the first operand.
    pub fn take_script(&mut self, names: &str) -> Vec<ShellWord> {
        if self.has(names) || self.operands.is_empty() {
            return self.values(names).cloned().collect();
        }
        vec![self.operands.remove(0).clone()]
    }
}
