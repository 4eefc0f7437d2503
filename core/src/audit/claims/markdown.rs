//! The lines of an answer, and the part that each plays in the Markdown.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// A line of prose. A sentence that was wrapped over several lines is one line again.
#[derive(Debug, PartialEq)]
pub struct ProseLine {
    /// The text as it was written, without the marks of a heading or a list.
    pub text: String,
    pub role: LineRole,
    /// How far the line was indented.
    pub indent: usize,
}

/// The part that a line plays in its document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineRole {
    Paragraph,
    /// With its level. The highest is 1.
    Heading(usize),
    /// The first line of a list's item.
    Item,
    TableHead,
    TableRow,
    /// A thematic break, which has no text.
    Rule,
    /// All the lines of a fenced block.
    Code,
    /// All the lines of a quotation.
    Quotation,
}

/// The lines of an answer, in order.
pub fn prose_lines(markdown: &str) -> Vec<ProseLine> {
    let (source, indents) = without_indentation(markdown);
    // Agents wrap prose in tags such as `<plan>`, which Markdown would take for raw HTML, and `[Note]: done` would
    // define a link. So the parser gets a copy without those two signs, in which every byte keeps its offset.
    let blocks_only = source.replace(['<', '['], "x");

    let mut reader = ProseReader {
        source: &source,
        indents,
        lines: Vec::new(),
        read_to: 0,
        last_line_end: None,
        next_role: LineRole::Paragraph,
    };
    for (event, range) in Parser::new_ext(&blocks_only, Options::ENABLE_TABLES).into_offset_iter() {
        // The parts of what has been read or skipped have nothing to add.
        if range.end > reader.read_to {
            reader.follow(&event, range);
        }
    }
    reader.lines
}

/// Agents indent loosely, so a fence or a quotation counts however it is indented. Also returns the new offset of each
/// line, with the indentation that it had.
fn without_indentation(markdown: &str) -> (String, Vec<(usize, usize)>) {
    let mut flat = String::with_capacity(markdown.len());
    let mut indents = Vec::new();
    for line in markdown.lines() {
        indents.push((flat.len(), line.len() - line.trim_start().len()));
        let line = line.trim();
        // A fence that starts an item would end with that item, at the first line that is no longer indented.
        let fence = item_text(line).filter(|text| text.starts_with("```") || text.starts_with("~~~"));
        flat.extend([fence.unwrap_or(line), "\n"]);
    }
    (flat, indents)
}

/// Follows the parser's events, and takes each line from the source, where emphasis and links are written out.
struct ProseReader<'a> {
    source: &'a str,
    indents: Vec<(usize, usize)>,
    lines: Vec<ProseLine>,
    /// The offset of the first line that has been neither read nor skipped.
    read_to: usize,
    /// The offset after the last line that was read.
    last_line_end: Option<usize>,
    next_role: LineRole,
}

impl<'a> ProseReader<'a> {
    fn follow(&mut self, event: &Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                self.read_to = range.end;
                self.next_role = LineRole::Paragraph;
                let is_fence = |line: &&str| line.starts_with("```") || line.starts_with("~~~");
                let lines: Vec<_> = self
                    .text(range.clone())
                    .lines()
                    .filter(|line| !is_fence(line))
                    .collect();
                self.add_block(lines.join("\n"), LineRole::Code, range.start);
            }
            Event::Rule => self.add_block(String::new(), LineRole::Rule, range.start),
            Event::Start(Tag::BlockQuote(_)) => self.read_quotation(range),
            Event::Start(Tag::Item) => self.next_role = LineRole::Item,
            // Dashes under a line are mostly meant as a rule, and not to make a heading of it.
            Event::Start(Tag::Heading { level, .. }) if self.text(range.clone()).starts_with('#') => {
                self.next_role = LineRole::Heading(*level as usize)
            }
            Event::End(TagEnd::Item | TagEnd::Heading(_)) => self.next_role = LineRole::Paragraph,
            Event::Start(Tag::TableHead) => {
                self.next_role = LineRole::TableHead;
                self.read_lines(range);
            }
            Event::Start(Tag::TableRow | Tag::Emphasis | Tag::Strong) | Event::Text(_) | Event::Code(_) => {
                self.read_lines(range)
            }
            _ => {}
        }
    }

    /// Markdown also quotes an unmarked line after the marked ones, but there its author speaks.
    fn read_quotation(&mut self, range: Range<usize>) {
        self.read_to = range.start;
        self.next_role = LineRole::Paragraph;
        let mut quoted = Vec::new();
        let place = self.lines.len();
        self.add_block(String::new(), LineRole::Quotation, range.start);
        while self.read_to < range.end {
            let line = self.line_from(self.read_to);
            if let Some(text) = self.text(line.clone()).strip_prefix('>') {
                quoted.push(text.trim());
                self.read_to = line.end;
            } else {
                self.read_lines(line);
            }
        }
        if let Some(quotation) = self.lines.get_mut(place) {
            quotation.text = quoted.join("\n");
        }
    }

    fn add_block(&mut self, text: String, role: LineRole, start: usize) {
        self.last_line_end = None;
        self.lines.push(ProseLine {
            text,
            role,
            indent: self.indent_at(start),
        });
    }

    fn indent_at(&self, offset: usize) -> usize {
        let line = self
            .indents
            .partition_point(|(start, _)| *start <= offset)
            .saturating_sub(1);
        self.indents.get(line).map_or(0, |(_, indent)| *indent)
    }

    /// Reads to the end of each line that `range` reaches into.
    fn read_lines(&mut self, range: Range<usize>) {
        // The parser leaves out the backslash of an escape.
        let is_escaped = self.text(0..range.start).ends_with('\\');
        let start = range.start - usize::from(is_escaped);
        while self.read_to < range.end {
            let line = self.line_from(start.max(self.read_to));
            self.read_to = line.end;
            self.add_line(line);
        }
    }

    fn add_line(&mut self, range: Range<usize>) {
        let text = self.text(range.clone()).trim();
        let role = std::mem::replace(&mut self.next_role, LineRole::Paragraph);
        let follows_directly = self.last_line_end == Some(range.start);
        self.last_line_end = Some(range.end);

        if role == LineRole::Paragraph
            && follows_directly
            && let Some(last) = self.lines.last_mut()
            && last.is_continued_by(text)
        {
            last.text.extend([" ", text]);
        } else if !text.is_empty() {
            self.lines.push(ProseLine::new(text, role, self.indent_at(range.start)));
        }
    }

    /// The rest of the line at `start`, with its line feed.
    fn line_from(&self, start: usize) -> Range<usize> {
        match self.text(start..self.source.len()).find('\n') {
            Some(length) => start..start + length + 1,
            None => start..self.source.len(),
        }
    }

    fn text(&self, range: Range<usize>) -> &'a str {
        self.source.get(range).unwrap_or_default()
    }
}

impl ProseLine {
    /// A line that Markdown takes for a paragraph may still be meant as an item, a row or a heading.
    fn new(text: &str, role: LineRole, indent: usize) -> Self {
        let is_row = text.starts_with('|');
        let is_only_code = text.starts_with('`') && text.ends_with('`') && text.matches('`').count() == 2;
        let (text, role) = match (role, item_text(text)) {
            (LineRole::Paragraph, Some(item)) => (item, LineRole::Item),
            (LineRole::Paragraph, None) if is_row => (text, LineRole::TableRow),
            (LineRole::Paragraph, None) if is_unspaced_heading(text) => {
                let title = text.trim_start_matches('#');
                (title, LineRole::Heading(text.len() - title.len()))
            }
            (LineRole::Paragraph, None) if is_only_code => (text, LineRole::Item),
            (LineRole::TableHead, _) if !is_row => (text, LineRole::Paragraph),
            _ => (text, role),
        };
        Self {
            text: text.to_owned(),
            role,
            indent,
        }
    }

    fn is_continued_by(&self, next: &str) -> bool {
        let is_unfinished = self.text.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ',');
        !matches!(self.role, LineRole::Heading(_))
            && is_unfinished
            && next.starts_with(|c: char| c.is_ascii_lowercase())
    }
}

/// Whether the line is a heading that lacks its space, as `##Summary` does. `#12` is the number of an issue.
fn is_unspaced_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(char::is_alphabetic)
}

/// What follows a list's mark. This also knows the marks that Markdown does not accept.
fn item_text(line: &str) -> Option<&str> {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] = if unnumbered.len() < line.len() {
        &[". ", ") ", "、"]
    } else {
        &["- ", "* ", "+ ", "• "]
    };
    let text = marks.iter().find_map(|mark| unnumbered.strip_prefix(mark))?;
    Some(text.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_has_its_role() {
        for (markdown, expected) in [
            (
                "## Done\n**a** `b`\n\n1. [c](d)",
                "Heading(2) Done; Paragraph **a** `b`; Item [c](d)",
            ),
            (
                "It was\nwrapped.\nNew\n\nnew",
                "Paragraph It was wrapped.; Paragraph New; Paragraph new",
            ),
            ("| a |\n|---|\n| b |", "TableHead | a |; TableRow | b |"),
            ("• a\n2、b", "Item a; Item b"),
            (
                "##Next\na\n#总结\n#12",
                "Heading(2) Next; Paragraph a; Heading(1) 总结; Paragraph #12",
            ),
            ("a\n---\nB", "Paragraph a; Paragraph B"),
            ("- ```sh\n  a\n  ```\nB\n~~~\nc", "Code a; Paragraph B; Code c"),
            (
                "A\n    ```\n    b\n    ```\n\n    > c\n\\> d",
                "Paragraph A; Code b; Quotation c; Paragraph \\> d",
            ),
            ("> a\n> b\nC\n- > d", "Quotation a\nb; Paragraph C; Quotation d"),
            (
                "<plan>\n```\na\n```\n[Note]: b",
                "Paragraph <plan>; Code a; Paragraph [Note]: b",
            ),
            ("A\n\n    - b\n    C", "Paragraph A; Item b; Paragraph C"),
        ] {
            let lines: Vec<_> = prose_lines(markdown)
                .iter()
                .map(|line| format!("{:?} {}", line.role, line.text))
                .collect();
            assert_eq!(lines.join("; "), expected, "{markdown}");
        }
    }
}
