//! The calls that a test makes through a helper in another file of the tests.

use std::collections::{HashMap, HashSet};

use super::{Examples, TestFile, holds_cases};
use crate::base::path::file_name;
use crate::verify::change::hard_coded::literal::pieces;
use crate::verify::source::Source;

/// The most files that are searched for helpers.
const MAX_FILES: usize = 30;

/// Lets each example that calls such a helper call what the helper calls.
pub fn follow(examples: &mut Examples) {
    let files = examples.files.get(..MAX_FILES).unwrap_or(&examples.files);
    for file in files.iter().filter(|it| holds_cases(&it.path)) {
        let stem = file_name(&file.path).split('.').next().unwrap_or_default();
        let imports_it = |other: &TestFile| other.path != file.path && other.text.contains(stem);
        let users: HashSet<usize> = (0..files.len())
            .filter(|other| files.get(*other).is_some_and(imports_it))
            .collect();
        if users.is_empty() {
            continue;
        }
        let helpers = helpers_of(file);
        for example in examples.all.iter_mut().filter(|it| users.contains(&it.file)) {
            let reached: Vec<&String> = example
                .calls
                .iter()
                .filter_map(|call| helpers.get(call))
                .flatten()
                .collect();
            example.is_indirect |= !reached.is_empty();
            example.calls.extend(reached.into_iter().cloned());
        }
    }
}

/// The short functions of a file, each with the wanted names that it mentions.
fn helpers_of(file: &TestFile) -> HashMap<String, HashSet<String>> {
    const MAX_TOKENS: usize = 200;
    let Some(source) = Source::of_file(&file.path, &file.text) else {
        return HashMap::new();
    };
    let mut helpers = HashMap::new();
    for function in source.functions().iter().filter(|it| it.body.len() <= MAX_TOKENS) {
        let words = pieces(source.written(function.body.clone()));
        let wanted = words.filter(|word| file.names.contains(*word)).map(str::to_owned);
        helpers.insert(function.name.to_owned(), wanted.collect());
    }
    helpers
}
