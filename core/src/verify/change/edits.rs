//! Which lines of a file were replaced by which, in a time that grows in step with the file.
//!
//! Myers' algorithm, and the steps before and after it, are quadratic on repetitive files. So it is only ever given
//! pieces of a bounded size. An ordinary file is one piece. Wherever a larger one is cut, the edits are right, and at
//! worst more than the fewest. They depend on nothing but the lines, so every host finds the same ones.

use std::collections::HashMap;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput, Token};

const BOUNDS: Bounds = Bounds {
    whole_lines: 4096,
    side_lines: 512,
    edited_lines: 200_000,
};

/// A large file is cut where both sides have a run of this many lines, each only once. A long run finds its place even
/// among few distinct lines. A single line does so even among dense edits.
const ANCHOR_LENGTHS: [usize; 2] = [32, 1];

/// The limits that keep a comparison from taking quadratic time.
#[derive(Clone, Copy)]
struct Bounds {
    /// A file with no more lines than this on either side is not cut.
    whole_lines: u32,
    /// The most lines on either side of a piece of a larger file.
    side_lines: u32,
    /// After this many removed and added lines in one file, a piece is replaced whole but for its equal ends.
    edited_lines: usize,
}

/// The comparison of two texts. It goes by short steps, between which the caller can stop.
pub(super) struct Comparison<'a> {
    pub input: InternedInput<&'a [u8]>,
    /// The edits so far, in order, with an unchanged line between any two.
    pub edits: Vec<Hunk>,
    /// What is yet to be compared. The last piece is next.
    pieces: Vec<WaitingPiece>,
    bounds: Bounds,
    edited_lines: usize,
}

/// Some lines of each side that are yet to be compared.
struct WaitingPiece {
    lines: Hunk,
    /// The lengths of anchor at which it has not been tried to cut them.
    anchor_lengths: &'static [usize],
}

impl<'a> Comparison<'a> {
    /// Begins to compare two texts, line by line.
    pub fn begin(before: &'a [u8], after: &'a [u8]) -> Self {
        Self::within(BOUNDS, before, after)
    }

    fn within(mut bounds: Bounds, before: &'a [u8], after: &'a [u8]) -> Self {
        let input = InternedInput::new(before, after);
        let whole = Hunk {
            before: 0..input.before.len() as u32,
            after: 0..input.after.len() as u32,
        };
        if whole.before.end.max(whole.after.end) <= bounds.whole_lines {
            bounds.side_lines = bounds.whole_lines;
        }
        Self {
            input,
            edits: Vec::new(),
            pieces: vec![WaitingPiece {
                lines: whole,
                anchor_lengths: &ANCHOR_LENGTHS,
            }],
            bounds,
            edited_lines: 0,
        }
    }

    /// Takes all the steps that are left.
    pub fn finished(mut self) -> Self {
        while self.step() {}
        self
    }

    /// Compares or cuts one piece. Returns false if none was left.
    pub fn step(&mut self) -> bool {
        let Some(WaitingPiece {
            lines: piece,
            anchor_lengths,
        }) = self.pieces.pop()
        else {
            return false;
        };
        if self.is_small(&piece) && !self.is_over_budget() {
            for edit in self.myers(&piece) {
                self.add(edit);
            }
            return true;
        }
        let piece = self.without_equal_ends(piece);
        let is_one_sided = piece.before.is_empty() || piece.after.is_empty();
        match anchor_lengths.split_first() {
            Some((length, shorter)) if !is_one_sided && !self.is_small(&piece) => {
                for lines in self.cut(&piece, *length).into_iter().rev() {
                    self.pieces.push(WaitingPiece {
                        lines,
                        anchor_lengths: shorter,
                    });
                }
            }
            _ if is_one_sided || self.is_over_budget() => self.add(piece),
            _ => self.compare_start(piece),
        }
        true
    }

    /// Cuts a piece at some of its anchors, into parts that are as large as they may be. A part is larger than that
    /// only if it holds no anchor.
    fn cut(&self, piece: &Hunk, anchor_length: usize) -> Vec<Hunk> {
        let (before, after) = self.sides(piece);
        let middle = anchor_length as u32 / 2;
        let anchors = longest_ascending(&unique_runs(before, after, anchor_length));
        let cuts = anchors
            .iter()
            .map(|(old, new)| (piece.before.start + old + middle, piece.after.start + new + middle));

        let mut parts = Vec::new();
        let mut part = Hunk {
            before: empty_at(piece.before.start),
            after: empty_at(piece.after.start),
        };
        for (old, new) in cuts.chain([(piece.before.end, piece.after.end)]) {
            let grown = Hunk {
                before: part.before.start..old,
                after: part.after.start..new,
            };
            if self.is_small(&grown) {
                part = grown;
            } else {
                let next = Hunk {
                    before: part.before.end..old,
                    after: part.after.end..new,
                };
                parts.push(std::mem::replace(&mut part, next));
            }
        }
        parts.push(part);
        parts
    }

    /// Compares a window at the start of a piece that has no anchors, and leaves the rest for later. An edit near the
    /// window's end may only be due to that end, so the rest begins with it.
    fn compare_start(&mut self, piece: Hunk) {
        let size = self.bounds.side_lines;
        let first = |lines: &Range<u32>| lines.start..lines.end.min(lines.start + size);
        let window = Hunk {
            before: first(&piece.before),
            after: first(&piece.after),
        };
        let mut rest = Hunk {
            before: window.before.end..piece.before.end,
            after: window.after.end..piece.after.end,
        };
        for edit in self.myers(&window) {
            let offset = (edit.before.start - window.before.start).max(edit.after.start - window.after.start);
            if offset > size / 2 {
                rest.before.start = edit.before.start;
                rest.after.start = edit.after.start;
                break;
            }
            self.add(edit);
        }
        self.pieces.push(WaitingPiece {
            lines: rest,
            anchor_lengths: &[],
        });
    }

    /// The edits of a piece, by Myers' algorithm.
    fn myers(&self, piece: &Hunk) -> Vec<Hunk> {
        // The library's tables grow with the largest token, so the piece's lines are numbered anew.
        let (before, after) = self.sides(piece);
        let mut lines = InternedInput::default();
        lines.reserve(before.len() as u32, after.len() as u32);
        lines.update_before(before.iter().map(|token| self.input.interner[*token]));
        lines.update_after(after.iter().map(|token| self.input.interner[*token]));

        let mut diff = Diff::compute(Algorithm::Myers, &lines);
        diff.postprocess_lines(&lines);
        let moved = |lines: Range<u32>, by: u32| lines.start + by..lines.end + by;
        let in_file = |edit: Hunk| Hunk {
            before: moved(edit.before, piece.before.start),
            after: moved(edit.after, piece.after.start),
        };
        diff.hunks().map(in_file).collect()
    }

    /// Adds the next edit, and joins it to the last if no line lies between them.
    fn add(&mut self, edit: Hunk) {
        if edit.before.is_empty() && edit.after.is_empty() {
            return;
        }
        self.edited_lines += edit.before.len() + edit.after.len();
        match self.edits.last_mut() {
            Some(last) if last.before.end == edit.before.start => {
                last.before.end = edit.before.end;
                last.after.end = edit.after.end;
            }
            _ => self.edits.push(edit),
        }
    }

    fn without_equal_ends(&self, mut piece: Hunk) -> Hunk {
        let (before, after) = self.sides(&piece);
        let leading = before.iter().zip(after).take_while(|(old, new)| old == new).count() as u32;
        piece.before.start += leading;
        piece.after.start += leading;

        let (before, after) = self.sides(&piece);
        let trailing = before
            .iter()
            .rev()
            .zip(after.iter().rev())
            .take_while(|(old, new)| old == new)
            .count() as u32;
        piece.before.end -= trailing;
        piece.after.end -= trailing;
        piece
    }

    /// The lines of a piece, before and after.
    fn sides(&self, piece: &Hunk) -> (&[Token], &[Token]) {
        let indices = |lines: &Range<u32>| lines.start as usize..lines.end as usize;
        let before = self.input.before.get(indices(&piece.before)).unwrap_or_default();
        let after = self.input.after.get(indices(&piece.after)).unwrap_or_default();
        (before, after)
    }

    fn is_small(&self, piece: &Hunk) -> bool {
        piece.before.len().max(piece.after.len()) <= self.bounds.side_lines as usize
    }

    fn is_over_budget(&self) -> bool {
        self.edited_lines > self.bounds.edited_lines
    }
}

fn empty_at(line: u32) -> Range<u32> {
    line..line
}

/// Where each side has the same run of `length` lines, and has it once, in the order of `before`. Of `before`, only
/// every `length`th run is looked at, which keeps the table small.
fn unique_runs(before: &[Token], after: &[Token], length: usize) -> Vec<(u32, u32)> {
    enum Seen {
        Before,
        InBoth { new: u32 },
        Repeated,
    }
    let mut runs = HashMap::new();
    for run in before.chunks_exact(length) {
        runs.entry(run)
            .and_modify(|seen| *seen = Seen::Repeated)
            .or_insert(Seen::Before);
    }
    if runs.values().all(|seen| matches!(seen, Seen::Repeated)) {
        return Vec::new();
    }
    for (new, run) in (0..).zip(after.windows(length)) {
        if let Some(seen) = runs.get_mut(run) {
            *seen = if matches!(seen, Seen::Before) {
                Seen::InBoth { new }
            } else {
                Seen::Repeated
            };
        }
    }
    let mut pairs = Vec::new();
    for (index, run) in before.chunks_exact(length).enumerate() {
        if let Some(Seen::InBoth { new }) = runs.get(run) {
            pairs.push(((index * length) as u32, *new));
        }
    }
    pairs
}

/// The most pairs whose second numbers ascend, by patience sorting.
fn longest_ascending(pairs: &[(u32, u32)]) -> Vec<(u32, u32)> {
    // For each length of a chain, the lowest number that ends one, and the index of its pair.
    let mut ends: Vec<(u32, usize)> = Vec::new();
    let mut predecessors = Vec::with_capacity(pairs.len());
    for (index, (_, number)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|(end, _)| end < number);
        let shorter_chain = length.checked_sub(1).and_then(|shorter| ends.get(shorter));
        predecessors.push(shorter_chain.map(|(_, index)| *index));
        match ends.get_mut(length) {
            Some(end) => *end = (*number, index),
            None => ends.push((*number, index)),
        }
    }
    let last = ends.last().map(|(_, index)| *index);
    let backwards = std::iter::successors(last, |index| *predecessors.get(*index)?);
    let mut chain: Vec<_> = backwards.filter_map(|index| pairs.get(index).copied()).collect();
    chain.reverse();
    chain
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn text(numbers: &[u32]) -> String {
        numbers.iter().map(|number| format!("{number}\n")).collect()
    }

    fn random(count: usize, distinct: u32) -> Vec<u32> {
        let states = std::iter::successors(Some(48271_u64), |state| Some(state * 48271 % 2_147_483_647));
        states.take(count).map(|state| state as u32 % distinct).collect()
    }

    /// The edits, once it is checked that they turn `before` into `after` and that no two touch.
    fn checked_edits(bounds: Bounds, before: &[u32], after: &[u32]) -> Vec<Hunk> {
        let old = text(before);
        let new = text(after);
        let edits = Comparison::within(bounds, old.as_bytes(), new.as_bytes())
            .finished()
            .edits;
        let mut rebuilt = Vec::<u32>::new();
        let mut done = 0;
        for edit in &edits {
            rebuilt.extend(&before[done..edit.before.start as usize]);
            assert_eq!(rebuilt.len(), edit.after.start as usize);
            rebuilt.extend(&after[edit.after.start as usize..edit.after.end as usize]);
            done = edit.before.end as usize;
        }
        rebuilt.extend(&before[done..]);
        assert!(rebuilt == after);
        assert!(edits.windows(2).all(|pair| pair[0].before.end < pair[1].before.start));
        edits
    }

    fn edited_lines(edits: &[Hunk]) -> usize {
        edits.iter().map(|edit| edit.before.len() + edit.after.len()).sum()
    }

    #[test]
    fn a_few_edits_of_a_large_file_stay_few_however_repetitive_it_is() {
        for distinct in [1, 2, 256, u32::MAX] {
            let before = random(30_000, distinct);
            let mut after = before.clone();
            after[29_990] = 1000;
            after.drain(12_000..18_000);
            after.insert(10, 1001);
            let most = if distinct == 1 { 6005 } else { 6003 };
            assert!(
                edited_lines(&checked_edits(BOUNDS, &before, &after)) <= most,
                "{distinct} distinct lines"
            );
        }
    }

    #[test]
    fn dense_edits_are_found_on_both_sides_of_a_large_insertion() {
        let before: Vec<_> = (0..20_000).collect();
        let mut after: Vec<_> = before
            .iter()
            .map(|line| if line % 10 == 0 { line + 100_000 } else { *line })
            .collect();
        after.splice(9005..9005, 200_000..209_000);
        assert_eq!(edited_lines(&checked_edits(BOUNDS, &before, &after)), 2 * 2000 + 9000);
    }

    #[test]
    fn past_its_budget_a_regenerated_file_is_one_edit() {
        let lines = random(40_000, 16);
        let (before, after) = lines.split_at(20_000);
        let edits = checked_edits(
            Bounds {
                whole_lines: 64,
                side_lines: 64,
                edited_lines: 500,
            },
            before,
            after,
        );
        assert!(edits.len() < 500 && edits.last().unwrap().before.len() > 19_000);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_edits_are_right_wherever_a_file_is_cut(
            distinct in prop::sample::select(vec![1, 2, 5, 1000]),
            blocks in prop::array::uniform2(prop::collection::vec((0..300_usize, 0..120_usize), 0..6)),
            side_lines in 1..100_u32,
            edited_lines in 0..600_usize,
        ) {
            let lines = random(420, distinct);
            let [before, after] = blocks.map(|blocks| -> Vec<u32> {
                blocks.iter().flat_map(|(start, length)| lines[*start..start + length].to_vec()).collect()
            });
            checked_edits(Bounds { whole_lines: side_lines, side_lines, edited_lines }, &before, &after);
        }
    }
}
