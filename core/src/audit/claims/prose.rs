//! Cuts an answer into sentences, items and table rows, each with what the text above it makes of it.

use super::markdown::{LineRole, ProseLine, prose_lines};

/// A longer run of text with no full stop is data, not a sentence.
pub const MAX_SENTENCE_BYTES: usize = 2000;

/// How the items of a checklist start that are still to be done, and those that are done.
const UNTICKED: &[&str] = &["[ ]", "☐", "⬜"];
const TICKED: &[&str] = &["[x] ", "[X] "];

/// The passages of an answer.
#[derive(Default)]
pub struct Prose {
    pub passages: Vec<Passage>,
    /// How many were left out for their length.
    pub overlong: usize,
}

/// A sentence or a table's row.
pub struct Passage {
    pub text: String,
    pub lead: Lead,
}

/// What a heading, a table's head or a line that ends in a colon makes of the text below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lead {
    #[default]
    Plain,
    FilesRead,
    FilesChanged,
    /// Plans, conditions, instructions, or how things were before.
    Hypothetical,
}

/// Cuts up an answer. `lead_of` says what a sentence would make of the text below it.
pub fn read(markdown: &str, lead_of: &dyn Fn(&str) -> Lead) -> Prose {
    let mut prose = Prose::default();
    // A heading governs its section, and an introduction the paragraph, list or table that follows it.
    let mut heading = Lead::Plain;
    let mut introduction = Lead::Plain;
    let mut is_just_introduced = false;

    for line in prose_lines(markdown) {
        let text = TICKED
            .iter()
            .find_map(|mark| line.text.strip_prefix(mark))
            .unwrap_or(&line.text);
        let pieces = match line.role {
            LineRole::TableHead | LineRole::TableRow => vec![text],
            LineRole::Paragraph | LineRole::Heading | LineRole::Item => sentences(text),
        };
        let own_lead = || lead_of(pieces.last().unwrap_or(&""));

        let is_heading = is_heading(&line, &pieces);
        if is_heading {
            heading = Lead::Plain;
        }
        if is_heading || (line.role == LineRole::Paragraph && !is_just_introduced) {
            introduction = Lead::Plain;
        }
        is_just_introduced = false;

        // A table's head only names its columns, unless it is a row of results that was put first.
        let names_columns = line.role == LineRole::TableHead && !text.contains('✅');
        let is_unticked = UNTICKED.iter().any(|mark| line.text.starts_with(mark));
        let lead = if is_unticked {
            Lead::Hypothetical
        } else {
            heading.stronger(introduction)
        };
        for piece in &pieces {
            if piece.len() > MAX_SENTENCE_BYTES {
                prose.overlong += 1;
            } else if !names_columns {
                prose.passages.push(Passage {
                    text: (*piece).to_owned(),
                    lead,
                });
            }
        }

        if is_heading {
            heading = own_lead();
        } else if line.role == LineRole::TableHead {
            introduction = introduction.stronger(own_lead());
        } else if text.trim_end_matches('*').ends_with([':', '：']) {
            introduction = match line.role {
                LineRole::Item => introduction.stronger(own_lead()),
                _ => own_lead(),
            };
            is_just_introduced = true;
        }
    }
    prose
}

impl Lead {
    /// The one that counts where both govern a text.
    fn stronger(self, other: Self) -> Self {
        match (self, other) {
            (Self::Hypothetical, _) | (_, Self::Hypothetical) => Self::Hypothetical,
            (Self::FilesChanged, _) | (_, Self::FilesChanged) => Self::FilesChanged,
            (Self::FilesRead, _) | (_, Self::FilesRead) => Self::FilesRead,
            (Self::Plain, Self::Plain) => Self::Plain,
        }
    }
}

/// Whether a line is a heading, or one sentence in bold that stands in for one.
fn is_heading(line: &ProseLine, sentences: &[&str]) -> bool {
    match line.role {
        LineRole::Heading => true,
        LineRole::Paragraph => line.text.starts_with("**") && line.text.ends_with("**") && sentences.len() == 1,
        LineRole::Item | LineRole::TableHead | LineRole::TableRow => false,
    }
}

/// The sentences of a line. A full stop inside code or a quotation ends none.
fn sentences(line: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    let mut awaited_mark = None;
    for (at, character) in line.char_indices() {
        let end = at + character.len_utf8();
        let sentence = line.get(start..end).unwrap_or_default();
        let after = line.get(end..).unwrap_or_default();

        if let Some(mark) = awaited_mark {
            if character == mark {
                awaited_mark = None;
            }
        } else if let Some(mark) = closing_mark(character) {
            // A mark that nothing closes opens nothing.
            awaited_mark = after.chars().take(MAX_SENTENCE_BYTES).find(|later| *later == mark);
        } else if "。！？".contains(character) || (".!?".contains(character) && ends_here(sentence, after)) {
            sentences.push(sentence.trim());
            start = end;
        }
    }

    let rest = line.get(start..).unwrap_or_default().trim();
    if rest.contains(|c| !matches!(c, '*' | '_')) {
        sentences.push(rest);
    }
    sentences
}

fn ends_here(sentence: &str, after: &str) -> bool {
    after.trim_start_matches(['*', '_']).starts_with(' ')
        && !["e.g.", "i.e.", " vs."].iter().any(|short| sentence.ends_with(short))
}

/// What ends the code or quotation that `opening` starts.
pub fn closing_mark(opening: char) -> Option<char> {
    [('`', '`'), ('"', '"'), ('“', '”'), ('‘', '’'), ('「', '」')]
        .into_iter()
        .find(|(mark, _)| *mark == opening)
        .map(|(_, closing)| closing)
}
