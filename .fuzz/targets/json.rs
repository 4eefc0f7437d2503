//! The strict reader accepts nothing that serde_json refuses, and what it accepts survives both ways of writing it.
#![no_main]

use agentkit_core::base::json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(value) = json::parse(bytes) else { return };
    let lenient = serde_json::from_str(json::utf8(bytes).unwrap()).unwrap();
    assert!(json::equal(&value, &lenient));
    let canonical = json::canonical(&value);
    for written in [canonical.clone(), json::pretty(&value).into_bytes()] {
        assert_eq!(json::canonical(&json::parse(&written).unwrap()), canonical);
    }
});
