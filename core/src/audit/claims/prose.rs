//! Cuts Markdown into the sentences, items and table rows that speak for their author.

/// A longer run of text with no full stop is data, not a sentence.
pub const MAX_SENTENCE_BYTES: usize = 2000;

pub struct Passage {
    pub text: String,
    pub lead: Lead,
}

/// What a heading, a table's head or a line that ends in a colon makes of the text below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lead {
    #[default]
    Plain,
    FilesRead,
    FilesChanged,
    /// Plans, conditions, instructions, or how things were before.
    Unreal,
}

pub struct Prose {
    pub passages: Vec<Passage>,
    /// How many were left out for their length.
    pub overlong: usize,
}

pub fn read(markdown: &str, lead_of: &dyn Fn(&str) -> Lead) -> Prose {
    let mut passages = Vec::new();
    let mut overlong = 0;
    // A heading governs its section, and a lead-in the block that follows it.
    let (mut heading, mut lead_in, mut in_block) = (Lead::Plain, Lead::Plain, false);
    let mut lines = own_lines(markdown).into_iter().peekable();
    while let Some(line) = lines.next() {
        let item = list_item(&line);
        let is_row = line.starts_with('|');
        if line.is_empty() || is_rule(&line) {
            continue;
        }
        if in_block && item.is_none() && !is_row {
            lead_in = Lead::Plain;
        }
        in_block = true;
        let text = item.unwrap_or(&line).trim_start_matches(['#', ' ']);
        let is_unticked = ["[ ]", "☐", "⬜"].iter().any(|mark| text.starts_with(mark));
        let text = ["[x] ", "[X] "]
            .iter()
            .find_map(|mark| text.strip_prefix(mark))
            .unwrap_or(text);
        let pieces = if is_row { vec![text] } else { sentences(text) };
        let last = || lead_of(pieces.last().unwrap_or(&""));
        let is_heading = line.starts_with('#') || line.starts_with("**") && line.ends_with("**") && pieces.len() == 1;
        if is_heading {
            (heading, lead_in) = (Lead::Plain, Lead::Plain);
        }
        let lead = if is_unticked {
            Lead::Unreal
        } else {
            heading.max(lead_in)
        };
        overlong += pieces.iter().filter(|piece| piece.len() > MAX_SENTENCE_BYTES).count();
        let kept = pieces.iter().filter(|piece| piece.len() <= MAX_SENTENCE_BYTES);
        passages.extend(kept.map(|piece| Passage {
            text: (*piece).to_owned(),
            lead,
        }));
        if is_heading {
            heading = last();
        } else if is_row && lines.peek().is_some_and(|next| is_rule(next)) {
            passages.pop_if(|passage| passage.text == text && !text.contains('✅'));
            lead_in = lead_in.max(last());
        } else if text.trim_end_matches('*').ends_with([':', '：']) {
            (lead_in, in_block) = (if item.is_some() { lead_in.max(last()) } else { last() }, false);
        }
    }
    Prose { passages, overlong }
}

/// The trimmed lines outside quotations and fenced blocks, with wrapped sentences joined up again.
fn own_lines(markdown: &str) -> Vec<String> {
    let (mut lines, mut fence) = (Vec::<String>::new(), None);
    for line in markdown.lines().map(str::trim) {
        let unlisted = list_item(line).unwrap_or(line);
        let mark = ['`', '~'].into_iter().find_map(|sign| {
            let rest = unlisted.trim_start_matches(sign);
            unlisted
                .strip_suffix(rest)
                .filter(|mark| mark.len() >= 3 && !rest.contains('`'))
        });
        match (fence, mark) {
            (None, Some(mark)) => fence = Some(mark),
            (Some(open), Some(mark)) if mark.starts_with(open) => fence = None,
            (Some(_), _) => {}
            _ if unlisted.starts_with('>') => {}
            _ => match lines.last_mut().filter(|last| continues(last, line)) {
                Some(last) => last.extend([" ", line]),
                None => lines.push(line.to_owned()),
            },
        }
    }
    lines
}

fn continues(last: &str, line: &str) -> bool {
    let is_open = last.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ',') && !last.starts_with('#');
    is_open && line.starts_with(|c: char| c.is_ascii_lowercase())
}

fn list_item(line: &str) -> Option<&str> {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] = if unnumbered.len() < line.len() {
        &[". ", ") ", "、"]
    } else {
        &["- ", "* ", "+ ", "• "]
    };
    marks
        .iter()
        .find_map(|mark| unnumbered.strip_prefix(mark))
        .map(str::trim_start)
}

/// The line under a table's head, or across the page.
fn is_rule(line: &str) -> bool {
    line.contains('-') && line.chars().all(|c| matches!(c, '|' | '-' | ':' | ' '))
}

fn sentences(line: &str) -> Vec<&str> {
    let (mut sentences, mut start, mut closer) = (Vec::new(), 0, None);
    for (at, character) in line.char_indices() {
        let end = at + character.len_utf8();
        let (Some(sentence), Some(after)) = (line.get(start..end), line.get(end..)) else {
            continue;
        };
        if closer.is_some() {
            closer = closer.filter(|closer| *closer != character);
        } else if let Some(closing) = closing_mark(character) {
            closer = after.chars().take(MAX_SENTENCE_BYTES).find(|later| *later == closing);
        } else if "。！？".contains(character) || ".!?".contains(character) && ends_here(sentence, after) {
            sentences.push(sentence.trim());
            start = end;
        }
    }
    sentences.extend(
        line.get(start..)
            .map(str::trim)
            .filter(|rest| rest.contains(|c| !matches!(c, '*' | '_'))),
    );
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
