//! Credentials in URLs and in HTTP headers.

use base64ct::{Base64Unpadded, Encoding};

use super::cursor::{TextCursor, TextSpan, is_base64, is_in_a_name, is_unquoted};
use super::found::FoundSecret;
use super::literal::{is_code, is_generated, is_placeholder};
use super::words::{has_common_word, is_among, is_common, is_number, is_random, words};

/// How many cookies of one header are read.
const MAX_COOKIES: usize = 32;

/// The password in `scheme://user:password@host`, or a token in the user's place.
pub fn url_credential(_: TextCursor<'_>, start: TextCursor<'_>) -> Option<FoundSecret> {
    // A quote may be in a password, and an authority is read once, since it ends at the next cue's `/`.
    let in_authority = |byte| byte > b' ' && !b"/\\\"`<>".contains(&byte);
    let user_end = start.skip_while(|byte| in_authority(byte) && !matches!(byte, b':' | b'@'));
    let name = start.text_until(user_end);
    let is_token = name.len() >= 20 && is_random(name) && !is_placeholder(name);
    let Some(password) = user_end.after(":") else {
        return (is_token && user_end.is_at(b"@")).then(|| FoundSecret::likely(start.at..user_end.at));
    };

    let mut end = password.skip_while(in_authority);
    let authority = password.text_until(end);
    if !is_number(authority) && !authority.iter().any(|byte| b"@]${".contains(byte)) {
        // A password in Base64 may hold a `/`, though a URL should not.
        end = end.word(is_base64).end().skip("@");
    }
    let length = password.text_until(end).iter().rposition(|byte| *byte == b'@')?;
    if is_token {
        return Some(FoundSecret::likely(start.at..password.at + length));
    }
    password_before_host(password, length)
}

/// The password in `user:password@tcp(host)`, as Go's MySQL driver takes it.
pub fn go_address_password(at_sign: TextCursor<'_>, _: TextCursor<'_>) -> Option<FoundSecret> {
    let mut backwards = at_sign
        .before()
        .iter()
        .rev()
        .take(64)
        .take_while(|byte| is_unquoted(**byte));
    let length = backwards.position(|byte| *byte == b':')?;
    password_before_host(at_sign.back(length)?, length)
}

/// The password in `jdbc:oracle:thin:user/password@host`.
pub fn oracle_password(_: TextCursor<'_>, driver: TextCursor<'_>) -> Option<FoundSecret> {
    let user = driver.word(is_in_a_name).end().after(":")?;
    let password = user
        .word(is_in_a_name)
        .end()
        .after("/")?
        .word(|byte| is_unquoted(byte) && byte != b'@');
    password.end().after("@")?;
    password_before_host(password.start, password.bytes.len())
}

/// The password in a URL that is percent-encoded, as it is in another URL's query.
pub fn encoded_url_password(_: TextCursor<'_>, user: TextCursor<'_>) -> Option<FoundSecret> {
    let start = user
        .word(|byte| is_in_a_name(byte) || b"-.".contains(&byte))
        .end()
        .after_any_case("%3A")?;
    let rest = start.word(|byte| is_in_a_name(byte) || b"-.~%".contains(&byte));
    let length = rest
        .bytes
        .windows(3)
        .position(|escape| matches!(escape, b"%40" | b"%2F" | b"%2f"))?;
    start.forward(length).after("%40")?;
    password_before_host(start, length)
}

/// The `length` bytes at `start` as a password, unless they only say that one belongs there.
fn password_before_host(start: TextCursor<'_>, length: usize) -> Option<FoundSecret> {
    let password = start.rest().get(..length)?;
    let names_itself = is_among(
        password,
        &["", "pass", "password", "passwd", "pw", "pwd", "secret", "token"],
    );
    if names_itself || is_placeholder(password) {
        return None;
    }
    Some(FoundSecret {
        is_sure: is_random(password),
        ..FoundSecret::likely(start.at..start.at + length)
    })
}

/// What follows `Bearer`, unless it is the next word of a sentence.
pub fn bearer(start: TextCursor<'_>, end: TextCursor<'_>) -> Option<FoundSecret> {
    if !start.starts_a_word() {
        return None;
    }
    let token = credential(end.after_blanks()?)?;
    if !is_generated(token.bytes) && (is_a_name(token.bytes) || is_in_a_sentence(start, token)) {
        return None;
    }
    Some(FoundSecret {
        replacement: "Bearer [REDACTED]",
        ..FoundSecret::likely(start.at..token.range().end)
    })
}

/// Whether a word is a name such as `my_token` or `token123`.
fn is_a_name(word: &[u8]) -> bool {
    let has_digits = word.iter().any(u8::is_ascii_digit);
    let is_one_run = word.iter().all(u8::is_ascii_alphanumeric);
    if has_digits && is_one_run {
        word.len() > 3 && words(word).all(is_common)
    } else {
        has_common_word(word)
    }
}

/// Whether `bearer` and the `next` word read as a part of a sentence.
fn is_in_a_sentence(bearer: TextCursor<'_>, next: TextSpan<'_>) -> bool {
    let is_in_lower_case = bearer.is_at(b"b");
    if next.bytes.iter().all(u8::is_ascii_alphabetic) {
        return is_in_lower_case || !next.end().ends_a_line();
    }
    let is_in_a_compound = |byte: &u8| byte.is_ascii_alphabetic() || b"-/".contains(byte);
    if next.bytes.iter().all(is_in_a_compound) {
        return is_in_lower_case;
    }
    is_number(next.bytes) && next.bytes.len() < 6
}

/// What follows `Basic`, if it is a user and a password in Base64.
pub fn basic(_: TextCursor<'_>, start: TextCursor<'_>) -> Option<FoundSecret> {
    let encoded = start.word(is_base64);
    let unpadded = encoded.without_last(b"=").bytes;
    let decoded = Base64Unpadded::decode_vec(str::from_utf8(unpadded).ok()?).ok()?;
    let is_a_pair = decoded.len() >= 6 && decoded.contains(&b':') && decoded.iter().all(u8::is_ascii_graphic);
    is_a_pair.then(|| FoundSecret::likely(encoded.range()))
}

/// The credential in the value of an `Authorization` header, after a scheme of any name.
pub fn after_scheme(value: TextCursor<'_>) -> Option<FoundSecret> {
    let scheme = value.skip_quote().word(|byte| is_in_a_name(byte) || byte == b'-');
    if scheme.bytes.is_empty() || scheme.bytes.eq_ignore_ascii_case(b"bearer") {
        return None;
    }
    let token = credential(scheme.end().after(" ")?.skip_blanks())?;
    let is_mixed = token.bytes.iter().any(u8::is_ascii_digit) && token.bytes.iter().any(u8::is_ascii_alphabetic);
    let is_secret = is_random(token.bytes) || (token.bytes.len() >= 8 && is_mixed && !has_common_word(token.bytes));
    is_secret.then(|| FoundSecret::likely(token.range()))
}

/// The word after the name of a scheme, unless it is code, a placeholder or a parameter.
fn credential(start: TextCursor<'_>) -> Option<TextSpan<'_>> {
    let token = start.word(|byte| is_unquoted(byte) && byte.is_ascii() && !b"<>".contains(&byte));
    let token = token.without_last(b".,;:!?)]}*");

    // A challenge has parameters in this place, such as `realm=`.
    let is_a_parameter = token.bytes.ends_with(b"=")
        && token.bytes.len() < 20
        && !is_random(token.bytes)
        && token.without_last(b"=").bytes.iter().all(u8::is_ascii_alphabetic);
    let opens_a_word = token.bytes.first().is_some_and(u8::is_ascii_alphanumeric) || is_random(token.bytes);
    let is_a_call = is_code(token.bytes) && token.bytes.contains(&b'(');
    let is_literal = !is_placeholder(token.bytes) && !is_a_call;
    (token.bytes.len() >= 3 && opens_a_word && is_literal && !is_a_parameter).then_some(token)
}

/// Adds the generated values in a `Cookie` or `Set-Cookie` header to `found`.
pub fn cookies(value: TextCursor<'_>, found: &mut Vec<FoundSecret>) {
    let mut next = value.skip_quote();
    for _ in 0..MAX_COOKIES {
        let name = next.word(|byte| is_in_a_name(byte) || matches!(byte, b'-' | b'.'));
        let Some(start) = name.end().after("=") else { return };
        let value = start.word(|byte| is_unquoted(byte) && byte != b';');
        let mut end = value.end();
        if is_random(value.bytes) && !is_placeholder(value.bytes) {
            end = start.forward(value.range().len());
            found.push(FoundSecret::likely(start.at..end.at));
        }
        let Some(after) = end.after(";") else { return };
        next = after.skip_blanks();
    }
}
