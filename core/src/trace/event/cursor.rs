//! A JSON reader that checks all of its text, and decodes only what it is asked for.
//!
//! serde_json stops at every escape, even in a string that it only skips, and that took half the time of a check.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use super::strings::{closing_quote, unescape};

/// How deep values are decoded. A deeper one is handed over as its text.
const MAX_DEPTH: u8 = 16;

/// What stands in for a flag or a number that its object gives twice, differently. No reader can use it as either.
const DISPUTED: &str = "[]";

/// The value that `text` starts with, and what follows it and its white space.
pub fn leading<'a, T: Deserialize<'a>>(text: &'a str) -> Option<(T, &'a str)> {
    let mut cursor = Cursor::new(text);
    let mut decoded = T::deserialize(&mut cursor);
    // Repeated keys are rare, so only a text that has one pays for the search.
    if let Err(DecodeError::RepeatedKey) = decoded {
        cursor = Cursor {
            resolves_repeats: true,
            ..Cursor::new(text)
        };
        decoded = T::deserialize(&mut cursor);
    }
    let value = decoded.ok()?;
    cursor.peek();
    Some((value, text.get(cursor.at..)?))
}

/// A position in a JSON text, which serde decodes from.
struct Cursor<'a> {
    text: &'a str,
    at: usize,
    depth: u8,
    /// What will close each open list or object of the value that is being skipped.
    closers: Vec<u8>,
    /// Whether each object is searched for repeated keys before it is decoded.
    resolves_repeats: bool,
}

#[derive(Debug)]
enum DecodeError {
    /// The text is not JSON, or not of the type that was asked for.
    Unexpected,
    /// An object has a key twice, so the text must be read again with `resolves_repeats`.
    RepeatedKey,
}

type Result<T> = std::result::Result<T, DecodeError>;

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            depth: 0,
            closers: Vec::new(),
            resolves_repeats: false,
        }
    }

    /// Moves to the next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Passes `byte` if it comes next, and says whether it did.
    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8) -> Result<()> {
        if self.take(byte) {
            Ok(())
        } else {
            Err(DecodeError::Unexpected)
        }
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// What is between the quotes of the next value.
    fn string(&mut self) -> Result<&'a str> {
        self.expect(b'"')?;
        let (start, end) = (
            self.at,
            self.at + closing_quote(self.rest()).ok_or(DecodeError::Unexpected)?,
        );
        self.at = end + 1;
        self.text.get(start..end).ok_or(DecodeError::Unexpected)
    }

    /// The text of the next value.
    fn value(&mut self) -> Result<&'a str> {
        self.peek();
        let start = self.at;
        loop {
            if !self.descend()? && !self.ascend()? {
                return self.text.get(start..self.at).ok_or(DecodeError::Unexpected);
            }
            if self.closers.last() == Some(&b'}') {
                self.string()?;
                self.expect(b':')?;
            }
        }
    }

    /// Enters a list or an object that has members, and says so, or else passes a whole value.
    fn descend(&mut self) -> Result<bool> {
        let closer = match self.peek() {
            Some(b'{') => b'}',
            Some(b'[') => b']',
            Some(b'"') => return self.string().and(Ok(false)),
            _ => return self.scalar().and(Ok(false)),
        };
        self.at += 1;
        let has_members = !self.take(closer);
        self.closers.extend(has_members.then_some(closer));
        Ok(has_members)
    }

    /// Leaves the lists and objects that end here, and says whether one goes on.
    fn ascend(&mut self) -> Result<bool> {
        while let Some(&closer) = self.closers.last() {
            if self.take(b',') {
                return Ok(true);
            }
            self.expect(closer)?;
            self.closers.pop();
        }
        Ok(false)
    }

    /// Passes a number, `true`, `false` or `null`.
    fn scalar(&mut self) -> Result<()> {
        let after = match self.rest() {
            [b'n', b'u', b'l', b'l', after @ ..]
            | [b't', b'r', b'u', b'e', after @ ..]
            | [b'f', b'a', b'l', b's', b'e', after @ ..] => after,
            [b'-', number @ ..] | number => after_number(number).ok_or(DecodeError::Unexpected)?,
        };
        self.at = self.text.len() - after.len();
        Ok(())
    }

    /// Enters the list or object that starts here.
    fn members(&mut self, closer: u8) -> Members<'_, 'a> {
        self.at += 1;
        self.depth += 1;
        Members {
            cursor: self,
            closer,
            is_first: true,
            resolved: None,
            is_disputed: false,
        }
    }

    /// Enters the object that starts here.
    fn object(&mut self) -> Result<Members<'_, 'a>> {
        let resolved = if self.resolves_repeats {
            Some(self.find_last_members()?)
        } else {
            None
        };
        Ok(Members {
            resolved,
            ..self.members(b'}')
        })
    }

    /// Looks ahead through the object that starts here, for the last member with each key.
    #[cold]
    fn find_last_members(&self) -> Result<LastMembers<'a>> {
        let mut ahead = Cursor {
            at: self.at,
            ..Cursor::new(self.text)
        };
        let mut members = ahead.members(b'}');
        let mut last = LastMembers::new();
        while members.has_more()? {
            let key = unescape(members.cursor.string()?);
            members.cursor.expect(b':')?;
            let value = members.cursor.value()?;
            let differs = last
                .get(&key)
                .is_some_and(|earlier| earlier.differs || earlier.value != value);
            last.insert(
                key,
                LastMember {
                    value,
                    end: members.cursor.at,
                    differs,
                },
            );
        }
        Ok(last)
    }
}

/// What follows the JSON number, without a sign, that `bytes` start with.
fn after_number(bytes: &[u8]) -> Option<&[u8]> {
    let mut rest = if let [b'0', rest @ ..] = bytes {
        rest
    } else {
        after_digits(bytes)?
    };
    if let [b'.', fraction @ ..] = rest {
        rest = after_digits(fraction)?;
    }
    match rest {
        [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] => after_digits(exponent),
        _ => Some(rest),
    }
}

/// What follows the digits that `bytes` start with, if there is at least one.
fn after_digits(bytes: &[u8]) -> Option<&[u8]> {
    let count = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    bytes.get(count..).filter(|_| count > 0)
}

/// A type that asks for a string gets it decoded. Any other gets what is no list or object as its JSON text, and a
/// newtype gets even those so.
impl<'a> Deserializer<'a> for &mut Cursor<'a> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.peek() {
            Some(b'{') if self.depth < MAX_DEPTH => visitor.visit_map(self.object()?),
            Some(b'[') if self.depth < MAX_DEPTH => visitor.visit_seq(self.members(b']')),
            _ => visitor.visit_borrowed_str(self.value()?),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.value()?)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.value()?;
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.peek() == Some(b'n') {
            self.scalar().and(visitor.visit_none())
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(&unescape(self.string()?))
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_string(visitor)
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct
        seq tuple tuple_struct map struct enum
    }
}

/// The inside of a list or an object. A visitor must go to its end.
struct Members<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    closer: u8,
    is_first: bool,
    /// The members that count, if this is an object that was searched for repeated keys.
    resolved: Option<LastMembers<'a>>,
    /// Whether the next value is to be read as [`DISPUTED`].
    is_disputed: bool,
}

type LastMembers<'a> = BTreeMap<Cow<'a, str>, LastMember<'a>>;

/// The member that counts among those of an object that share a key. It is the last, which is what agents act on.
struct LastMember<'a> {
    value: &'a str,
    end: usize,
    /// Whether an earlier one has another value.
    differs: bool,
}

impl Members<'_, '_> {
    /// Passes the members whose key comes again, and says whether another follows.
    #[cold]
    fn skip_to_counting_member(&mut self) -> Result<bool> {
        while self.has_more()? {
            let start = self.cursor.at;
            let key = unescape(self.cursor.string()?);
            self.cursor.expect(b':')?;
            self.cursor.value()?;
            if let Some(last) = self.resolved.as_ref().and_then(|resolved| resolved.get(&key))
                && last.end == self.cursor.at
            {
                self.is_disputed = last.differs && !last.value.starts_with(['"', '{', '[']);
                self.cursor.at = start;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Passes the comma before the next member, or the closing bracket, and says whether a member follows.
    fn has_more(&mut self) -> Result<bool> {
        if self.cursor.take(self.closer) {
            self.cursor.depth -= 1;
            return Ok(false);
        }
        if !std::mem::take(&mut self.is_first) {
            self.cursor.expect(b',')?;
        }
        Ok(true)
    }
}

impl<'a> SeqAccess<'a> for Members<'_, 'a> {
    type Error = DecodeError;

    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.has_more()? {
            seed.deserialize(&mut *self.cursor).map(Some)
        } else {
            Ok(None)
        }
    }
}

impl<'a> MapAccess<'a> for Members<'_, 'a> {
    type Error = DecodeError;

    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let has_more = if self.resolved.is_some() {
            self.skip_to_counting_member()?
        } else {
            self.has_more()?
        };
        if has_more {
            seed.deserialize(&mut *self.cursor).map(Some)
        } else {
            Ok(None)
        }
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value> {
        self.cursor.expect(b':')?;
        if self.is_disputed {
            self.cursor.value()?;
            return seed.deserialize(&mut Cursor::new(DISPUTED));
        }
        seed.deserialize(&mut *self.cursor)
    }
}

impl de::Error for DecodeError {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::Unexpected
    }

    fn duplicate_field(_: &'static str) -> Self {
        Self::RepeatedKey
    }
}

impl std::error::Error for DecodeError {}

impl fmt::Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("not the JSON that was expected")
    }
}
