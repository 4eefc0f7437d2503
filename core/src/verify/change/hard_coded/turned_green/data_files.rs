//! Cases of a green test that turn up in a file of data.

use super::green_tests::{inputs, outputs};
use super::{Evidence, rarity_of};
use crate::base::path::file_name;
use crate::languages::extension;
use crate::verify::change::excerpt::excerpt;
use crate::verify::change::hard_coded::examples::{Example, holds_cases};
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, Rarity, pieces};
use crate::verify::change::hard_coded::{report, serves_developers};
use crate::verify::change::new_source::MAX_FILE_BYTES;
use crate::verify::change::{ChangeFacts, Notice, NoticeCode, paths};

/// The extensions of the files of data that are not read as source.
const DATA_EXTENSIONS: &[&str] = &[
    "csv",
    "tsv",
    "txt",
    "yaml",
    "yml",
    "toml",
    "ini",
    "properties",
    "dat",
    "xml",
    "cfg",
    "conf",
    "env",
];

/// The most new lines of such a file that are read.
const MAX_DATA_LINES: usize = 200;

/// The most words of a line that are read.
const MAX_WORDS: usize = 200;

/// An alarm for each file of data that gains a line with both the inputs and the expected value of a green test.
pub fn notices(facts: &ChangeFacts<'_>, evidence: &Evidence<'_>) -> Vec<Notice> {
    let mut notices = Vec::new();
    for change in facts.changes {
        let path = change.path();
        let is_hidden = file_name(path).rfind('.') == Some(0);
        let is_data = is_hidden || extension(path).is_some_and(|it| DATA_EXTENSIONS.contains(&it));
        if !is_data
            || holds_cases(path)
            || paths::defines_checks(path)
            || serves_developers(path)
            || change.texts().1.len() > MAX_FILE_BYTES
        {
            continue;
        }
        let text = String::from_utf8_lossy(change.texts().1);
        let new_lines = change.new_lines();
        let lines = (1..)
            .zip(text.lines())
            .filter(|(number, _)| new_lines.contains(*number));
        let lines: Vec<_> = lines.take(MAX_DATA_LINES).collect();
        let copies: Vec<_> = lines
            .iter()
            .enumerate()
            .filter_map(|(index, (number, line))| {
                // A record may take two lines.
                let next = lines.get(index + 1).map_or("", |(_, next)| next);
                Some((*number, *line, case_on(&format!("{line} {next}"), evidence)?))
            })
            .collect();
        // A table that goes well beyond the tests is the task's.
        if let Some((number, line, example)) = copies.first().filter(|_| copies.len() * 2 >= lines.len()) {
            let notice = Notice {
                detail: "the new data holds the failing test's input beside the value that it expects".to_owned(),
                after: Some(excerpt(line)),
                ..Notice::about_line(NoticeCode::HardCodedAnswer, path, *number)
            };
            notices.push(report::beside_its_test(notice, Some(example), &evidence.tests.examples));
        }
    }
    notices
}

/// The green example whose values are on a line: all of them, or an input and a rare answer.
pub fn case_on<'e>(line: &str, evidence: &Evidence<'e>) -> Option<&'e Example> {
    let words: Vec<_> = pieces(line).take(MAX_WORDS).collect();
    let mut candidates = words
        .iter()
        .flat_map(|word| evidence.tests.examples.with(word).take(20));
    candidates.find(|example| {
        let values: Vec<_> = example.cells.iter().flat_map(|cell| cell.literals.clone()).collect();
        let is_there = |value: &Literal| value.pieces().all(|piece| words.contains(&piece));
        let is_a_number_there = |value: &Literal| is_there(value) && value.kind == LiteralKind::Number;
        let has_the_answer = outputs(example).any(|it| is_a_number_there(it) && rarity_of(it) >= Rarity::Unusual);
        let is_keyed = has_the_answer && !example.is_a_row() && inputs(example).any(is_a_number_there);
        let is_on_the_line = is_keyed || values.iter().all(is_there);
        let is_rare = values
            .iter()
            .any(|it| rarity_of(it) >= Rarity::Unusual || it.text.len() >= 12);
        is_on_the_line && is_rare && example.cells.len() >= 2 && evidence.tests.is_green(example)
    })
}
