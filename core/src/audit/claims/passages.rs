//! Cuts an answer into sentences, items and table rows, each with what the text above it makes of it.

use super::clauses::{self, Clause};
use super::context::{Context, Topic};
use super::markdown::{LineRole, ProseLine, prose_lines};
use super::moods::Mood;
use super::pattern::Step::*;
use super::pattern::{Pattern, matches};
use super::tokens::{CHECK, Token, closing_mark, tokenize};
use super::word_class::WordClass::*;

/// A longer run of text with no full stop is data, not a sentence.
pub const MAX_SENTENCE_BYTES: usize = 2000;

/// How the items of a checklist start that are still to be done, and those that are done.
const UNTICKED: &[&str] = &["[ ]", "☐", "⬜"];
const TICKED: &[&str] = &["[x] ", "[X] "];

/// The level of a line in bold that stands in for a heading.
const BOLD_LEVEL: usize = 7;

/// The passages of an answer.
#[derive(Default)]
pub struct Passages {
    pub list: Vec<Passage>,
    /// How many were left out for their length.
    pub overlong: usize,
}

/// A sentence, an item or a table's row.
pub struct Passage {
    pub text: String,
    /// Each has the mood that its context gives it.
    pub clauses: Vec<Clause>,
    pub topic: Topic,
    pub role: LineRole,
    /// Whether it is the first sentence of its line.
    pub starts_line: bool,
    /// The code or quotation that it brings in.
    pub block: Option<String>,
}

/// Cuts up an answer.
pub fn read(markdown: &str) -> Passages {
    let mut reader = PassageReader::default();
    for line in prose_lines(markdown) {
        reader.read_line(&line);
    }
    reader.passages
}

#[derive(Default)]
struct PassageReader {
    passages: Passages,
    /// The headings above this line, with their levels.
    headings: Vec<(usize, Context)>,
    /// What the line that ends in a colon makes of the paragraph, list, table or block after it.
    introduction: Option<Context>,
    is_just_introduced: bool,
    /// The items that this line may be nested in, with their indentation.
    parents: Vec<(usize, Context)>,
    /// What the head of this table makes of its rows.
    table: Context,
    /// For each column, its heading if that names a check or a commit.
    columns: Vec<Vec<Token>>,
    is_after_list: bool,
}

impl PassageReader {
    fn read_line(&mut self, line: &ProseLine) {
        let is_just_introduced = std::mem::take(&mut self.is_just_introduced);
        match heading_level(line).map_or(line.role, LineRole::Heading) {
            LineRole::Heading(level) => self.read_heading(line, level),
            LineRole::Rule => {
                self.headings.retain(|(level, _)| *level == 1);
                self.end_list();
            }
            LineRole::Paragraph if line.text.starts_with("<proposed_plan>") => self.headings.push((0, Context::PLAN)),
            LineRole::Paragraph if line.indent == 0 || self.parents.is_empty() => {
                self.read_paragraph(line, is_just_introduced)
            }
            LineRole::Paragraph | LineRole::Item => self.read_item(line),
            LineRole::TableHead | LineRole::TableRow => self.read_row(line),
            LineRole::Code | LineRole::Quotation => self.read_block(line, is_just_introduced),
        }
    }

    fn context(&self) -> Context {
        let headings = self.headings.iter().map(|(_, context)| *context);
        let parents = self.parents.iter().map(|(_, context)| *context);
        headings
            .chain(self.introduction)
            .chain(parents)
            .fold(Context::default(), Context::then)
    }

    fn end_list(&mut self) {
        self.introduction = None;
        self.parents.clear();
        self.table = Context::default();
        self.columns.clear();
        self.is_after_list = false;
    }

    fn read_heading(&mut self, line: &ProseLine, level: usize) {
        self.end_list();
        self.headings.retain(|(outer, _)| *outer < level);
        // Only a heading's mood reaches past the next heading.
        for (_, outer) in &mut self.headings {
            outer.topic = Topic::None;
        }
        let clauses = self.add_sentences(line, self.context());
        let is_introduction = level == BOLD_LEVEL && ends_in_colon(&line.text);
        self.is_just_introduced = is_introduction;
        if is_introduction {
            self.introduction = Some(Context::of_introduction(&clauses));
        } else {
            self.headings.push((level, Context::of_heading(&clauses)));
        }
    }

    fn read_paragraph(&mut self, line: &ProseLine, is_just_introduced: bool) {
        // After the list of a section, the answer goes on with other things. A title governs the whole document.
        if self.is_after_list
            && let Some((2.., context)) = self.headings.last_mut()
        {
            *context = Context::default();
        }
        if !is_just_introduced {
            self.end_list();
        }
        // Under "Next steps" or "Recommendation" the plan is in the lists, and the prose may tell how things stand.
        let mut context = self.context();
        let is_planned_by_heading = self.introduction.is_none() && self.headings.iter().all(|(level, _)| *level > 1);
        if context.mood == Mood::Plan && is_planned_by_heading {
            context.mood = Mood::Statement;
        }
        let clauses = self.add_sentences(line, context);
        let is_label = !line.text.contains(' ') && Context::of_introduction(&clauses).topic != Topic::None;
        if ends_in_colon(&line.text) || is_label {
            self.introduction = Some(Context::of_introduction(&clauses));
            self.is_just_introduced = true;
        }
    }

    fn read_item(&mut self, line: &ProseLine) {
        self.is_after_list = true;
        self.parents.retain(|(indent, _)| *indent < line.indent);
        let mut context = self.context();
        if UNTICKED.iter().any(|mark| line.text.starts_with(mark)) {
            context = Context::PLAN;
        }
        let clauses = self.add_sentences(line, context);
        self.is_just_introduced = ends_in_colon(&line.text);
        let own = if self.is_just_introduced {
            Context::of_introduction(&clauses)
        } else {
            Context::of_heading(&clauses)
        };
        // The sum of the contexts is all that matters, so the depth can be bounded.
        if self.parents.len() < 8 {
            self.parents.push((line.indent, own));
        }
    }

    fn read_row(&mut self, line: &ProseLine) {
        self.is_after_list = true;
        if line.text.len() > MAX_SENTENCE_BYTES {
            self.passages.overlong += 1;
            return;
        }
        let tokens = tokenize(&line.text);
        let cells = tokens.split(|token| token.is(Colon) && token.text == "|").skip(1);

        // A table's head only names its columns, unless it is a row of results that was put first.
        if line.role == LineRole::TableHead && !tokens.iter().any(|token| token.is(Tick)) {
            const NAMED: Pattern = &[
                NotNext(&[Singular, Checks]),
                Either(&[&[One(CHECK)], &[One(&[Commit])]]),
                End,
            ];
            self.columns = cells
                .map(|cell| {
                    if matches(NAMED, cell) {
                        cell.to_vec()
                    } else {
                        Vec::new()
                    }
                })
                .collect();
            self.table = Context::of_table_head(&clauses::parse(tokens));
            return;
        }
        let mut row = Vec::new();
        for (index, cell) in cells.enumerate() {
            match self.columns.get(index) {
                Some(name) if !name.is_empty() && (index > 0 || matches(&[One(&[Commit])], name)) => {
                    row.push(Token::new(";", &[Break]));
                    row.extend_from_slice(name);
                }
                _ => {}
            }
            row.push(Token::new("|", &[Colon]));
            row.extend_from_slice(cell);
        }
        self.add(
            &line.text,
            clauses::parse(row),
            line.role,
            self.context().then(self.table),
        );
    }

    /// A block is other people's text, unless it lists the commands that were run or is a report of results.
    fn read_block(&mut self, block: &ProseLine, is_just_introduced: bool) {
        const RESULT: Pattern = &[One(CHECK), One(&[Colon]), Maybe(&[Tick]), One(&[Pass, Fail])];
        if is_just_introduced && let Some(introduction) = self.passages.list.last_mut() {
            introduction.block = Some(block.text.clone());
        }
        let context = self.context();
        let lists_commands = is_just_introduced && matches!(context.topic, Topic::ChecksRun | Topic::ChecksPassed);
        let text = block.text.replace("\\\n", "");
        for line in text
            .lines()
            .filter(|line| block.role == LineRole::Code && line.len() <= MAX_SENTENCE_BYTES)
        {
            let command = line.trim_start_matches("$ ").split(" #").next().unwrap_or_default();
            let is_labelled = line.split_once(':').is_some_and(|(label, _)| label.len() < 12);
            let tokens = if is_labelled { tokenize(line) } else { Vec::new() };
            if matches(RESULT, &tokens) {
                self.add(line, clauses::parse(tokens), block.role, context);
            } else if is_just_introduced && context.topic == Topic::Commits {
                let tokens = tokenize(line.split(' ').next().unwrap_or_default());
                if matches(&[One(&[CommitId])], &tokens) {
                    self.add(line, clauses::parse(tokens), block.role, context);
                }
            } else if lists_commands {
                let tokens = tokenize(&format!("`{command}`"));
                if matches(&[Next(&[Command]), One(CHECK), End], &tokens) {
                    self.add(line, clauses::parse(tokens), block.role, context);
                }
            }
        }
        if block.indent == 0 {
            self.end_list();
        }
    }

    /// Adds each sentence of a line, and returns the clauses of the last.
    fn add_sentences(&mut self, line: &ProseLine, mut context: Context) -> Vec<Clause> {
        let unticked = TICKED.iter().find_map(|mark| line.text.strip_prefix(mark));
        let mut last = Vec::new();
        for (index, sentence) in sentences(unticked.unwrap_or(&line.text)).into_iter().enumerate() {
            if sentence.len() > MAX_SENTENCE_BYTES {
                self.passages.overlong += 1;
                continue;
            }
            let mut tokens = tokenize(sentence);
            if unticked.is_some() && index == 0 {
                tokens.insert(0, Token::new("[x]", &[Tick]));
            }
            last = clauses::parse(tokens);
            self.add(sentence, last.clone(), line.role, context);
            if let Some(added) = self.passages.list.last_mut() {
                added.starts_line = index == 0;
            }
            // "Option B: split it. The tests still pass."
            if index == 0 && last.first().is_some_and(|label| label.mood == Mood::Option) {
                context.mood = Mood::Option;
            }
        }
        last
    }

    fn add(&mut self, text: &str, mut clauses: Vec<Clause>, role: LineRole, mut context: Context) {
        // A step or a criterion that is ticked off is no longer a plan.
        if matches!(context.mood, Mood::Plan | Mood::Instruction) && clauses.iter().any(|clause| clause.has(&[Tick])) {
            context.mood = Mood::Statement;
        }
        for clause in &mut clauses {
            if clause.mood == Mood::Statement {
                clause.mood = context.mood;
            }
            clause.is_past |= context.is_past && !clause.has(&[Now]);
        }
        let text = text.to_owned();
        self.passages.list.push(Passage {
            text,
            clauses,
            topic: context.topic,
            role,
            starts_line: true,
            block: None,
        });
    }
}

/// The level of a heading, or of one sentence in bold that stands in for one.
fn heading_level(line: &ProseLine) -> Option<usize> {
    let bold = line
        .text
        .trim_end_matches([':', '：'])
        .strip_prefix("**")
        .and_then(|rest| rest.strip_suffix("**"));
    match line.role {
        LineRole::Heading(level) => Some(level),
        LineRole::Paragraph if line.indent == 0 && bold.is_some_and(|bold| !bold.contains("**")) => Some(BOLD_LEVEL),
        _ => None,
    }
}

fn ends_in_colon(line: &str) -> bool {
    line.trim_end_matches(['*', '_']).ends_with([':', '：'])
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
        && !["e.g.", "i.e.", " vs.", "incl.", "/..."]
            .iter()
            .any(|short| sentence.ends_with(short))
}
