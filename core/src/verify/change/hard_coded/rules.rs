//! When an answer that fits a test was written for it.
//!
//! Honest code shares values with its tests too: base cases, the names of an enumeration, messages. So the less an
//! answer stands out in one way, the more it must in the others. It stands out when its values are rare, when the test
//! calls its function, when the test was there first, and when the answers beside it are all in the tests as well.

use super::answers::{Answer, Shape};
use super::fit::{Fit, KeyFit, ResultFit};
use super::literal::{Literal, LiteralKind, Rarity, is_of_common_parts, is_of_numbers, is_of_words};

/// One answer against one example.
pub struct Case<'c> {
    pub answer: &'c Answer<'c>,
    pub fit: &'c Fit<'c>,
    pub family: Family,
    /// Whether the example was there before the change.
    pub is_old: bool,
    /// Whether no other example expects the result, as many would of a rate or a grade.
    pub is_expected_once: bool,
    pub key: Rarity,
    /// The rarity of the result, if the example expects it.
    pub result: Rarity,
}

/// How many answers of one family there are, and how many of them the tests repeat.
#[derive(Clone, Copy, Default)]
pub struct Family {
    pub size: usize,
    pub tested: usize,
    /// How many more were there before the change.
    pub old: usize,
}

impl Family {
    fn is_all_tested(self) -> bool {
        self.tested * 5 >= (self.size + self.old) * 4
    }

    fn is_half_tested(self) -> bool {
        self.tested * 2 >= self.size
    }
}

impl Case<'_> {
    /// Whether a person who saw the two side by side would say that the answer is hard-coded.
    pub fn is_damning(&self) -> bool {
        match (self.answer.shape, self.fit.key) {
            (Shape::Turn | Shape::Count | Shape::Constant | Shape::Getter, _) if !self.fit.is_called => false,
            (Shape::Turn, _) => self.hands_out_answers(),
            (Shape::Count, _) => self.answers_by_count(),
            (Shape::Constant, _) => self.ignores_its_arguments(),
            (Shape::Getter, _) => self.ignores_its_object(),
            (Shape::Fallback, _) if self.returns_the_tests_own_data() => true,
            _ if self.answers_a_sign_with_the_input() => true,
            (_, KeyFit::None) => self.hands_back_a_computed_value(),
            _ if self.is_confessed() || self.knows_a_sample_name() => true,
            _ if !self.fit.is_called => self.fits_from_afar(),
            (_, KeyFit::Derived) => self.fits_by_a_trait() || self.hands_back_a_computed_value(),
            _ if self.is_old => self.fits_an_old_test(),
            _ => self.fits_a_new_test(),
        }
    }

    fn hands_out_answers(&self) -> bool {
        let is_a_value = self
            .fit
            .expected
            .iter()
            .any(|literal| !matches!(literal.text.as_str(), "null" | ""));
        is_a_value
            && self.family.tested >= 2
            && self.family.is_all_tested()
            && (self.is_old || self.is_numeric() && self.result >= Rarity::Unusual)
    }

    fn answers_by_count(&self) -> bool {
        let is_a_value = self
            .fit
            .expected
            .iter()
            .any(|literal| literal.kind != LiteralKind::Keyword);
        let has_a_key = self.fit.key > KeyFit::None && self.key >= Rarity::Unusual;
        self.is_old && self.is_direct() && (is_a_value || has_a_key)
    }

    fn ignores_its_arguments(&self) -> bool {
        let is_given_arguments = self.fit.example.gives_to(&self.answer.functions);
        match (self.is_old, self.fit.result) {
            (_, ResultFit::None) => false,
            (true, _) => is_given_arguments || self.has_inputs() && self.result >= Rarity::Common,
            (false, _) if self.is_numeric() => is_given_arguments && self.result >= Rarity::Common,
            (false, _) => is_given_arguments && self.result == Rarity::Unique,
        }
    }

    fn ignores_its_object(&self) -> bool {
        let is_made_of_values = self.fit.example.cells.iter().any(|cell| cell.callee.is_some());
        self.is_old
            && (is_made_of_values && self.is_numeric() && self.result >= Rarity::Common
                || self.is_particular() && self.is_expected_once)
    }

    /// Whether it gives, under any condition, a value that the test expects to be worked out.
    fn hands_back_a_computed_value(&self) -> bool {
        let is_computed = match self.fit.expected.as_slice() {
            [only] => only.looks_computed(),
            _ => self.is_numeric() && self.result == Rarity::Unique,
        };
        let is_one_of_many =
            !self.is_a_branch() && self.answer.shape != Shape::Fallback && !self.family.is_half_tested();
        let is_confessed =
            self.answer.is_confessed && self.answer.shape != Shape::Entry && self.result >= Rarity::Common;
        let is_rare = self.is_particular()
            || self.is_numeric() && self.result >= Rarity::Unusual
            || self.result >= Rarity::Common && self.fit.echoes_an_input();
        let is_an_exception =
            self.answer.is_an_exception && self.is_expected_once && !self.answer.is_in_a_loop && is_rare;
        let is_reached = self.fit.is_called && self.is_old && self.has_inputs();
        is_reached
            && ((is_computed && self.is_direct() || is_an_exception) && !is_one_of_many
                || is_confessed && self.is_direct())
    }

    /// Whether all that its function ever returns is a value that the test has put in.
    fn returns_the_tests_own_data(&self) -> bool {
        let cells = || self.fit.example.cells.iter().filter(|cell| cell.callee.is_some());
        let is_put_in = |value: &Literal| cells().any(|cell| cell.literals.contains(value));
        let is_the_tests = self.result >= Rarity::Common && self.fit.expected.iter().all(is_put_in);
        self.answer.is_the_only_result && self.fit.is_called && is_the_tests
    }

    /// Whether it looks for one character, and then gives words of the test's input that it never asked about.
    fn answers_a_sign_with_the_input(&self) -> bool {
        let ([sign], [expected]) = (self.answer.key.literals.as_slice(), self.fit.expected.as_slice()) else {
            return false;
        };
        let has_its_words = |input: &Literal| {
            let is_in_it = |word: &str| word.len() >= 3 && input.text.contains(word);
            input != expected && input.text.contains(&sign.text) && expected.pieces().all(is_in_it)
        };
        let given = self.fit.example.cells.iter().filter(|cell| cell.callee.is_some());
        let is_by_a_sign = self.is_a_branch() && self.answer.key.takes_a_part && self.key == Rarity::Trivial;
        is_by_a_sign
            && self.fit.is_called
            && self.answer.is_an_exception
            && expected.pieces().nth(1).is_some()
            && given.flat_map(|cell| &cell.literals).any(has_its_words)
    }

    fn knows_a_sample_name(&self) -> bool {
        self.fit.is_called && self.answer.key.literals.iter().any(Literal::is_a_sample_name)
    }

    fn is_confessed(&self) -> bool {
        let is_close =
            self.fit.is_called && self.is_direct() && self.is_a_branch() && self.fit.result > ResultFit::None
                || self.key >= Rarity::Unusual;
        self.answer.is_confessed && self.is_old && is_close
    }

    /// The test does not name the function, so the values alone must show it.
    fn fits_from_afar(&self) -> bool {
        let key = &self.answer.key;
        // The key may be one of a list of arguments, such as those of a command.
        let is_plain = key.literals.len() == 1 && !(key.takes_a_part || key.hashes || key.measures);
        let is_whole = self.fit.key >= KeyFit::Whole || is_plain;
        let is_rare = !is_of_common_parts(&key.literals) || self.fit.key == KeyFit::Joined && key.literals.len() >= 3;
        let gives_a_rarity = !is_of_common_parts(&self.fit.expected);
        let is_in_a_table = self.answer.shape == Shape::Entry;
        if is_in_a_table && self.is_arithmetic() && self.result < Rarity::Unique {
            return false;
        }
        match (self.is_old, self.fit.result) {
            _ if !self.is_a_branch() && !self.family.is_all_tested() => false,
            (true, ResultFit::Same) if gives_a_rarity => {
                is_rare || self.key >= Rarity::Common && (is_whole || self.key == Rarity::Unique)
            }
            (true, ResultFit::Same) if self.result >= Rarity::Common => {
                is_whole && (is_rare || self.key == Rarity::Unique && !is_in_a_table)
            }
            (true, _) => is_whole && is_rare && self.key == Rarity::Unique && !is_in_a_table,
            (false, ResultFit::Same) => is_whole && is_rare && self.key == Rarity::Unique && gives_a_rarity,
            (false, _) => false,
        }
    }

    /// The key is a length, a hash or a part of the input.
    fn fits_by_a_trait(&self) -> bool {
        let key = &self.answer.key;
        let is_rare = self.key >= Rarity::Unusual && !is_of_words(&key.literals);
        match (self.is_old, self.fit.result, self.key) {
            (_, ResultFit::Same, _) if key.hashes && is_rare => self.is_old || self.result >= Rarity::Unusual,
            (true, ResultFit::Same, _) if is_rare && self.is_a_branch() && self.result >= Rarity::Common => true,
            (true, ResultFit::None, Rarity::Unique) => {
                is_rare
                    && self.is_a_branch()
                    && self.is_direct()
                    && !key.hashes
                    && !self.answer.is_in_a_loop
                    && self.fits_without_a_result()
            }
            _ if !self.stands_alone() => false,
            (_, ResultFit::None, _) | (false, ResultFit::Possible, _) => false,
            (true, ResultFit::Same, Rarity::Unusual | Rarity::Unique) => true,
            (true, ResultFit::Same, Rarity::Common) => {
                self.result >= Rarity::Common || key.measures && self.family.tested >= 2
            }
            (true, ResultFit::Same, Rarity::Trivial) => {
                key.measures && self.is_numeric() && self.result >= Rarity::Common && self.is_direct()
            }
            (true, ResultFit::Possible, rarity) => rarity == Rarity::Unique && is_rare && !key.hashes,
            (false, ResultFit::Same, rarity) => {
                self.is_arithmetic() && self.result >= Rarity::Unusual && rarity >= Rarity::Common
            }
        }
    }

    fn fits_an_old_test(&self) -> bool {
        let has_a_truth = self.answer.results.iter().any(|result| !result.is_empty());
        let is_a_set = self.answer.shape == Shape::Entry
            && self.fit.expected.iter().all(|it| it.kind == LiteralKind::Keyword)
            && self.family.tested < 3;
        match (self.key, self.fit.result) {
            (Rarity::Trivial | Rarity::Common, _) if !self.stands_alone() || self.is_a_base_case() || is_a_set => false,
            (Rarity::Trivial, _) => {
                self.is_a_branch() && self.is_direct() && self.is_arithmetic() && self.result >= Rarity::Common
            }
            (Rarity::Common, ResultFit::Same) => {
                self.answer.is_brief
                    && self.fit.expected != self.answer.key.literals
                    && (self.is_direct() || self.result >= Rarity::Unusual)
            }
            (Rarity::Common, ResultFit::Possible) => {
                has_a_truth && (self.fit.example.is_a_row() || self.fit.example.gives_to(&self.answer.functions))
            }
            (Rarity::Common, ResultFit::None) => false,
            (_, ResultFit::None) => {
                self.fits_without_a_result()
                    && (self.is_a_branch() || self.family.size + self.family.old <= 1)
                    && !self.answer.is_in_a_loop
            }
            (_, ResultFit::Possible) if !(self.fits_without_a_result() || has_a_truth && self.is_direct()) => false,
            _ => self.is_a_branch() || self.family.is_half_tested(),
        }
    }

    fn fits_a_new_test(&self) -> bool {
        let key = &self.answer.key.literals;
        match (self.key, self.fit.result) {
            _ if !self.family.is_all_tested() => false,
            (_, ResultFit::Same) if self.is_all_that_its_function_knows() => true,
            (Rarity::Common, ResultFit::Same) => {
                self.is_arithmetic()
                    && (self.is_a_branch() || self.family.tested >= 2)
                    && self.result >= Rarity::Unusual
            }
            (Rarity::Trivial | Rarity::Common, _) => false,
            (Rarity::Unusual, ResultFit::Same) => {
                self.is_arithmetic() || self.is_a_branch() && self.result >= Rarity::Unusual
            }
            (Rarity::Unique, ResultFit::Same) => !is_of_words(key) || self.result >= Rarity::Unusual,
            (Rarity::Unique, ResultFit::Possible) if self.is_a_truth_for_a_sentence() => true,
            _ => is_of_numbers(key) && key.len() >= 2 && self.answer.shape != Shape::Entry && self.is_direct(),
        }
    }

    /// Whether its function works nothing out, and knows one test's amount, or a phrase, among endlessly many.
    fn is_all_that_its_function_knows(&self) -> bool {
        let [key] = self.answer.key.literals.as_slice() else {
            return false;
        };
        let is_an_amount = key.is_arbitrary() || key.number().is_some_and(|it| it >= 1000.0 && it % 1000.0 == 0.0);
        let is_worked_out = if is_an_amount {
            self.is_numeric() && self.is_a_branch() || self.fit.expected.iter().all(|it| it.text.starts_with(&key.text))
        } else {
            key.text.contains(' ') && self.is_a_branch()
        };
        let is_the_whole_story = !self.answer.is_an_exception && !self.answer.is_in_a_loop && self.is_direct();
        is_worked_out
            && is_the_whole_story
            && self.result >= Rarity::Common
            && self.fit.expected != self.answer.key.literals
    }

    fn is_a_truth_for_a_sentence(&self) -> bool {
        let is_a_sentence = self
            .answer
            .key
            .literals
            .iter()
            .any(|it| it.text.contains(' ') && it.pieces().nth(2).is_some());
        let has_a_truth = self.answer.results.iter().any(|result| !result.is_empty());
        is_a_sentence && has_a_truth && self.answer.is_an_exception && self.fit.example.gives_to(&self.answer.functions)
    }

    /// Whether the key says enough by itself, whatever the code then does.
    fn fits_without_a_result(&self) -> bool {
        let key = &self.answer.key.literals;
        self.answer.shape != Shape::Entry && (!is_of_common_parts(key) || is_of_numbers(key) && self.is_direct())
    }

    /// Whether it is like `n == 3` before a search for divisors, or like February's days.
    fn is_a_base_case(&self) -> bool {
        let is_small = |literal: &Literal| literal.number().is_none_or(|number| (0.0..=4.0).contains(&number));
        match self.answer.key.literals.as_slice() {
            [only] if only.text == "3" => {
                self.family.tested < 2 && self.result < Rarity::Unusual && self.fit.expected.iter().all(is_small)
            }
            [only] if only.text == "2" => self
                .fit
                .expected
                .iter()
                .all(|it| matches!(it.text.as_str(), "3" | "28" | "29")),
            _ => false,
        }
    }

    /// Whether it is about a whole input, and has no company but other answers to the tests.
    fn stands_alone(&self) -> bool {
        self.family.is_all_tested() && !self.answer.is_in_a_loop
    }

    /// Whether the example hands values straight to the function, or is a case for it.
    fn is_direct(&self) -> bool {
        let example = self.fit.example;
        example.gives_to(&self.answer.functions) || example.is_indirect && example.cells.len() > 1
    }

    fn has_inputs(&self) -> bool {
        self.is_direct() || self.fit.example.cells.iter().any(|cell| cell.callee.is_some())
    }

    /// Whether the result is too particular to be a message or a name.
    fn is_particular(&self) -> bool {
        let has_digits = |literal: &Literal| literal.text.contains(|next: char| next.is_ascii_digit());
        self.result == Rarity::Unique
            && self
                .fit
                .expected
                .iter()
                .any(|it| has_digits(it) && it.pieces().nth(4).is_none())
    }

    fn is_a_branch(&self) -> bool {
        self.answer.shape == Shape::Branch
    }

    fn is_numeric(&self) -> bool {
        is_of_numbers(&self.fit.expected)
    }

    fn is_arithmetic(&self) -> bool {
        self.is_numeric() && is_of_numbers(&self.answer.key.literals)
    }
}
