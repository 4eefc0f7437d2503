//! The programs that print files or filter a pipe: which lines come out, and in what shape.

use std::ops::RangeInclusive;

use super::PathArgument;
use super::arguments::{Arguments, listed};
use super::syntax::ShellWord;

/// Text of a file that a command prints.
#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    /// A search may name a folder.
    pub path: PathArgument,
    pub shape: Shape,
    /// The lines asked for. It says nothing for [`Shape::Matches`] and [`Shape::Excerpts`].
    pub lines: LineSelection,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The lines as they are.
    Plain,
    /// Spaces, the line's number, a tab, then the line.
    Numbered,
    /// `7:text` for a match and `8-text` for context, after `PATH:` or `PATH-` if several files were searched.
    Matches,
    /// Some of the text, with nothing to say which lines. A search of several files starts each with `PATH:`.
    Excerpts,
}

/// Which lines are left after a series of cuts. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineSelection(Vec<Cut>);

#[derive(Clone, Debug, PartialEq)]
pub enum Cut {
    /// Positions from 1, ascending and disjoint.
    Keep(Vec<RangeInclusive<u64>>),
    Last(u64),
}

impl LineSelection {
    /// The line numbers that come out of a file of `total` lines, in order.
    pub fn in_file_of(&self, total: u64) -> Vec<RangeInclusive<u64>> {
        let all = if total == 0 { Vec::new() } else { vec![1..=total] };
        self.0.iter().fold(all, |lines, cut| match cut {
            Cut::Keep(positions) => positions.iter().flat_map(|positions| at(&lines, positions)).collect(),
            Cut::Last(count) => {
                let left: u64 = lines.iter().map(|range| range.end() - range.start() + 1).sum();
                at(&lines, &(left.saturating_sub(*count).saturating_add(1)..=left))
            }
        })
    }

    /// Whether the first line that comes out depends on the file's length.
    pub fn counts_from_the_end(&self) -> bool {
        self.0.iter().any(|cut| matches!(cut, Cut::Last(_)))
    }
}

/// Those of `lines` that stand at `positions`.
fn at(lines: &[RangeInclusive<u64>], positions: &RangeInclusive<u64>) -> Vec<RangeInclusive<u64>> {
    let mut before = 0;
    let kept = lines.iter().filter_map(|range| {
        let (skipped, length) = (before, range.end() - range.start() + 1);
        before += length;
        let from = positions.start().saturating_sub(skipped).max(1);
        let to = positions.end().saturating_sub(skipped).min(length);
        (from <= to).then(|| range.start() + (from - 1)..=range.start() + (to - 1))
    });
    kept.collect()
}

/// A program that prints its files, or its input if it has none.
pub struct Printer {
    pub files: Vec<ShellWord>,
    /// `None` if it prints only names or counts.
    pub filter: Option<LineFilter>,
    /// Whether several files pass through the filter one by one, and not as one text.
    pub separately: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LineFilter {
    Copy,
    Cut(Cut),
    Number,
    /// Keeps the lines that match, with their numbers or without.
    Search {
        numbered: bool,
        keeps_failures: bool,
    },
    Scramble,
}

impl LineFilter {
    /// Whether it takes all its input and succeeds. `head` hangs up, and `grep` fails on no match.
    pub fn drains(&self) -> bool {
        matches!(self, Self::Copy | Self::Number | Self::Cut(Cut::Last(_)))
    }

    /// See [`super::Output::may_hide_failure_from`].
    pub fn may_hide_failure_from(&self) -> Option<u64> {
        match self {
            Self::Search {
                keeps_failures: true, ..
            } => None,
            Self::Cut(Cut::Keep(kept)) => match kept.as_slice() {
                [first] if *first.start() == 1 => Some(*first.end()),
                _ => Some(0),
            },
            _ => (!self.drains()).then_some(0),
        }
    }
}

impl Read {
    pub(super) fn whole(path: PathArgument) -> Self {
        Self {
            path,
            shape: Shape::Plain,
            lines: LineSelection::default(),
        }
    }

    pub(super) fn pass_through(&mut self, filter: &LineFilter) {
        let untouched = self.shape == Shape::Plain && self.lines.0.is_empty();
        match filter {
            LineFilter::Copy => {}
            LineFilter::Cut(cut) => self.lines.0.push(cut.clone()),
            LineFilter::Number if untouched => self.shape = Shape::Numbered,
            LineFilter::Search { numbered: true, .. } if untouched => self.shape = Shape::Matches,
            LineFilter::Search { numbered: false, .. } if self.shape == Shape::Matches => {}
            _ => self.shape = Shape::Excerpts,
        }
    }
}

/// Programs that print their files in another form: the options that take a value, and whether a script comes first.
const SCRAMBLERS: &[(&str, &str, bool)] = &[
    ("less more bat tac rev column strings diff comm paste", "", false),
    ("sort cut fold od hexdump", "-k -t -d -f -c -b -w -N", false),
    ("jq yq", "--arg --argjson", true),
];

const SEARCH_VALUED: &str = "-e -f -m -A -B -C -g -t -T -M -j --regexp --file --max-count --glob --iglob --type \
    --type-not --context --after-context --before-context --include --exclude --exclude-dir --max-depth --sort";

pub fn of(program: &str, words: &[ShellWord]) -> Option<Printer> {
    let printer = |arguments: Arguments<'_>, filter, separately| {
        let files = arguments
            .operands
            .into_iter()
            .filter(|file| file.text != "-")
            .cloned()
            .collect();
        Some(Printer {
            files,
            filter,
            separately,
        })
    };
    match program {
        "cat" | "nl" => {
            let arguments = Arguments::of(words, if program == "nl" { "-b -w -s -v -n" } else { "" });
            let numbers_all = arguments.has("-n") || arguments.values("-b").any(|style| style.text == "a");
            let filter = match program {
                "cat" if arguments.options.is_empty() => LineFilter::Copy,
                _ if numbers_all && arguments.has_only(if program == "nl" { "-b -w" } else { "-n" }) => {
                    LineFilter::Number
                }
                _ => LineFilter::Scramble,
            };
            printer(arguments, Some(filter), false)
        }
        "head" | "tail" => {
            let words: Vec<_> = words
                .iter()
                .scan(false, |is_value, word| Some(spelled_out(word, is_value)))
                .collect();
            let arguments = Arguments::of(&words, "-n -c --lines --bytes");
            let filter = end_cut(program, &arguments).map_or(LineFilter::Scramble, LineFilter::Cut);
            printer(arguments, Some(filter), true)
        }
        "sed" => {
            let mut arguments = Arguments::of(words, "-e --expression");
            let scripts = arguments.take_script("-e --expression");
            let script = scripts
                .iter()
                .map(|script| script.text.as_str())
                .collect::<Vec<_>>()
                .join(";");
            let cut = arguments.has("-n --quiet").then(|| printed_ranges(&script)).flatten();
            let is_safe =
                arguments.has_only("-n -e -E -r --quiet --expression") && (cut.is_some() || only_prints(&script));
            is_safe.then(|| {
                printer(
                    arguments,
                    Some(cut.map_or(LineFilter::Scramble, LineFilter::Cut)),
                    false,
                )
            })?
        }
        "grep" | "egrep" | "fgrep" | "rg" => {
            let mut arguments = Arguments::of(words, SEARCH_VALUED);
            let patterns = arguments.take_script("-e -f --regexp --file");
            let asks = |word| {
                patterns
                    .iter()
                    .any(|pattern| pattern.text.to_ascii_lowercase().contains(word))
            };
            let asks_for_failures = asks("fail") || asks("result") && !asks("result: ok");
            let keeps_failures = asks_for_failures != arguments.has("-v --invert-match");
            let silent =
                arguments.has("-l -L -c -q --files --files-with-matches --files-without-match --count --quiet");
            let alters = arguments.has("-o -b --only-matching --replace --json --vimgrep --column --heading")
                || arguments.has("-h --no-filename") && arguments.operands.len() != 1;
            let search = LineFilter::Search {
                numbered: arguments.has("-n --line-number"),
                keeps_failures,
            };
            printer(
                arguments,
                (!silent).then_some(if alters { LineFilter::Scramble } else { search }),
                true,
            )
        }
        "tr" => printer(Arguments::default(), Some(LineFilter::Scramble), false),
        "uniq" => Some(Arguments::of(words, ""))
            .filter(|arguments| arguments.operands.len() < 2)
            .and_then(|arguments| printer(arguments, Some(LineFilter::Scramble), false)),
        _ => {
            let (_, valued, has_script) = SCRAMBLERS.iter().find(|(programs, ..)| listed(programs, program))?;
            let mut arguments = Arguments::of(words, valued);
            if *has_script {
                arguments.take_script("");
            }
            (!arguments.has("-o")).then(|| printer(arguments, Some(LineFilter::Scramble), false))?
        }
    }
}

/// `-20` is short for `-n20`.
fn spelled_out(word: &ShellWord, is_value: &mut bool) -> ShellWord {
    let count = word
        .text
        .strip_prefix('-')
        .filter(|count| !*is_value && count.parse::<u64>().is_ok());
    *is_value = listed("-n -c", &word.text);
    count.map_or_else(|| word.clone(), |count| ShellWord::from(format!("-n{count}").as_str()))
}

fn end_cut(program: &str, arguments: &Arguments<'_>) -> Option<Cut> {
    arguments.has_only("-n --lines -q -v").then_some(())?;
    let count = arguments.values("-n --lines").last().map_or("10", |count| &count.text);
    Some(match (program, count.strip_prefix('+')) {
        ("head", _) => Cut::Keep(vec![1..=count.parse().ok()?]),
        (_, Some(from)) => Cut::Keep(vec![from.parse().ok()?..=u64::MAX]),
        _ => Cut::Last(count.parse().ok()?),
    })
}

/// The lines that a `sed -n` script such as `1,5p;9p;20,$p` prints.
fn printed_ranges(script: &str) -> Option<Cut> {
    const MAX_RANGES: usize = 64;
    let range = |command: &str| {
        let address = command.trim().strip_suffix('p')?.trim();
        let (from, to) = address.split_once(',').unwrap_or((address, address));
        let from: u64 = from.parse().ok()?;
        let to = match to.strip_prefix('+') {
            Some(more) => from.saturating_add(more.parse().ok()?),
            None if to == "$" => u64::MAX,
            None => to.parse().ok()?,
        };
        Some(from..=to.max(from))
    };
    let mut ranges = script.split_terminator(';').map(range).collect::<Option<Vec<_>>>()?;
    ranges.sort_by_key(|range| *range.start());
    (ranges.len() <= MAX_RANGES && ranges.is_sorted_by(|a, b| a.end() < b.start())).then_some(Cut::Keep(ranges))
}

/// Whether a `sed` script surely has no `w` or `e`, which write and run: it has neither letter outside its patterns.
fn only_prints(script: &str) -> bool {
    let (mut open, mut escaped, mut previous) = (0, false, ' ');
    script.chars().all(|character| {
        let outside = open == 0;
        match character {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '/' if outside => open = if previous == 's' { 2 } else { 1 },
            '/' => open -= 1,
            _ => {}
        }
        previous = character;
        !outside || character.is_ascii_digit() || "/,;$!{}+ spdqgI".contains(character)
    })
}
