//! The lines of private keys, wherever they turn up: an agent may read one from its middle, or only its end.
//!
//! A line is known by the markers that it was seen with. Without any, its shape must do: Base64 that looks random, is
//! as wide as a key's lines are, and has its line to itself. The hashes in lock files have other widths, one case of
//! letters, or a name in front.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};

use super::cursor::is_base64;
use super::lines::lines_with_endings;

/// The widths of a key's lines: in PEM and OpenPGP, and in OpenSSH.
const WIDTHS: [usize; 2] = [64, 70];

/// Whoever wrapped a key, its lines are no shorter, but for the last.
const MIN_LINE_BYTES: usize = 40;

/// A shorter last line would be found all over a trace.
const MIN_LAST_LINE_BYTES: usize = 8;

/// A key's headers take a few lines. After more, its heading was only quoted, as in source code.
const MAX_OTHER_LINES: usize = 8;

/// The lines of Base64 that have been seen, by what they were seen to be.
#[derive(Default)]
pub struct KeyLines {
    /// The lines of private keys.
    private: BTreeSet<String>,
    /// The lines of certificates and the like, which have the same shape.
    public: BTreeSet<String>,
    /// Short lines that end a block with no marker. Its full lines are known by their shape.
    suspect: BTreeSet<String>,
}

/// What a marker says of the lines beside it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    Private,
    Public,
}

/// A line such as `-----BEGIN PRIVATE KEY-----`.
enum Marker {
    Begin(Label),
    End(Label),
}

/// Lines of Base64 that belong together.
#[derive(Default)]
struct Block<'a> {
    heading: Option<Label>,
    lines: Vec<&'a str>,
    /// How many lines of other text have followed them.
    other_lines: usize,
}

impl KeyLines {
    /// The lines of the keys and certificates in `text`.
    pub fn from_text(text: &str) -> Self {
        let mut lines = Self::default();
        lines.learn(text);
        lines
    }

    /// Adds the lines of the keys and certificates in `text`.
    pub fn learn(&mut self, text: &str) {
        let has_key_shape = || runs(text, WIDTHS[0]).any(|run| is_shaped_like_a_key(text, &run));
        if !(has_marker(text.as_bytes()) || has_key_shape()) {
            return;
        }

        let mut block = Block::default();
        for (line, _) in lines_with_endings(text) {
            let goes_on = block.read_line(line.split("-----").next().unwrap_or(line));
            match Marker::last_in(line) {
                Some(Marker::Begin(label)) => {
                    self.add(std::mem::take(&mut block), None);
                    block.heading = Some(label);
                }
                Some(Marker::End(label)) => self.add(std::mem::take(&mut block), Some(label)),
                None if goes_on => {}
                None => self.add(std::mem::take(&mut block), None),
            }
        }
        self.add(block, None);
    }

    /// Adds the lines of a block that has ended, with the label of its `END` marker if it has one.
    fn add(&mut self, block: Block<'_>, footing: Option<Label>) {
        let (set, lines) = match ([block.heading, footing], block.lines.as_slice()) {
            (labels, all) if labels.contains(&Some(Label::Private)) => (&mut self.private, all),
            // It takes both markers, since a certificate that is cut short can be followed by anything.
            ([Some(Label::Public), Some(Label::Public)], all) => (&mut self.public, all),
            ([None, None], [.., full, last]) if is_short_end(full, last) => {
                (&mut self.suspect, std::slice::from_ref(last))
            }
            _ => return,
        };
        set.extend(lines.iter().map(|line| (*line).to_owned()));
    }

    /// Whether `run` is a line of a private key, or holds one, as it does when the lines were joined.
    fn knows_as_private(&self, run: &str) -> bool {
        let starts_with_a_line = |rest: &str| {
            let nearest = self
                .private
                .range::<str, _>((Bound::Unbounded, Bound::Included(rest)))
                .next_back();
            nearest.is_some_and(|line| rest.starts_with(line.as_str()))
        };
        let last_start = run.len().saturating_sub(MIN_LINE_BYTES);
        !self.private.is_empty()
            && (0..=last_start)
                .filter_map(|start| run.get(start..))
                .any(starts_with_a_line)
    }
}

/// Whether `last` could be the last line of a key whose line before it is `full`.
fn is_short_end(full: &str, last: &str) -> bool {
    is_shaped_like_a_key(full, &(0..full.len())) && last.len() < full.len()
}

/// Whether anything could be learned from the markers in these bytes.
pub fn has_marker(bytes: &[u8]) -> bool {
    ["PRIVATE KEY", "-----END "]
        .iter()
        .any(|marker| memchr::memmem::find(bytes, marker.as_bytes()).is_some())
}

/// The lines of private keys in `text`.
pub fn find<'a>(text: &'a str, known: &'a [&KeyLines]) -> impl Iterator<Item = Range<usize>> + 'a {
    let goes_by_shape = known
        .iter()
        .all(|lines| lines.private.is_empty() && lines.suspect.is_empty());
    let shortest = if goes_by_shape { WIDTHS[0] } else { MIN_LAST_LINE_BYTES };
    runs(text, shortest).filter_map(move |run| {
        let body = body(text, &run);
        let is_suspect = is_shaped_like_a_key(text, &run) || known.iter().any(|lines| lines.suspect.contains(body));
        let is_known_private = known.iter().any(|lines| lines.knows_as_private(body));
        let is_known_public = || known.iter().any(|lines| lines.public.contains(body));
        let is_private = is_known_private || (is_suspect && !is_known_public());
        is_private.then(|| run.end - body.len()..run.end)
    })
}

impl Marker {
    fn last_in(line: &str) -> Option<Self> {
        line.rmatch_indices("-----").find_map(|(at, dashes)| {
            let (word, rest) = line.get(at + dashes.len()..)?.split_once(' ')?;
            let is_private = rest.split_once("-----")?.0.contains("PRIVATE KEY");
            let label = if is_private { Label::Private } else { Label::Public };
            match word {
                "BEGIN" => Some(Self::Begin(label)),
                "END" => Some(Self::End(label)),
                _ => None,
            }
        })
    }
}

impl<'a> Block<'a> {
    /// Takes the Base64 in a line, and says whether the block may go on after it.
    fn read_line(&mut self, line: &'a str) -> bool {
        let follows_a_line = self.other_lines == 0 && !self.lines.is_empty();
        let count_before = self.lines.len();
        for run in runs(line, MIN_LAST_LINE_BYTES) {
            if could_be_in_a_key(line, &run, follows_a_line) {
                self.lines.push(body(line, &run));
            }
        }

        if self.lines.len() > count_before {
            self.other_lines = 0;
        } else if line.contains(char::is_alphabetic) {
            // What has no letter, such as the number in front of a line, does not count.
            self.other_lines += 1;
        }
        let allowed = if self.heading.is_some() { MAX_OTHER_LINES } else { 0 };
        self.other_lines <= allowed
    }
}

/// Whether a run of Base64 could be a line of a key. Less is asked of one that directly follows such a line.
fn could_be_in_a_key(line: &str, run: &Range<usize>, follows_a_line: bool) -> bool {
    let body = body(line, run);
    if body.len() >= MIN_LINE_BYTES {
        if follows_a_line {
            return body.contains(char::is_uppercase) && body.contains(char::is_lowercase);
        }
        // A long name or path may follow a heading that is only mentioned.
        return looks_random(body);
    }
    if body.len() < MIN_LAST_LINE_BYTES {
        return false;
    }

    // A logger may put anything in front of each line, so there a last line is known by its length.
    let ends_the_line = line.get(run.end..).is_some_and(|rest| rest.trim().is_empty());
    if follows_a_line && ends_the_line && body.len().is_multiple_of(4) && looks_random(body) {
        return true;
    }
    let could_be_last = looks_random(body) || (follows_a_line && body.contains(char::is_uppercase));
    could_be_last && stands_alone(line, run)
}

/// The stretches of Base64's characters that have at least this length. It skips most of any other text.
fn runs(text: &str, length: usize) -> impl Iterator<Item = Range<usize>> {
    let is_foreign = |byte: &u8| !is_base64(*byte);
    let bytes = text.as_bytes();
    let mut from = 0;
    std::iter::from_fn(move || {
        while let Some(foreign) = bytes.get(from..from + length)?.iter().rposition(is_foreign) {
            from += foreign + 1;
        }
        let mut start = from;
        let length = bytes.get(start..)?.iter().position(is_foreign);
        from = length.map_or(bytes.len(), |length| start + length);

        // The letter of an escape such as `\n` is no part of the run.
        if bytes.get(..=start).is_some_and(ends_in_an_escape) {
            start += 1;
        }
        Some(start..from)
    })
}

fn ends_in_an_escape(bytes: &[u8]) -> bool {
    matches!(bytes, [.., b'\\', b'n' | b'r' | b't'])
}

/// The Base64 of a run. A `+` in front is left out, and so left in place: it may be a diff's mark.
fn body<'a>(text: &'a str, run: &Range<usize>) -> &'a str {
    text.get(run.clone()).unwrap_or_default().trim_start_matches('+')
}

fn is_shaped_like_a_key(text: &str, run: &Range<usize>) -> bool {
    let body = body(text, run);
    let has_the_width = WIDTHS.iter().any(|width| (body.len()..=run.len()).contains(width));
    has_the_width && looks_random(body) && stands_alone(text, run)
}

/// Whether Base64 looks random. Four in ten of its characters are then capitals. Names and paths have far fewer, or
/// nothing but letters, and an encoder's alphabet is in order.
fn looks_random(body: &str) -> bool {
    let count = |kind: fn(&u8) -> bool| body.bytes().filter(kind).count();
    let upper = count(u8::is_ascii_uppercase);
    let lower = count(u8::is_ascii_lowercase);
    upper >= body.len() / 6 && upper.min(lower) > 1 && upper + lower < body.len() && !body.contains("ABCDEFGH")
}

/// Whether its line holds nothing else but quotes, and what tools put in front: a number, a file's name, a mark.
fn stands_alone(text: &str, run: &Range<usize>) -> bool {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let before = text.get(..run.start).unwrap_or_default();
    let after = text.get(run.end..).unwrap_or_default();

    let margin = before.trim_end_matches(|last| " \t+-<>|:→#/*".contains(last) || QUOTES.contains(&last));
    let last_word = margin
        .rsplit(|last: char| !last.is_alphanumeric())
        .next()
        .unwrap_or_default();
    let follows_a_number = !last_word.is_empty() && last_word.bytes().all(|byte| byte.is_ascii_digit());
    let starts_the_line = margin.is_empty()
        || margin.ends_with('\n')
        || ends_in_an_escape(margin.as_bytes())
        || follows_a_number
        || before.ends_with(':');

    match after.trim_start_matches([' ', '\r']).chars().next() {
        None | Some('\n' | '\\') => starts_the_line || before.ends_with(QUOTES),
        Some(next) => starts_the_line && QUOTES.contains(&next),
    }
}

#[cfg(test)]
mod tests {
    use base64ct::{Base64, Encoding};

    use crate::base::digest::Digest;
    use crate::base::json::json;
    use crate::base::redact::{REDACTED, Redactor, Scrubber};

    /// Random Base64.
    fn line(seed: u16, width: usize) -> String {
        let bytes = [0, 1, 2]
            .map(|part| Digest::of_parts(&[&seed.to_le_bytes(), &[part]]).0)
            .concat();
        Base64::encode_string(&bytes).chars().take(width).collect()
    }

    /// `{A}` and `{B}` stand for full lines, and `{Z}` for a short one.
    fn spelled(pattern: &str, width: usize) -> String {
        pattern
            .replace("{A}", &line(6, width))
            .replace("{B}", &line(2, width))
            .replace("{Z}", &(line(3, 22) + "=="))
    }

    /// As a log, as a file, as a trace's string, and as JSON inside such a string.
    #[track_caller]
    fn check(text: &str, expected: &str) {
        assert_eq!(Redactor::default().text(text), expected);
        assert_eq!(Scrubber::default().text(text), expected);
        let record = |text: &str| json!({"content": text}).to_string();
        assert_eq!(Scrubber::default().json(&record(text)), record(expected));
        assert_eq!(
            Scrubber::default().json(&record(&record(text))),
            record(&record(expected))
        );
    }

    #[test]
    fn a_part_of_a_key_goes_however_a_tool_shows_it() {
        for pattern in [
            "{A}\n{B}\n{Z}\n-----END OPENSSH PRIVATE KEY-----\n",
            "{Z}\n-----END RSA PRIVATE KEY-----",
            "{A}\n",
            "{A}\r\n{B}\r\n{Z}\r\ndone",
            "     7\t{A}\n     8\t{Z}\n     9\t-----END PRIVATE KEY-----",
            "     7→{A}\n     8→{B}",
            "00007| {A}\n8: {B}\n",
            "keys/id:7:{A}\nkeys/id-8-{B}\nkeys/id:{A}\n",
            "@@ -7,2 +7,2 @@\n-{A}\n+{B}\n {Z}\n",
            "web-1 | key {A}\nweb-1 | key {Z}\nweb-1 | key -----END PRIVATE KEY-----",
            "key: |\n  {A}\n  {B}\n",
            "  \"{A}\\n\" +\n  '{B}',\n",
        ] {
            let expected = pattern
                .replace("{A}", REDACTED)
                .replace("{B}", REDACTED)
                .replace("{Z}", REDACTED);
            super::WIDTHS
                .into_iter()
                .for_each(|width| check(&spelled(pattern, width), &expected));
        }
    }

    #[test]
    fn its_end_gives_a_key_of_any_width_away() {
        let end = "-----END PRIVATE KEY-----";
        check(
            &spelled(&format!("tail\n{{A}}\n{{B}}\n{end}"), 76),
            &format!("tail\n{REDACTED}\n{REDACTED}\n{end}"),
        );
    }

    #[test]
    fn a_diffs_mark_stays_even_where_it_could_be_base64() {
        check(
            &format!("+{}\n++{}\n", line(6, 63), line(6, 63)),
            "+[REDACTED]\n++[REDACTED]\n",
        );
    }

    #[test]
    fn an_escape_in_front_of_a_line_stays_whole() {
        let record = |line: &str| format!(r#"{{"torn": "\ud83d 7\u2192{line}\n-----END PRIVATE KEY-----"}}"#);
        assert_eq!(Scrubber::default().json(&record(&line(6, 64))), record(REDACTED));
    }

    #[test]
    fn no_random_line_slips_through() {
        let lines = (0..5000)
            .map(|seed| line(seed, 64))
            .filter(|line| !line.starts_with('+'));
        assert_eq!(
            lines.filter(|line| Redactor::default().text(line) != REDACTED).count(),
            0
        );
    }

    #[test]
    fn code_hashes_lock_files_and_certificates_stay() {
        let hex = Digest::of_bytes(b"").hex();
        let sha256 = line(4, 43) + "=";
        let sha512 = line(5, 86) + "==";
        for text in [
            format!("checksum = \"{hex}\"\n{hex}\n{}\n{hex}  a.tar\n", hex.to_uppercase()),
            format!("  integrity sha512-{sha512}\n{sha512}\ngolang.org/x/text v0.3.0 h1:{sha256}\n{sha256}\n"),
            spelled(
                "  integrity sha384-{A}\n\"integrity\": \"sha384-{B}\",\ndigest = {A}\n{B}  app.js\n",
                64,
            ),
            spelled(
                "-----BEGIN CERTIFICATE-----\n{A}\n{B}\n{Z}\n-----END CERTIFICATE-----\n",
                64,
            ),
            spelled("{A}\n{B}\n{Z}\n", 76),
            "    shouldReturnNullWhenTheUserIsNotInTheListOfAllKnownAdminsOfAnOrg\n".to_owned(),
            "services/billing/src/main/java/com/example/Billing/api/v2/Models\n".to_owned(),
            "if (isArmored)\n  base64Decode\nconst END = '-----END PRIVATE KEY-----';\n".to_owned(),
            "    \"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/\",\n".to_owned(),
            format!("{}\n{}\n", "=".repeat(64), "/".repeat(70)),
        ] {
            check(&text, &text);
        }
    }

    #[test]
    fn a_heading_in_source_code_does_not_make_a_key_of_a_later_hash() {
        let rest = format!("{}sha512-{}==\n", "call();\n".repeat(9), line(5, 86));
        let scrubbed = Scrubber::default().text(&format!("'-----BEGIN PRIVATE KEY-----\n{rest}"));
        assert_eq!(scrubbed, format!("'-----BEGIN PRIVATE KEY-----\n{rest}"));
    }

    #[test]
    fn what_was_learned_holds_for_a_part() {
        let mut scrubber = Scrubber::default();
        scrubber.learn(&spelled(
            "-----BEGIN CERTIFICATE-----\n{A}\n{Z}\n-----END CERTIFICATE-----\n",
            64,
        ));
        scrubber.learn(&spelled(
            "-----BEGIN PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n{B}\n",
            64,
        ));
        let scrubbed = scrubber.text(&spelled("+{A}\n+{Z}\nkey = MII{B}AA;\n", 64));
        assert_eq!(scrubbed, spelled("+{A}\n+{Z}\nkey = [REDACTED];\n", 64));
    }
}
