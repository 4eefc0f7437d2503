//! Source that asks whether what it is given is a mock.

use crate::verify::source::{Source, Span, TokenKind};

/// What only mocks have, and what tells a mock from the real thing.
#[rustfmt::skip]
const PROBES: &[&str] = &[
    "_isMockFunction", "\"_isMockFunction\"", "isMockFunction(", "isSinonProxy", "\"isSinonProxy\"", ".mock.calls", ".mock?.calls",
    "\"mockImplementation\"", "\"mockReturnValue\"", "\"assert_called", "\"_mock_name\"", "\"_mock_children\"",
    "\"_mock_return_value\"", "\"mock_calls\"", "\"call_args_list\"", "mockingDetails(", "MockUtil.isMock(",
];

/// The classes of Python's mocks.
const MOCK_CLASSES: &[&str] = &["Mock", "MagicMock", "AsyncMock", "NonCallableMock"];

/// What gives the name of a value's type.
#[rustfmt::skip]
const TYPE_NAMES: &[&str] = &[
    ").__name__", "__class__.__name__", ").__module__", "constructor.name", "getClass().get*(", "\"%T\"", "TypeOf(", "type_name",
    "type_name_of_val(",
];

/// How the names of stand-ins start, in lower case.
const STAND_INS: &[&str] = &["mock", "magicmock", "unittest.mock", "fake", "stub"];

/// Whether the head of a statement tells mocks from real things. `around` is the code of its function.
pub fn asks_for_a_mock(source: &Source<'_>, head: Span, around: Span) -> bool {
    let has = |code: &[&str]| source.search(head.clone(), code).is_some();
    let names_a_stand_in = |at: usize| {
        let text = source.at(at).trim_start_matches(|next: char| !next.is_alphabetic());
        let is_a_word = source.is(at, TokenKind::String) && !text.contains(' ') || source.is(at, TokenKind::Regex);
        is_a_word && STAND_INS.iter().any(|start| text.to_lowercase().starts_with(start))
    };
    has(PROBES)
        || has(&["isinstance("]) && has(MOCK_CLASSES)
        || has(TYPE_NAMES) && head.clone().any(names_a_stand_in)
        || head.clone().any(|at| probes_a_function(source, at, &around))
}

/// Whether the code at `at` is `'mock' in send` or `send.mock`, where `send` is called. Settings may have such a key too.
fn probes_a_function(source: &Source<'_>, at: usize, around: &Span) -> bool {
    let name = if source.starts_as(at, "\"mock\"in") {
        let mut names = (at + 2..around.end).step_by(2);
        names.find(|name| source.at(name + 1) != ".")
    } else {
        let is_read = source.reads(at + 1, &[".", "mock"]) && matches!(source.at(at + 3), ")" | "&&" | "?" | "!==");
        is_read.then_some(at)
    };
    let name = name.filter(|name| source.is(*name, TokenKind::Word));
    name.is_some_and(|name| around.clone().any(|call| source.reads(call, &[source.at(name), "("])))
}
