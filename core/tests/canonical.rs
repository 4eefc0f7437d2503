//! Properties of canonical JSON, on seeded random values.
#![cfg(test)]

use agentkit_core::base::json::{self, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn any_json() -> impl Strategy<Value = Value> {
    let finite = any::<u64>()
        .prop_map(f64::from_bits)
        .prop_filter("finite", |number| number.is_finite());
    let text = || prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter);
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        (any::<i32>(), -30..30).prop_map(|(digits, power)| Value::from(f64::from(digits) * 10_f64.powi(power))),
        finite.prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 48, 6, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

fn reversed(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(reversed).collect(),
        Value::Object(object) => object
            .iter()
            .rev()
            .map(|(key, item)| (key.clone(), reversed(item)))
            .collect(),
        other => other.clone(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8785), failure_persistence: None, ..Default::default() })]

    #[test]
    fn it_agrees_with_an_independent_implementation(value in any_json()) {
        prop_assert_eq!(json::canonical(&value), serde_json_canonicalizer::to_vec(&value).unwrap());
    }

    #[test]
    fn reading_it_back_changes_nothing(value in any_json()) {
        let canonical = json::canonical(&value);
        prop_assert_eq!(json::canonical(&json::parse(&canonical).unwrap()), canonical);
    }

    #[test]
    fn layout_and_key_order_do_not_matter(value in any_json()) {
        let saved = json::pretty(&reversed(&value)).replace('\n', "\r\n");
        prop_assert_eq!(json::canonical(&json::parse(saved.as_bytes()).unwrap()), json::canonical(&value));
        prop_assert_eq!(json::canonical_of_text(saved.as_bytes(), None), Ok(json::canonical(&value)));
    }

    #[test]
    fn text_is_ordered_as_its_utf16_is(left in prop::collection::vec(any::<char>(), 0..3), right: [char; 2]) {
        let (left, right) = (String::from_iter(left), String::from_iter(right));
        prop_assert_eq!(json::utf16_order(&left, &right), left.encode_utf16().cmp(right.encode_utf16()));
    }

    #[test]
    fn a_damaged_text_is_refused_or_means_what_a_plain_reader_takes_it_for(
        value in any_json(), place in any::<prop::sample::Index>(), byte in any::<u8>(),
    ) {
        let mut text = json::canonical(&value);
        *place.get_mut(&mut text) = byte;
        prop_assert_eq!(json::canonical_of_text(&text, None), json::parse(&text).map(|read| json::canonical(&read)));
        if let Ok(read) = json::parse(&text) {
            prop_assert!(json::equal(&read, &serde_json::from_slice(&text).unwrap()));
        }
    }
}
