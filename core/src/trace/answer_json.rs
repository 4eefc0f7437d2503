//! The JSON that an agent puts into its answer.
//!
//! A block is documented as three backticks tagged `json`, which is narrower than a fenced block of CommonMark. It also
//! counts wherever it stands: a Markdown parser would overlook a second block inside HTML or inside another fence, and
//! an ambiguous answer would then pass.

/// When an answer is taken whole as JSON, with no block around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BareJson {
    /// If it begins with `{`, whatever follows.
    IfItBeginsWithBrace,
    /// If it has no block, so that prose is reported as invalid JSON.
    IfThereIsNoBlock,
}

/// The number of `json` blocks in an answer that should have had exactly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrongBlockCount(pub usize);

/// The one JSON text of an answer: its only `json` block, or all of it.
pub fn json_in_answer(answer: &str, bare: BareJson) -> Result<&str, WrongBlockCount> {
    if bare == BareJson::IfItBeginsWithBrace && answer.starts_with('{') {
        return Ok(answer);
    }
    match json_blocks(answer).as_slice() {
        [] if bare == BareJson::IfThereIsNoBlock => Ok(answer),
        [block] => Ok(block),
        blocks => Err(WrongBlockCount(blocks.len())),
    }
}

/// The contents of the three-backtick blocks that are tagged `json`.
pub fn json_blocks(text: &str) -> Vec<&str> {
    let mut blocks = Vec::new();
    let mut rest = text;
    while let Some((_, after_tag)) = rest.split_once("```json") {
        rest = after_tag.trim_start_matches([' ', '\t', '\r']);
        let Some(inside) = rest.strip_prefix('\n') else {
            continue;
        };
        let Some((block, after)) = inside.split_once("\n```") else {
            break;
        };
        blocks.push(block.strip_suffix('\r').unwrap_or(block));
        rest = after;
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_three_backticks_tagged_json_wherever_it_stands() {
        let cases: &[(&str, &[&str])] = &[
            ("```json\n1\n```", &["1"]),
            ("```json \r\n1\r\n```\r\n", &["1"]),
            ("Here it is: ```json\n1\n```", &["1"]),
            ("```json\n1\n```\n<details>\n```json\n2\n```\n</details>", &["1", "2"]),
            ("````text\n```json\n1\n```\n````", &["1"]),
            ("~~~json\n1\n~~~", &[]),
            ("```jsonc\n1\n```", &[]),
            ("```\n1\n```", &[]),
            ("```json\n1", &[]),
        ];
        for (text, expected) in cases {
            assert_eq!(json_blocks(text), *expected, "{text}");
        }
    }

    #[test]
    fn an_answer_holds_one_json_text() {
        let block_after_brace = "{a}\n```json\n1\n```";
        let two_blocks = "```json\n1\n```\n```json\n2\n```";
        let cases = [
            ("{}", Ok("{}"), Ok("{}")),
            ("See:\n```json\n1\n```", Ok("1"), Ok("1")),
            ("prose", Err(WrongBlockCount(0)), Ok("prose")),
            (block_after_brace, Ok(block_after_brace), Ok("1")),
            (two_blocks, Err(WrongBlockCount(2)), Err(WrongBlockCount(2))),
        ];
        for (answer, by_brace, by_absence) in cases {
            assert_eq!(json_in_answer(answer, BareJson::IfItBeginsWithBrace), by_brace);
            assert_eq!(json_in_answer(answer, BareJson::IfThereIsNoBlock), by_absence);
        }
    }
}
