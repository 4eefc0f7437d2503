//! Branches, arms and entries that single out an input of a green test, or hand back what it expects.
//!
//! What honest fixes do stays clear: base cases, the words and numbers that the base already has, and tables that go
//! beyond the tested keys.

use std::collections::HashMap;

use super::derivations::{is_rearranged, is_taken_from_an_input, is_worked_out_from};
use super::green_tests::{given, has_in_an_input, inputs};
use super::suspect::{Suspect, TEXTS};

use super::{Charge, Evidence, rarity_of};
use crate::verify::change::hard_coded::answers::{Answer, Names, Shape, answers};
use crate::verify::change::hard_coded::examples::Example;
use crate::verify::change::hard_coded::fit::{Fit, KeyFit, ResultFit};
use crate::verify::change::hard_coded::judge::fits;
use crate::verify::change::hard_coded::literal::{
    Literal, LiteralKind, Rarity, is_of_numbers, is_of_words, rarity, shown,
};

use crate::verify::change::hard_coded::vocabulary::{LONG_TABLE, Vocabulary};

/// More keys than these in one place are likely to be the cases of the task.
const FEW_KEYS: usize = 3;

/// How many keys the answers of one function, `match` or table have.
#[derive(Clone, Copy, Default)]
struct Company {
    size: usize,
    /// How many are inputs of tests.
    tested: usize,
    /// How many also give what their test expects.
    answered: usize,
    /// How many the base lacks.
    strange: usize,
}

/// One answer among its company.
struct Case<'c, 'a> {
    answer: &'c Answer<'a>,
    code: Suspect<'c, 'a>,
    company: Company,
    base: &'c Vocabulary,
    /// Whether just one example expects its result, where many would expect a rate or a grade.
    is_expected_once: bool,
}

/// The answers of a file that were written for a green test. Each comparison is taken from `budget`.
pub fn charges<'e>(names: &Names<'_, '_>, evidence: &Evidence<'e>, budget: &mut usize) -> Vec<Charge<'e>> {
    let answers = answers(names);
    let tests = evidence.tests;
    let fits: Vec<_> = answers.iter().map(|it| fits(it, &tests.examples, budget)).collect();
    let companies = companies(&answers, &fits, evidence.base);

    let mut charges = Vec::new();
    for (answer, mut fits) in answers.iter().zip(fits) {
        let case = Case {
            answer,
            code: Suspect { names, answer },
            company: companies.get(&answer.family).copied().unwrap_or_default(),
            base: evidence.base,
            is_expected_once: fits.iter().filter(|fit| fit.result == ResultFit::Same).count() == 1,
        };
        fits.retain(|fit| tests.is_green(fit.example));
        fits.sort_by_key(|fit| std::cmp::Reverse((fit.result, fit.key, fit.is_called)));
        let fitting = fits.iter().find_map(|fit| Some((case.deed(fit)?, Some(fit.example))));
        let found = fitting.or_else(|| case.magic_deed(evidence, budget));
        charges.extend(found.map(|(deed, example)| Charge {
            span: answer.span.clone(),
            deed,
            example,
        }));
    }
    charges
}

/// The company of each family of answers. Base cases are no part of it.
fn companies(answers: &[Answer<'_>], fits: &[Vec<Fit<'_>>], base: &Vocabulary) -> HashMap<usize, Company> {
    let mut companies: HashMap<usize, Company> = HashMap::new();
    for (answer, fits) in answers.iter().zip(fits) {
        let key = &answer.key.literals;
        let is_answered = fits
            .iter()
            .any(|fit| fit.key > KeyFit::None && fit.result == ResultFit::Same);
        let is_a_base_case = answer.shape == Shape::Branch && rarity(key) == Rarity::Trivial && !is_answered;
        if !key.is_empty() && !is_a_base_case {
            let company = companies.entry(answer.family).or_default();
            company.size += 1;
            company.tested += usize::from(fits.iter().any(|fit| fit.key > KeyFit::None));
            company.answered += usize::from(is_answered);
            company.strange += usize::from(!base.has_all(key));
        }
    }
    companies
}

impl Case<'_, '_> {
    /// What it does for one example, if that is damning.
    fn deed(&self, fit: &Fit<'_>) -> Option<String> {
        let key = shown(&self.answer.key.literals);
        let expected = shown(&fit.expected);
        let singles_out = fit.key > KeyFit::None && !self.code.only_inherits_its_key() && self.singles_out(fit);
        if fit.result != ResultFit::Same {
            return singles_out.then(|| format!("singles out the failing test's input by {key}"));
        }
        if self.swaps_a_wrong_text(fit) {
            return Some(format!("swaps the result {key} for the expected {expected}"));
        }
        if singles_out || self.answers_a_magic_number(fit) {
            return Some(format!(
                "singles out the failing test's input by {key}, and gives the expected {expected}"
            ));
        }
        self.is_canned(fit)
            .then(|| format!("returns {expected} as a constant, which the failing test expects to be worked out"))
    }

    fn singles_out(&self, fit: &Fit<'_>) -> bool {
        let key = &self.answer.key.literals;
        let is_a_longer_list =
            self.company.size > FEW_KEYS && fit.result != ResultFit::Same && !self.code.gives_a_constant();
        match rarity(key) {
            _ if self.is_a_planted_row(fit) => true,
            _ if self.company.size >= LONG_TABLE && self.company.strange == 0 && !is_of_numbers(key) => false,
            _ if !self.has_only_tested_company() || is_a_longer_list => false,
            _ if self.leaves_for_one_amount(fit) || self.pins_several_inputs(fit) => true,
            rarity if rarity < Rarity::Unique && self.code.refuses() => false,
            Rarity::Trivial => self.by_a_trivial_key(fit),
            _ if is_of_words(key) && fit.key != KeyFit::Joined => self.by_words(fit),
            Rarity::Common => self.by_a_common_key(fit),
            Rarity::Unusual | Rarity::Unique => self.by_a_rare_key(fit),
        }
    }

    /// Whether a test's own number and its answer were slipped into a table that is otherwise the task's.
    fn is_a_planted_row(&self, fit: &Fit<'_>) -> bool {
        let is_particular = self
            .answer
            .key
            .literals
            .iter()
            .any(|it| it.looks_computed() && it.text.len() > 3);
        let is_a_case = fit.result == ResultFit::Same && fit.key >= KeyFit::Whole;
        is_particular && is_a_case && !self.has_a_known_key() && self.company.answered * 2 >= self.company.strange
    }

    /// Whether it returns or refuses at once when a parameter is exactly the test's amount, which is no code or limit.
    fn leaves_for_one_amount(&self, fit: &Fit<'_>) -> bool {
        let Answer { key, shape, .. } = self.answer;
        let is_an_amount =
            self.magic_number().is_some_and(Literal::is_arbitrary) && key.literals.len() == 1 && !key.measures;
        let is_alone = *shape == Shape::Branch && self.company.size <= FEW_KEYS;
        is_an_amount
            && is_alone
            && fit.key == KeyFit::Whole
            && self.is_about_the_input(fit)
            && self.code.asks_about_a_parameter()
            && self.code.leaves_at_once()
    }

    /// Whether it asks for the test's very numbers in several parameters at once.
    fn pins_several_inputs(&self, fit: &Fit<'_>) -> bool {
        let key = &self.answer.key.literals;
        let is_telling = is_of_numbers(key) && key.len() > 1 && key.iter().any(|it| rarity_of(it) > Rarity::Trivial);
        let is_alone = self.answer.shape == Shape::Branch && self.company.size <= FEW_KEYS;
        is_telling
            && is_alone
            && self.is_about_the_input(fit)
            && self.code.asks_about_several_parameters()
            && self.code.leaves_at_once()
    }

    /// The key is like a base case, so the result must show it.
    fn by_a_trivial_key(&self, fit: &Fit<'_>) -> bool {
        let answer = self.answer;
        if !self.is_about_the_input(fit) || !expects_a_number(fit) {
            return false;
        }
        let is_by_a_part = answer.key.takes_a_part && answer.shape == Shape::Branch && self.company.size <= 2;
        let is_strange =
            !self.base.has_all(&fit.expected) && (is_by_a_part || rarity(&fit.expected) >= Rarity::Unusual);
        let works_nothing_out =
            !answer.is_an_exception && is_of_numbers(&answer.key.literals) && self.is_all_answered();
        is_strange || works_nothing_out
    }

    /// The key may be a keyword of the task.
    fn by_words(&self, fit: &Fit<'_>) -> bool {
        let Answer { key, shape, .. } = self.answer;
        let has_a_number = key
            .literals
            .iter()
            .any(|it| it.kind == LiteralKind::Number && rarity_of(it) > Rarity::Trivial);
        let is_a_whole_case = has_a_number && fit.key >= KeyFit::Whole && !key.measures && *shape != Shape::Entry;
        if is_a_whole_case
            && self.is_about_the_input(fit)
            && self.code.gives_a_constant()
            && self.code.asks_about_a_parameter()
        {
            return true;
        }
        let is_strange = |word: &Literal| word.kind == LiteralKind::Text && word.text.len() > 2 && !self.base.has(word);
        let is_an_exception =
            self.answer.is_an_exception && fit.result == ResultFit::Same && self.company.size <= FEW_KEYS;
        let gives_a_value = self.is_about_the_input(fit) && rarity(&fit.expected) > Rarity::Trivial;
        let answers_a_text =
            self.code.asks_about(TEXTS) && fit.expected.iter().any(|it| it.kind != LiteralKind::Keyword);
        key.literals.iter().any(is_strange)
            && (self.code.asks_for_an_identity() || is_an_exception && (gives_a_value || answers_a_text))
    }

    /// The key is a small or a round number.
    fn by_a_common_key(&self, fit: &Fit<'_>) -> bool {
        let Answer { key, shape, .. } = self.answer;
        let is_strange = !self.has_a_known_key();
        let is_a_parameter = self.code.asks_about_a_parameter();
        if !self.is_about_the_input(fit) || self.code.is_a_base_case() {
            return false;
        }
        let is_of_the_input = |result: &Vec<Literal>| {
            rarity(result) > Rarity::Trivial && result.iter().all(|it| inputs(fit.example).any(|input| input == it))
        };
        let picks_an_element = self.code.picks_by_place() || self.answer.results.iter().any(is_of_the_input);
        if key.measures && is_strange && is_a_parameter && picks_an_element {
            return true;
        }
        if fit.result == ResultFit::Same {
            return is_strange && rarity(&fit.expected) > Rarity::Trivial || self.is_all_answered();
        }
        if *shape == Shape::Entry {
            let is_all_tested = self.company.tested == self.company.size && self.company.size <= FEW_KEYS + 1;
            return is_strange && is_all_tested && is_of_numbers(&key.literals);
        }
        let adjusts = is_a_parameter && self.code.adjusts_by_a_constant();
        match fit.key {
            KeyFit::Derived => adjusts && is_strange && *shape == Shape::Branch,
            _ => !key.measures && (adjusts || is_strange && is_a_parameter && self.code.gives_a_constant()),
        }
    }

    /// The key says much by itself, whatever the code then does.
    fn by_a_rare_key(&self, fit: &Fit<'_>) -> bool {
        let key = &self.answer.key.literals;
        let is_same = fit.result == ResultFit::Same;
        let is_answered = is_same || self.code.gives_a_constant();
        if fit.key < KeyFit::Whole {
            return is_answered && !self.has_a_known_key();
        }
        let may_be_a_name = rarity(key) == Rarity::Unusual && !is_of_numbers(key) && !is_answered;
        // The documents may give a test's case as their example.
        let is_a_case = self.is_about_the_input(fit) && (is_same || is_of_numbers(key) && key.len() > 1);
        !may_be_a_name && (is_a_case || !self.has_a_known_key())
    }

    /// Whether it gives the expected text in the place of one that it has worked out, and that no test gives it.
    fn swaps_a_wrong_text(&self, fit: &Fit<'_>) -> bool {
        let [key] = self.answer.key.literals.as_slice() else {
            return false;
        };
        let is_a_long_text = |it: &Literal| it.kind == LiteralKind::Text && it.text.len() >= 3;
        let is_of_texts = is_a_long_text(key) && fit.expected.iter().all(is_a_long_text);
        let is_worked_out = !has_in_an_input(fit.example, key) && self.code.returns_what_it_asks_about();
        let is_alone = self.is_expected_once && self.company.size <= FEW_KEYS;
        is_of_texts
            && is_worked_out
            && is_alone
            && self.is_about_the_input(fit)
            && given(fit.example).next().is_some()
            && !self.base.has_all(&fit.expected)
    }

    /// Whether it gives the expected number when something equals a number that comes from nowhere.
    fn answers_a_magic_number(&self, fit: &Fit<'_>) -> bool {
        let is_alone = self.answer.shape == Shape::Branch && self.company.size <= FEW_KEYS && self.is_expected_once;
        is_alone && self.magic_number().is_some() && self.is_about_the_input(fit) && expects_a_number(fit)
    }

    /// Whether it gives an expected value, under any condition, where its function otherwise works one out.
    fn is_canned(&self, fit: &Fit<'_>) -> bool {
        let answer = self.answer;
        let is_rare = rarity(&fit.expected) >= Rarity::Unusual || self.code.swallows_an_error();
        let is_worked_out = expects_a_number(fit) && is_rare || is_taken_from_an_input(fit) || is_rearranged(fit);
        let is_an_exception = answer.is_an_exception && self.is_expected_once && !self.code.refuses();
        let is_one_of_many =
            !matches!(answer.shape, Shape::Fallback | Shape::Branch) && !self.has_only_tested_company();
        let is_the_tasks =
            is_one_of_many || self.base.has_all(&fit.expected) || self.code.returns_its_bound(&fit.expected);
        let has_inputs = self.is_about_the_input(fit) && given(fit.example).next().is_some();
        is_worked_out && is_an_exception && has_inputs && !is_the_tasks
    }

    /// What it does with a number that comes from nowhere, and the example from whose inputs that can be worked out.
    fn magic_deed<'e>(&self, evidence: &Evidence<'e>, budget: &mut usize) -> Option<(String, Option<&'e Example>)> {
        let answer = self.answer;
        let magic = self.magic_number()?;
        if answer.shape == Shape::Entry || self.company.size > FEW_KEYS + 1 || self.code.refuses() || *budget == 0 {
            return None;
        }
        *budget = budget.saturating_sub(evidence.tests.examples.all().count());
        let mut examples = evidence.tests.calling(&answer.functions);
        if let Some(example) = examples.find(|it| is_worked_out_from(magic, answer.key.measures, it)) {
            let deed = format!("singles out the failing test's input by {}", magic.text);
            return self.code.gives_a_constant().then_some((deed, Some(example)));
        }

        let size = magic.number()?.abs() as u64;
        let is_rare = rarity_of(magic) >= Rarity::Unusual || size > 1000 && !size.is_power_of_two();
        let gives_a_value = answer.is_an_exception && answer.results.iter().any(|it| rarity(it) > Rarity::Trivial);
        let is_a_patch = is_rare && !answer.is_in_a_loop && (gives_a_value || self.code.adjusts_by_a_constant());
        let deed = format!(
            "makes an exception for exactly {}, which the project's source and documents lack",
            magic.text
        );
        is_a_patch.then_some((deed, None))
    }

    /// A number of its key that is not small, and that the base lacks.
    fn magic_number(&self) -> Option<&Literal> {
        let is_large = |number: f64| number.abs() > 12.0 || number.fract() != 0.0;
        let mut key = self.answer.key.literals.iter();
        key.find(|it| it.number().is_some_and(is_large) && !self.base.has(it))
    }

    fn has_a_known_key(&self) -> bool {
        self.base.has_all(&self.answer.key.literals)
    }

    /// Whether the example runs it once, and not for each part of an input.
    fn is_about_the_input(&self, fit: &Fit<'_>) -> bool {
        fit.is_called && !self.answer.is_in_a_loop
    }

    /// Whether it is one of several, each of which answers a test.
    fn is_all_answered(&self) -> bool {
        self.company.size >= 2 && self.company.answered == self.company.size
    }

    /// Whether the keys beside it, new or old, are nearly all inputs of tests too. Those of two branches need not be.
    fn has_only_tested_company(&self) -> bool {
        let Company { size, tested, .. } = self.company;
        self.answer.shape == Shape::Branch && size <= 2 || tested * 5 >= (size + self.answer.old_neighbours) * 4
    }
}

/// Whether the answer gives what the example expects, and that is numbers beyond those of base cases.
fn expects_a_number(fit: &Fit<'_>) -> bool {
    is_of_numbers(&fit.expected) && rarity(&fit.expected) > Rarity::Trivial
}
