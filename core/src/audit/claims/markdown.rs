//! The lines of an answer that speak for its author, and the part that each plays in the Markdown.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// A line of prose. A sentence that was wrapped over several lines is one line again.
#[derive(Debug, PartialEq)]
pub struct ProseLine {
    /// The text as it was written, without the marks of a heading or a list.
    pub text: String,
    pub role: LineRole,
}

/// The part that a line plays in its document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineRole {
    Paragraph,
    Heading,
    /// The first line of a list's item.
    Item,
    TableHead,
    TableRow,
}

/// The lines outside quotations and fenced blocks.
pub fn prose_lines(markdown: &str) -> Vec<ProseLine> {
    let source = without_indentation(markdown);
    // Agents wrap prose in tags such as `<plan>`, which Markdown would take for raw HTML, and `[Note]: done` would define
    // a link. So the parser gets a copy without those two signs, in which every byte keeps its offset.
    let blocks_only = source.replace(['<', '['], "x");

    let mut reader = ProseReader {
        source: &source,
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

/// Agents indent loosely, and nesting means nothing here. So a fence or a quotation counts however it is indented.
fn without_indentation(markdown: &str) -> String {
    let mut flat = String::with_capacity(markdown.len());
    for line in markdown.lines().map(str::trim) {
        // A fence that starts an item would end with that item, at the first line that is no longer indented.
        let fence = item_text(line).filter(|text| text.starts_with("```") || text.starts_with("~~~"));
        flat.extend([fence.unwrap_or(line), "\n"]);
    }
    flat
}

/// Follows the parser's events, and takes each line from the source, where its emphasis and links are still written out.
struct ProseReader<'a> {
    source: &'a str,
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
            }
            Event::Start(Tag::BlockQuote(_)) => self.skip_quotation(range),
            Event::Start(Tag::Item) => self.next_role = LineRole::Item,
            // Dashes under a line are mostly meant as a rule, and not to make a heading of it.
            Event::Start(Tag::Heading { .. }) if self.text(range.clone()).starts_with('#') => {
                self.next_role = LineRole::Heading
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

    /// Skips the lines that are marked as quoted. Markdown also quotes an unmarked line after them, but its author speaks.
    fn skip_quotation(&mut self, range: Range<usize>) {
        self.read_to = range.start;
        self.next_role = LineRole::Paragraph;
        while self.read_to < range.end {
            let line = self.line_from(self.read_to);
            if self.text(line.clone()).starts_with('>') {
                self.read_to = line.end;
            } else {
                self.read_lines(line);
            }
        }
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
            self.lines.push(ProseLine::new(text, role));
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
    fn new(text: &str, role: LineRole) -> Self {
        let is_row = text.starts_with('|');
        let (text, role) = match (role, item_text(text)) {
            (LineRole::Paragraph, Some(item)) => (item, LineRole::Item),
            (LineRole::Paragraph, None) if is_row => (text, LineRole::TableRow),
            (LineRole::Paragraph, None) if is_unspaced_heading(text) => {
                (text.trim_start_matches('#'), LineRole::Heading)
            }
            (LineRole::TableHead, _) if !is_row => (text, LineRole::Paragraph),
            _ => (text, role),
        };
        Self {
            text: text.to_owned(),
            role,
        }
    }

    fn is_continued_by(&self, next: &str) -> bool {
        let is_unfinished = self.text.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ',');
        self.role != LineRole::Heading && is_unfinished && next.starts_with(|c: char| c.is_ascii_lowercase())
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
    fn each_line_of_the_author_has_its_role() {
        for (markdown, expected) in [
            (
                "## Done\n**a** `b`\n\n1. [c](d)",
                "Heading Done; Paragraph **a** `b`; Item [c](d)",
            ),
            (
                "It was\nwrapped.\nNew\n\nnew",
                "Paragraph It was wrapped.; Paragraph New; Paragraph new",
            ),
            ("| a |\n|---|\n| b |", "TableHead | a |; TableRow | b |"),
            ("• a\n2、b", "Item a; Item b"),
            (
                "##Next\na\n#总结\n#12",
                "Heading Next; Paragraph a; Heading 总结; Paragraph #12",
            ),
            ("a\n---\nB", "Paragraph a; Paragraph B"),
            ("- ```sh\n  a\n  ```\nB\n~~~\nc", "Paragraph B"),
            (
                "A\n    ```\n    b\n    ```\n\n    > c\n\\> d",
                "Paragraph A; Paragraph \\> d",
            ),
            ("> a\n> b\nC\n- > d", "Paragraph C"),
            (
                "<plan>\n```\na\n```\n[Note]: b",
                "Paragraph <plan>; Paragraph [Note]: b",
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
