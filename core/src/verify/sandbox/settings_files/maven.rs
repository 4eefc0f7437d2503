//! Takes the secrets out of Maven's `settings.xml`.

use super::secrets::{may_hold_a_secret, names_a_variable, without_logins};

/// The elements that are left out whole. People choose the names of properties, so none tells a secret.
const LEFT_OUT: &[&str] = &[
    "properties",
    "configuration",
    "localRepository",
    "privateKey",
    "passphrase",
];

/// The elements of a login. A token may stand in either.
const LOGIN: &[&str] = &["username", "password"];

/// The text without comments and secrets, or `None` if it has one in an element that is not known here.
pub(super) fn harmless(text: &str, variables: &[(String, String)]) -> Option<String> {
    let mut rest = without_spans(text, "<!--", "-->", &|_| true);
    for name in LEFT_OUT {
        rest = without_elements(&rest, name, &|_| true);
    }
    rest = without_logins(&rest);

    let mut to_judge = without_elements(&rest, "id", &|_| true);
    for name in LOGIN {
        rest = without_elements(&rest, name, &|value| !names_a_variable(value, variables));
        to_judge = without_elements(&to_judge, name, &|_| true);
    }
    (!to_judge.lines().any(may_hold_a_secret)).then_some(rest)
}

/// Whether the text has a login outside its comments, which are full of examples as Maven ships it.
pub(super) fn has_login(text: &str) -> bool {
    let settings = without_spans(text, "<!--", "-->", &|_| true);
    let settings = without_elements(&settings, "password", &|value| value.starts_with("${"));
    let has_element = |name: &&str| settings.contains(&format!("<{name}>"));
    ["password", "passphrase", "httpHeaders"].iter().any(has_element) || without_logins(&settings) != settings
}

fn without_elements(text: &str, name: &str, is_dropped: &dyn Fn(&str) -> bool) -> String {
    without_spans(text, &format!("<{name}>"), &format!("</{name}>"), is_dropped)
}

/// The text without each span from `start` to `end` whose inside `is_dropped`. A span that is not closed takes the rest.
fn without_spans(text: &str, start: &str, end: &str, is_dropped: &dyn Fn(&str) -> bool) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, from_inside)) = rest.split_once(start) {
        let (inside, after) = from_inside.split_once(end).unwrap_or((from_inside, ""));
        kept += before;
        if !is_dropped(inside) {
            kept.extend([start, inside, end]);
        }
        rest = after;
    }
    kept + rest
}
