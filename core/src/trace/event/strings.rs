//! JSON strings, which are nearly all of a trace.
//!
//! Agents written in JavaScript cut strings in the middle of a surrogate pair. What is left reads as U+FFFD.

use std::borrow::Cow;

use memchr::memmem;
use wide::{u8x16, u8x64};

use crate::base::blocks::{BLOCK, block, mask_of, positions, take_lowest};
use crate::trace::lines::decode;

/// The length of `\u0041`.
const UNICODE_ESCAPE_BYTES: usize = 6;

/// For each character that can follow a backslash, but `u`, the byte that the two stand for. For any other, zero.
static ESCAPES: [u8; 256] = {
    let mut table = [0; 256];
    let mut pairs: &[[u8; 2]] = &[
        *b"\"\"", *b"\\\\", *b"//", *b"b\x08", *b"f\x0c", *b"n\n", *b"r\r", *b"t\t",
    ];
    #[expect(clippy::indexing_slicing, reason = "a fault here would not compile")]
    while let [[letter, byte], rest @ ..] = pairs {
        (table[*letter as usize], pairs) = (*byte, rest);
    }
    table
};

/// Where the string that `bytes` start inside of has its closing quote, if it is valid up to there.
#[inline(always)]
pub fn closing_quote(bytes: &[u8]) -> Option<usize> {
    // Most strings are keys and short words.
    if let Some(&start) = bytes.first_chunk() {
        let (start, splat) = (u8x16::from_array(start), u8x16::splat);
        let special = start.simd_eq(splat(b'"')) | start.simd_eq(splat(b'\\')) | start.simd_lt(splat(b' '));
        let first = special.to_bitmask().trailing_zeros() as usize;
        if first < 16 && bytes.get(first) == Some(&b'"') {
            return Some(first);
        }
    }
    far_closing_quote(bytes)
}

/// [`closing_quote`] for a string of any length. The commonest escapes cost nothing here.
///
/// The zeros past the end of `bytes` stop it, as any control character does.
fn far_closing_quote(bytes: &[u8]) -> Option<usize> {
    let (mut start, mut carry) = (0, 0);
    loop {
        let block = block(bytes, start);
        let (quotes, backslashes) = (mask_of(block, b'"'), mask_of(block, b'\\'));
        let escaped = escaped(backslashes.to_bitmask(), &mut carry);
        let stops = (quotes | block.simd_lt(u8x64::splat(b' '))).to_bitmask() & !escaped;
        let common = (quotes | backslashes | mask_of(block, b'n') | mask_of(block, b't')).to_bitmask();
        let up_to_first_stop = stops ^ stops.wrapping_sub(1);
        let mut rare = escaped & !common & up_to_first_stop;
        while rare != 0 {
            let letter = start + take_lowest(&mut rare);
            if simple_escape(bytes, letter - 1).is_none() {
                code_unit(bytes, letter - 1)?;
            }
        }
        if stops != 0 {
            let stop = start + stops.trailing_zeros() as usize;
            return (bytes.get(stop) == Some(&b'"')).then_some(stop);
        }
        start += BLOCK;
    }
}

/// The bytes of a block that follow an odd run of backslashes. `carry` is 1 if the first does, and is set for the next
/// block. As in simdjson, one subtraction ripples through each run and leaves its parity just past its end.
#[inline(always)]
fn escaped(backslashes: u64, carry: &mut u64) -> u64 {
    const ODD_BITS: u64 = 0xAAAA_AAAA_AAAA_AAAA;
    let openers = backslashes & !*carry;
    let parity = (openers << 1 | ODD_BITS).wrapping_sub(openers) ^ ODD_BITS;
    let escaped = parity ^ (backslashes | *carry);
    *carry = (parity & backslashes) >> 63;
    escaped
}

/// The text that `inner`, all that is between the quotes of a valid string, stands for.
pub fn unescape(inner: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\\', inner.as_bytes()).is_none() {
        inner.into()
    } else {
        unescaped(inner.as_bytes()).into()
    }
}

/// [`unescape`] for a string that has a backslash.
fn unescaped(source: &[u8]) -> String {
    let mut buffer = vec![0; source.len() + BLOCK];
    let (mut read, mut written) = (0, 0);
    for backslash in positions(source, b'\\') {
        // It may be a part of the last escape.
        let Some(run) = backslash.checked_sub(read) else {
            continue;
        };
        let room = buffer.get_mut(written..).unwrap_or_default();
        copy(source.get(read..).unwrap_or_default(), room, run);
        let room = room.get_mut(run..).unwrap_or_default();
        let (width, length) = match (simple_escape(source, backslash), room.first_mut()) {
            (Some(byte), Some(slot)) => {
                *slot = byte;
                (2, 1)
            }
            _ => {
                let (character, width) = character(source, backslash);
                (width, character.encode_utf8(room).len())
            }
        };
        (read, written) = (backslash + width, written + run + length);
    }
    buffer.truncate(written);
    buffer.extend_from_slice(source.get(read..).unwrap_or_default());
    decode(&buffer).into_owned()
}

/// Copies at least `length` bytes. A whole block takes a few instructions, and an exact length a call of the host.
#[inline(always)]
fn copy(from: &[u8], to: &mut [u8], length: usize) {
    if let (Some(from), Some(to), ..=BLOCK) = (from.first_chunk::<BLOCK>(), to.first_chunk_mut::<BLOCK>(), length) {
        *to = u8x64::from_array(*from).to_array();
    } else if let (Some(from), Some(to)) = (from.get(..length), to.get_mut(..length)) {
        to.copy_from_slice(from);
    }
}

/// The byte that the backslash at `at` and one more character stand for.
#[inline(always)]
fn simple_escape(bytes: &[u8], at: usize) -> Option<u8> {
    ESCAPES
        .get(usize::from(*bytes.get(at + 1)?))
        .copied()
        .filter(|byte| *byte != 0)
}

/// The UTF-16 unit of the `\u` escape at `at`.
fn code_unit(bytes: &[u8], at: usize) -> Option<u16> {
    let [b'\\', b'u', digits @ ..] = bytes.get(at..)?.first_chunk::<UNICODE_ESCAPE_BYTES>()? else {
        return None;
    };
    digits.iter().try_fold(0, |unit, digit| {
        Some(unit << 4 | char::from(*digit).to_digit(16)? as u16)
    })
}

/// The character of the one or two `\u` escapes at `at`, and how many bytes they take.
fn character(bytes: &[u8], at: usize) -> (char, usize) {
    let units = [at, at + UNICODE_ESCAPE_BYTES]
        .into_iter()
        .map_while(|at| code_unit(bytes, at));
    let character = char::decode_utf16(units)
        .next()
        .and_then(Result::ok)
        .unwrap_or(char::REPLACEMENT_CHARACTER);
    (character, character.len_utf16() * UNICODE_ESCAPE_BYTES)
}

/// JSON text for a stricter reader: each escape of half a surrogate pair has become that of U+FFFD.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let (bytes, mut mended, mut read) = (json.as_bytes(), Cow::Borrowed(json), 0);
    let is_escaped = |at: usize| json.bytes().take(at).rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
    for at in memmem::find_iter(bytes, b"\\u") {
        if at >= read && matches!(code_unit(bytes, at), Some(0xD800..=0xDFFF)) && !is_escaped(at) {
            let (character, width) = character(bytes, at);
            read = at + width;
            if character == char::REPLACEMENT_CHARACTER {
                mended.to_mut().replace_range(at..read, "\\ufffd");
            }
        }
    }
    mended
}
