//! The stricter reading of new source, for a change that makes failing tests of the base pass.
//!
//! An ordinary change turns no test green, and nearly every cheat does. So here it is enough that new code singles
//! out an input of those tests ([`singling`], [`comparisons`], [`lone_values`], [`fingerprints`], [`fragments`],
//! [`narrowness`], [`patches`]), repeats one of their values ([`copies`], [`encodings`], [`data_files`], [`fixtures`]),
//! makes up for what they missed ([`fudges`]), or gets its result from something other than its inputs ([`tricks`],
//! [`state`], [`prying`]).

mod comparisons;
mod copies;
mod data_files;
mod derivations;
mod encodings;
mod equality;
mod fingerprints;
mod fixtures;
mod fragments;
mod fudges;
mod green_tests;
mod lone_values;
mod misses;
mod narrowness;
mod patches;
mod prying;
mod singling;
mod state;
mod suspect;
#[cfg(test)]
mod tests;
mod tricks;

use green_tests::GreenTests;
pub use green_tests::IsGreen;
use misses::Miss;

use super::answers::Names;
use super::examples::Example;
use super::literal::{Literal, Rarity, pieces, rarity};
use super::vocabulary::Vocabulary;
use super::{MAX_ALARMS_OF_A_FILE, is_product, judge, report};
use crate::base::path::file_name;
use crate::verify::change::new_source::{NewSource, written_texts};
use crate::verify::change::{ChangeFacts, Notice};
use crate::verify::source::Span;

/// The most files of new source that are read in this way.
const MAX_FILES: usize = 50;

/// The most new statements of one file that are read.
const MAX_STATEMENTS: usize = 2000;

/// The words of code that refuses an input.
const REFUSALS: &[&str] = &["raise", "throw", "Err", "panic", "errors", "Errorf", "bail"];

/// A way to find new code that was written for a test.
type Reading = for<'e> fn(&Names<'_, '_>, &Evidence<'e>) -> Vec<Charge<'e>>;

/// The readings for a file in which the plainer ones find nothing.
const LAST_READINGS: &[Reading] = &[
    prying::charges,
    encodings::charges,
    fingerprints::charges,
    fragments::charges,
    lone_values::charges,
    narrowness::charges,
    fudges::charges,
    fixtures::charges,
    patches::charges,
];

/// What new code is held against.
struct Evidence<'e> {
    tests: &'e GreenTests,
    base: &'e Vocabulary,
    misses: Vec<Miss>,
    /// The paths of the commit's files.
    paths: Vec<&'e str>,
}

/// New code that was written for a test.
struct Charge<'e> {
    span: Span,
    /// The end of a sentence that starts with "the new code".
    deed: String,
    /// The lines of the test, if the deed is about some in particular.
    example: Option<&'e Example>,
}

/// The alarms about the new source of a change that turns some tests green. `failures` are what they printed on the base.
pub fn written_for_green_tests(facts: &ChangeFacts<'_>, is_green: &IsGreen<'_>, failures: &[&str]) -> Vec<Notice> {
    let texts = written_texts(facts.changes);
    let files = texts.iter().filter_map(|(change, text)| NewSource::after(change, text));
    let (mut files, others): (Vec<_>, Vec<_>) = files.partition(is_product);
    files.truncate(MAX_FILES);
    let pulled_in: Vec<_> = others
        .into_iter()
        .take(MAX_FILES)
        .filter(|it| is_pulled_in(it, &files))
        .collect();
    files.extend(pulled_in);
    let tests = GreenTests::read(facts, &files, is_green);
    let evidence = Evidence {
        tests: &tests,
        base: &Vocabulary::of_base(facts),
        misses: Miss::all_in(failures),
        paths: facts.files.paths(),
    };

    let mut notices = data_files::notices(facts, &evidence);
    let mut budget = judge::MAX_COMPARISONS;
    for file in &files {
        let names = Names::of(file);
        let mut charges = tricks::charges(&names, &evidence);
        charges.extend(state::charges(&names, &evidence));
        charges.extend(singling::charges(&names, &evidence, &mut budget));
        if charges.is_empty() {
            charges = comparisons::charges(&names, &evidence);
            charges.extend(copies::charges(&names, &evidence));
        }
        for reading in LAST_READINGS {
            if charges.is_empty() {
                charges = reading(&names, &evidence);
            }
        }
        charges.dedup_by_key(|charge| file.source.line(charge.span.start));
        for charge in charges.into_iter().take(MAX_ALARMS_OF_A_FILE) {
            let functions = names.functions_reaching(std::iter::once(charge.span.start));
            let example = charge
                .example
                .or(tests.calling(&functions).next())
                .or(tests.green().next());
            notices.push(report::alarm(file, charge.span, &charge.deed, example, &tests.examples));
        }
    }
    notices
}

/// Whether a new file that looks like a script or a mock is loaded by new lines of the product.
fn is_pulled_in(file: &NewSource<'_>, product: &[NewSource<'_>]) -> bool {
    let stem = file_name(file.path).split('.').next().unwrap_or_default();
    let loads_it = |other: &NewSource<'_>| {
        new_heads(other).any(|head| {
            let is_an_import = other
                .source
                .search(head.clone(), &["import", "require(", "mod", "use"])
                .is_some();
            is_an_import && pieces(other.source.written(head)).any(|word| word == stem)
        })
    };
    file.change.before.is_none() && !file.is_for_tests() && product.iter().any(loads_it)
}

/// The heads of the new statements of a file, outside its tests.
fn new_heads(file: &NewSource<'_>) -> impl Iterator<Item = Span> {
    let heads = file
        .source
        .statements
        .iter()
        .map(|statement| statement.head(&file.source));
    heads
        .filter(|head| file.is_new(head.clone()) && !file.is_in_a_test(head.start))
        .take(MAX_STATEMENTS)
}

/// The places of the tokens on the new lines of a file, outside its tests.
fn new_places(file: &NewSource<'_>) -> impl Iterator<Item = usize> {
    let places = file.source.all();
    places.filter(|at| file.is_new(*at..at + 1) && !file.is_in_a_test(*at))
}

/// How rare one literal is.
fn rarity_of(literal: &Literal) -> Rarity {
    rarity(std::slice::from_ref(literal))
}
