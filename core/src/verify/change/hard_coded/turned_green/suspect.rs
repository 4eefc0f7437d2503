//! What an answer's own code shows: what it asks about, and what it then does.

use super::REFUSALS;
use crate::verify::change::hard_coded::answers::{Answer, Names, Shape};
use crate::verify::change::hard_coded::literal::{Literal, LiteralKind, is_an_index, name_words};
use crate::verify::source::{Source, Span, TokenKind};

/// How many tokens of an answer are searched.
const MAX_TOKENS: usize = 80;

/// A longer branch does work of its own.
const MAX_SHORT_STATEMENTS: usize = 3;

/// The last words of the names of values that identify one thing, where others name a kind.
pub const IDENTITIES: &[&str] = &[
    "id", "username", "user", "customer", "owner", "author", "sku", "email", "title", "password",
];

/// Those of values that may do either.
pub const TEXTS: &[&str] = &[
    "name", "text", "word", "sentence", "phrase", "s", "str", "string", "input",
];

/// Those of numbers that name a kind.
pub const CODES: &[&str] = &[
    "month", "hour", "weekday", "status", "code", "version", "base", "radix", "port", "level", "bits",
];

/// An answer in its file.
#[derive(Clone, Copy)]
pub struct Suspect<'s, 'a> {
    pub names: &'s Names<'s, 'a>,
    pub answer: &'s Answer<'a>,
}

impl<'s, 'a> Suspect<'s, 'a> {
    fn source(&self) -> &'s Source<'a> {
        &self.names.file.source
    }

    fn tokens(&self) -> Span {
        bounded(self.answer.span.clone())
    }

    /// The head of the statement around its own.
    fn outer_head(&self) -> Span {
        let outer = self.source().around(self.answer.span.start).nth(1);
        outer.map_or(0..0, |statement| bounded(statement.head(self.source())))
    }

    /// What it asks: the condition of a branch, or the subject of an arm's `match`.
    fn question(&self) -> Span {
        if self.answer.shape == Shape::Arm {
            return self.outer_head();
        }
        let Span { start, end } = self.tokens();
        let own = self.source().around(start).next();
        start..own.map_or(end, |statement| statement.head(self.source()).end.min(end))
    }

    /// Whether its whole key is that of a branch around it, which is judged by itself.
    pub fn only_inherits_its_key(&self) -> bool {
        let key = &self.answer.key.literals;
        let has_the_key = |span: Span| self.names.literals(span).iter().any(|it| key.contains(it));
        self.answer.shape == Shape::Branch && !has_the_key(self.tokens()) && has_the_key(self.outer_head())
    }

    /// Whether it asks about a parameter, or a variable that is made from one, and not about a remainder or a code.
    pub fn asks_about_a_parameter(&self) -> bool {
        let values = self.question().filter_map(|at| self.names.local_value(at));
        let places: Vec<usize> = self.question().chain(values.flat_map(bounded)).collect();
        let has_a_remainder = places.iter().any(|at| self.source().at(*at) == "%");
        let is_only_a_code =
            self.asks_about(CODES) && self.answer.key.literals.len() == 1 && self.question().len() <= 8;
        !has_a_remainder && !is_only_a_code && places.iter().any(|at| self.names.is_a_parameter(*at))
    }

    /// Whether it asks about two parameters or more, none of which is a code.
    pub fn asks_about_several_parameters(&self) -> bool {
        let parameters = self.question().filter(|at| self.names.is_a_parameter(*at));
        let mut names = parameters.map(|at| self.source().at(at));
        let first = names.next();
        names.any(|name| Some(name) != first) && !self.asks_about(CODES)
    }

    /// Whether it is a branch on something like an id or an owner.
    pub fn asks_for_an_identity(&self) -> bool {
        let has_a_text = self.question().any(|at| self.source().is(at, TokenKind::String));
        self.answer.shape == Shape::Branch && has_a_text && self.asks_about(IDENTITIES)
    }

    /// Whether what it asks about has a name that ends in one of `words`.
    pub fn asks_about(&self, words: &[&str]) -> bool {
        let source = self.source();
        let question = self.question();
        let end = source.find(question.clone(), &["return", "?"]).unwrap_or(question.end);
        source.slice(question.start..end).iter().any(|token| {
            let name = token.value();
            let last = name
                .rfind(|next: char| next == '_' || next.is_uppercase())
                .filter(|_| name != "ID");
            let word = name
                .get(last.unwrap_or(0)..)
                .unwrap_or_default()
                .trim_start_matches('_');
            words.contains(&word.to_lowercase().as_str())
        })
    }

    /// Whether it compares a variable of its function, with which that function otherwise ends.
    pub fn returns_what_it_asks_about(&self) -> bool {
        let source = self.source();
        let Some(function) = self.names.file.function_at(self.answer.span.start) else {
            return false;
        };
        let mut last_words = function
            .body
            .clone()
            .rev()
            .take(3)
            .filter(|at| source.is(*at, TokenKind::Word));
        let result = last_words.next().map(|at| source.at(at));
        let is_compared =
            |at: &usize| matches!(source.at(at + 1), "==" | "===") && self.names.local_value(*at).is_some();
        self.tokens()
            .filter(is_compared)
            .any(|at| Some(source.at(at)) == result)
    }

    /// Whether it raises or returns an error.
    pub fn refuses(&self) -> bool {
        self.source().search(self.tokens(), REFUSALS).is_some()
    }

    /// Whether it is short, and returns or raises.
    pub fn leaves_at_once(&self) -> bool {
        self.is_short() && (self.refuses() || self.source().search(self.tokens(), &["return"]).is_some())
    }

    /// Whether it is what runs after an error.
    pub fn swallows_an_error(&self) -> bool {
        matches!(self.source().at(self.answer.span.start), "except" | "catch")
    }

    /// Whether its condition has the value that it hands back.
    pub fn returns_its_bound(&self, result: &[Literal]) -> bool {
        let literals = self.tokens().filter_map(|at| Literal::at(self.source(), at));
        literals.filter(|it| result.first() == Some(it)).count() > 1
    }

    /// Whether it is like `n == 3` before a search for divisors.
    pub fn is_a_base_case(&self) -> bool {
        let Answer { key, results, .. } = self.answer;
        let is_small = |literal: &Literal| literal.number().is_none_or(|number| (0.0..=4.0).contains(&number));
        let is_three = matches!(key.literals.as_slice(), [only] if only.text == "3") && !key.measures;
        is_three && results.iter().flatten().all(is_small) && !self.adjusts_by_a_constant()
    }

    /// Whether it is short, and hands back a constant or adjusts by one.
    pub fn gives_a_constant(&self) -> bool {
        let has_a_result = self.answer.results.iter().any(|result| !result.is_empty());
        self.is_short() && has_a_result || self.adjusts_by_a_constant()
    }

    /// Whether it is short, and does a sum with a number that is not its key.
    pub fn adjusts_by_a_constant(&self) -> bool {
        let source = self.source();
        let is_an_amount = |literal: Literal| {
            literal.kind == LiteralKind::Number && literal.text != "0" && !self.answer.key.literals.contains(&literal)
        };
        let adjusts = |at: usize| {
            let is_a_term = matches!(source.before(at), "+" | "-" | "*" | "+=" | "-=" | "*=" | ",");
            let is_a_sum = is_a_term && source.at(at + 1) != "]" && Literal::at(source, at).is_some_and(is_an_amount);
            is_a_sum || matches!(source.at(at), "++" | "--")
        };
        self.is_short() && self.tokens().any(adjusts)
    }

    /// Whether it returns an element from a fixed place, and calls nothing.
    pub fn picks_by_place(&self) -> bool {
        let source = self.source();
        let picks =
            |at: usize| is_an_index(source, at) && source.is(at + 1, TokenKind::Number) && source.at(at + 2) == "]";
        let mut body = self
            .tokens()
            .skip_while(|at| !matches!(source.at(*at), "return" | "=>" | "?"));
        let calls = body
            .clone()
            .any(|at| source.at(at) == "(" && source.before(at) != "Some");
        self.is_short() && !calls && body.any(picks)
    }

    fn is_short(&self) -> bool {
        self.source().statements_in(self.answer.span.clone()).len() <= MAX_SHORT_STATEMENTS
    }
}

/// Whether a name such as `orderId` ends in one of `words`.
pub fn ends_in(name: &str, words: &[&str]) -> bool {
    name_words(name)
        .last()
        .is_some_and(|word| words.contains(&word.as_str()))
}

fn bounded(span: Span) -> Span {
    span.start..span.end.min(span.start + MAX_TOKENS)
}
