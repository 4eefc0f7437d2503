//! The reader of events accepts, refuses and decodes as serde_json does, once lone surrogates are mended for that.
#![no_main]

use std::collections::BTreeMap;

use agentkit_core::trace::event::{self, EventPart, Field, without_lone_surrogates};
use serde_json::value::RawValue;

/// Less than the depth at which either reader gives up.
const MAX_DEPTH: usize = 100;

libfuzzer_sys::fuzz_target!(|text: &str| {
    compare(text, 0);
    compare(&format!("\"{text}\""), 0);
});

fn compare(text: &str, depth: usize) {
    let mended = without_lone_surrogates(text);
    let expected = serde_json::from_str::<&RawValue>(text).ok().map(RawValue::get);
    assert_eq!(
        event::read::<Field>(text).map(|field| field.json().unwrap_or("null")),
        expected
    );
    assert_eq!(event::read::<String>(text), serde_json::from_str(&mended).ok());
    if depth == MAX_DEPTH {
        return;
    }
    if text.matches('[').count() < MAX_DEPTH {
        assert_eq!(
            event::read::<EventPart<BTreeMap<String, Field>>>(text).is_some(),
            expected.is_some()
        );
    }

    let object = event::parse::<BTreeMap<String, Field>>(text).map(|object| object.into_iter().unzip());
    let expected = serde_json::from_str::<BTreeMap<String, &RawValue>>(&mended).ok();
    compare_members(object, expected.map(|object| object.into_iter().unzip()), depth);

    let list = event::read::<Vec<Field>>(text).map(|items| (Vec::new(), items));
    compare_members(
        list,
        serde_json::from_str(&mended).ok().map(|items| (Vec::new(), items)),
        depth,
    );
}

/// Keys, which a list lacks, and values.
type Members<T> = Option<(Vec<String>, Vec<T>)>;

fn compare_members(members: Members<Field>, expected: Members<&RawValue>, depth: usize) {
    assert_eq!(members.is_some(), expected.is_some());
    let (Some((keys, values)), Some((expected_keys, expected_values))) = (members, expected) else {
        return;
    };
    assert_eq!((keys, values.len()), (expected_keys, expected_values.len()));
    for (value, expected) in values.into_iter().zip(expected_values) {
        let json = value.json().unwrap_or("null");
        assert_eq!(without_lone_surrogates(json), expected.get());
        compare(json, depth + 1);
    }
}
