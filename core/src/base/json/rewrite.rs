//! From text to its canonical form in one pass, without a tree of values, which would take most of the time.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::canonical::{write_number, write_string};
use super::parse::refuse_rounded_integers;
use super::{MAX_DEPTH, MAX_SAFE_INTEGER, canonical, canonical_without, parse, parse_object, utf8, utf16_order};
use crate::base::error::Invalid;

/// The canonical form of what [`parse`] reads. With `left_out`, that is an object, and it loses that top-level key.
pub fn canonical_of_text(bytes: &[u8], left_out: Option<&str>) -> Result<Vec<u8>, Invalid> {
    if let Some(rewritten) = rewrite(utf8(bytes)?, left_out) {
        return Ok(rewritten);
    }
    // The strict reader has the words for whatever is wrong.
    match left_out {
        Some(key) => Ok(canonical_without(&parse_object(bytes)?, key)),
        None => Ok(canonical(&parse(bytes)?)),
    }
}

/// The canonical form, or `None` if anything is wrong with the text.
fn rewrite<'t>(text: &'t str, left_out: Option<&'t str>) -> Option<Vec<u8>> {
    let mut rewriter = Rewriter {
        out: Vec::with_capacity(text.len()),
        left_out,
        ..Rewriter::default()
    };
    let mut reader = serde_json::Deserializer::from_str(text);
    rewriter.deserialize(&mut reader).ok()?;
    reader.end().ok()?;

    if rewriter.has_large_number {
        refuse_rounded_integers(text).ok()?;
    }
    if left_out.is_some() && !rewriter.out.starts_with(b"{") {
        return None;
    }
    Some(rewriter.out)
}

/// Writes each value as it is read, and sorts the members of an object when it closes.
#[derive(Default)]
struct Rewriter<'t> {
    out: Vec<u8>,
    /// The members of every object that is still open, the innermost last.
    members: Vec<Member<'t>>,
    /// Where an object is put in order.
    sorted: Vec<u8>,
    left_out: Option<&'t str>,
    depth: usize,
    has_large_number: bool,
}

struct Member<'t> {
    key: Cow<'t, str>,
    /// Where `"key":value,` is in the output.
    span: Range<usize>,
}

/// The key of a member. It is borrowed unless it was written with an escape.
#[derive(Deserialize)]
struct Key<'t>(#[serde(borrow)] Cow<'t, str>);

impl Rewriter<'_> {
    fn open<E: Error>(&mut self, bracket: u8) -> Result<(), E> {
        self.depth += 1;
        self.out.push(bracket);
        if self.depth > MAX_DEPTH {
            Err(E::custom("too deep"))
        } else {
            Ok(())
        }
    }

    /// Ends a list or an object. Every item is written with a comma after it, and the last gives way to the bracket.
    fn close(&mut self, bracket: u8) {
        self.depth -= 1;
        self.out.pop_if(|last| *last == b',');
        self.out.push(bracket);
    }

    /// Writes a string that was read with no escape, and so needs none.
    fn write_plain(&mut self, text: &str) {
        self.out.push(b'"');
        self.out.extend_from_slice(text.as_bytes());
        self.out.push(b'"');
    }

    /// Sorts the members from `first` on, which fill the output from `start` on.
    fn sort_members<E: Error>(&mut self, first: usize, start: usize) -> Result<(), E> {
        let members = self.members.get_mut(first..).unwrap_or_default();
        members.sort_unstable_by(|left, right| utf16_order(&left.key, &right.key));
        if !members.is_sorted_by(|left, right| left.key != right.key) {
            return Err(E::custom("a key occurs twice"));
        }

        let is_outermost = self.depth == 1;
        self.sorted.clear();
        for member in self.members.drain(first..) {
            if is_outermost && self.left_out == Some(&member.key) {
                continue;
            }
            let written = self.out.get(member.span).unwrap_or_default();
            self.sorted.extend_from_slice(written);
        }
        self.out.truncate(start);
        self.out.extend_from_slice(&self.sorted);
        Ok(())
    }
}

impl<'t> DeserializeSeed<'t> for &mut Rewriter<'t> {
    type Value = ();

    fn deserialize<D: Deserializer<'t>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'t> Visitor<'t> for &mut Rewriter<'t> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.out.extend_from_slice(b"null");
        Ok(())
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.out.extend_from_slice(if value { b"true" } else { b"false" });
        Ok(())
    }

    fn visit_borrowed_str<E>(self, text: &'t str) -> Result<(), E> {
        self.write_plain(text);
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        write_string(&mut self.out, text);
        Ok(())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        if value > MAX_SAFE_INTEGER {
            return self.visit_f64(value as f64);
        }
        serde_json::to_writer(&mut self.out, &value).map_err(E::custom)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.has_large_number |= value.abs() > MAX_SAFE_INTEGER as f64;
        write_number(&mut self.out, value);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut access: A) -> Result<(), A::Error> {
        self.open(b'[')?;
        while access.next_element_seed(&mut *self)?.is_some() {
            self.out.push(b',');
        }
        self.close(b']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'t>>(self, mut access: A) -> Result<(), A::Error> {
        self.open(b'{')?;
        let first = self.members.len();
        let start = self.out.len();
        while let Some(Key(key)) = access.next_key()? {
            let from = self.out.len();
            match &key {
                Cow::Borrowed(plain) => self.write_plain(plain),
                Cow::Owned(escaped) => write_string(&mut self.out, escaped),
            }
            self.out.push(b':');
            access.next_value_seed(&mut *self)?;
            self.out.push(b',');
            self.members.push(Member {
                key,
                span: from..self.out.len(),
            });
        }
        self.sort_members(first, start)?;
        self.close(b'}');
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn good_text_needs_no_second_reading() {
        let text = r#"{"seal": [1], "b": {"seal": 1e21, "\n": [[], {}, ","]}, "\u0061": [-0, 1.50, "\/\u001f", null]}"#;
        let expected = r#"{"a":[0,1.5,"/\u001f",null],"b":{"\n":[[],{},","],"seal":1e+21}}"#;
        assert_eq!(rewrite(text, Some("seal")), Some(expected.into()));
        assert_eq!(rewrite(r#"{"seal":1}"#, Some("seal")), Some("{}".into()));
    }

    #[test]
    fn it_refuses_what_the_strict_reader_does_in_the_same_words() {
        let too_deep = format!("{{\"a\":{}{}}}", "[".repeat(MAX_DEPTH), "]".repeat(MAX_DEPTH));
        let repeated = [r#"{"a":{"b":1,"c":2,"\u0062":3}}"#, r#"{"seal":1,"seal":1}"#];
        let rounded = [r#"{"a":9007199254740993}"#, r#"{"seal":-100000000000000000001}"#];
        for text in [&too_deep, r#"{"\ud800":1}"#, "{} {}", "[]", ""]
            .into_iter()
            .chain(repeated)
            .chain(rounded)
        {
            let refusal = parse_object(text.as_bytes()).unwrap_err();
            assert_eq!(canonical_of_text(text.as_bytes(), Some("seal")), Err(refusal));
        }
    }
}
