//! The reader must agree with serde_json on what is JSON, and on what a string holds.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn only_lone_surrogates_are_replaced() {
    let json = r#""\ud83d \ud83d\ude00 \uDE00 \\ud83d \ud83d\ud83d\ude00""#;
    let expected = "\u{fffd} 😀 \u{fffd} \\ud83d \u{fffd}😀";
    assert_eq!(
        serde_json::from_str::<String>(&without_lone_surrogates(json)).unwrap(),
        expected
    );
    assert_eq!(read::<String>(json).unwrap(), expected);
}

#[test]
fn content_is_a_string_or_its_parts() {
    let text = |json| read::<Content>(json).unwrap().joined().into_owned();
    assert_eq!(text(r#""a\nb""#), "a\nb");
    assert_eq!(text(r#"[{"text":"a"},7,{"type":"image"},{"text":"b"}]"#), "a\nb");
    assert_eq!(text("null"), "");
}

#[test]
fn a_key_is_known_in_any_spelling_and_its_last_value_counts() {
    assert_eq!(read::<Content>(r#"{"t\u0065xt":"a"}"#).unwrap().joined(), "a");
    assert_eq!(
        read::<Content>(r#"{"text":"a", "x":1, "t\u0065xt" : "b" ,"x":2}"#)
            .unwrap()
            .joined(),
        "b"
    );
    assert_eq!(
        read::<Content>(r#"[{"text":"a"},{"text":7,"text":"b"}]"#)
            .unwrap()
            .joined(),
        "a\nb"
    );
    assert!(read::<Content>(r#"{"text":"a","text":"b",}"#).is_none());
}

#[test]
fn a_flag_that_is_given_twice_counts_only_if_both_agree() {
    let flag = |json| parse::<TextPart>(json).unwrap().text;
    assert!(flag(r#"{"text":true,"text":true}"#).is_true());
    assert!(flag(r#"{"text":true,"text":false}"#).is_unusable_flag());
    assert_eq!(flag(r#"{"text":1,"text":0,"text":0}"#).number::<i32>(), None);
}

#[test]
fn a_value_may_nest_to_any_depth() {
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    assert!(read::<Field>(&deep).is_some() && read::<Content>(&deep).unwrap().is_unusable());
}

/// Mostly valid, and long enough for escapes to straddle blocks.
fn strings() -> impl Strategy<Value = String> {
    let valid = [
        "a", "n", "é", "校", "😀", r"\\", r#"\""#, r"\n", r"\t", r"\r", r"\/", r"\b", r"\f", r"\u0000",
    ];
    let piece = prop_oneof![
        200 => select(valid.to_vec()).prop_map(str::to_owned),
        20 => select(vec![r"\u00e9", r"\ud83d", r"\uDE00", r"\ud83d\ude00"]).prop_map(str::to_owned),
        10 => (0..80_usize).prop_map(|count| "x".repeat(count)),
        5 => (0..80_usize).prop_map(|count| r"\\".repeat(count)),
        1 => select(vec!["\\", "\"", "\n", "\0", "\\\x1f", r"\x", r"\u12", r"\u+123"]).prop_map(str::to_owned),
    ];
    prop::collection::vec(piece, 0..90).prop_map(|pieces| format!("\"{}\"", pieces.concat()))
}

fn values() -> impl Strategy<Value = String> {
    let scalars = vec![
        "null", "true", "false", "0", "-0", "12", "-1.50", "2e9", "3E-07", r#""""#, r#""a\"""#,
    ];
    select(scalars)
        .prop_map(str::to_owned)
        .prop_recursive(4, 24, 4, |inner| {
            let member = |(index, value)| format!("\"k{index}\" : {value}");
            (prop::collection::vec(inner, 0..4), any::<bool>()).prop_map(move |(items, is_list)| match is_list {
                true => format!("[{}]", items.join(",")),
                false => format!(
                    "{{{} }}",
                    items
                        .into_iter()
                        .enumerate()
                        .map(member)
                        .collect::<Vec<_>>()
                        .join(",\t")
                ),
            })
        })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, cases: 4000, ..ProptestConfig::default() })]

    #[test]
    fn strings_read_as_in_serde_json(json in strings()) {
        prop_assert_eq!(read::<String>(&json), serde_json::from_str(&without_lone_surrogates(&json)).ok());
    }

    #[test]
    fn a_slip_is_noticed_as_by_serde_json(
        json in values(),
        at: Index,
        dropped in 0..3_usize,
        stray in select(vec!["", ",", ":", "\"", "[", "]", "{", "}", "0", "-", "+", ".", "e", " ", "\x0c", "n"]),
    ) {
        let (before, after) = json.split_at(at.index(json.len() + 1));
        let json = [before, stray, after.get(dropped..).unwrap_or_default()].concat();
        let is_json = serde_json::from_str::<de::IgnoredAny>(&json).is_ok();
        prop_assert_eq!(read::<Field>(&json).is_some(), is_json);
        prop_assert_eq!(read::<EventPart<BTreeMap<String, Content>>>(&json).is_some(), is_json);
    }
}
