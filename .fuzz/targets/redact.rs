//! No text around a secret lets it through, no line moves, and scrubbed JSON is still JSON.
#![no_main]

use agentkit_core::base::json;
use agentkit_core::base::redact::{self, Redactor, Scrubber};

const VALUE: &str = "correct-horse-battery";
const TOKEN: &str = "ghp_0123456789abcdefghijklmnop";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let environment = [("API_TOKEN".to_owned(), VALUE.to_owned())];
    let (before, after) = text.split_once('\x0c').unwrap_or((text, text));
    let spiked = format!("{before}{VALUE}{after} {TOKEN} {before}");
    let mut scrubber = Scrubber::for_environment(&environment);
    scrubber.learn(text);
    for redacted in [
        Redactor::for_environment(&environment).text(&spiked).into_owned(),
        scrubber.text(&spiked),
    ] {
        assert!(!redacted.contains(VALUE), "{redacted}");
        // The text may hold the token's letters inside a longer word, which is no token.
        assert!(!redacted.contains(TOKEN) || text.contains(TOKEN), "{redacted}");
    }
    drop(redact::prose(text));
    assert_eq!(scrubber.text(text).matches('\n').count(), text.matches('\n').count());
    if json::parse_object(text.as_bytes()).is_ok() {
        json::check_syntax(scrubber.json(text).trim_start_matches('\u{feff}')).unwrap();
    }
});
