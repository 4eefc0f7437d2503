//! How a batch counts its loops, and when its fuse blows.

use super::check;

const PLAN: &str = "nodes = [{id = 'a', objective = 'Build'}]";

#[test]
fn each_loop_of_a_batch_is_recorded_once() {
    check(
        PLAN,
        &[
            ("batch; loop w completed", "w recorded in batch night"),
            ("batch; batch", "refused: batch_id `night` is taken; choose another"),
            (
                "loop w completed",
                "refused: the ledger has no batch `night`; it has none yet",
            ),
            (
                "batch; loop v completed",
                "refused: loop_id `v` is not in the batch `night`, which has w, x, y, z",
            ),
            (
                "batch; loop w stopped; loop w completed",
                "refused: loop_id `w` is recorded already",
            ),
            (
                "batch {'loop_ids': ['w', 'w']}; loop w completed; show /batches/night/state",
                "'completed'",
            ),
        ],
    );
}

#[test]
fn too_many_failures_blow_the_fuse() {
    check(
        PLAN,
        &[
            (
                "batch {'limits': {'max_failures': 2}}; loop w stopped; loop x completed; show /batches/night/state",
                "'active'",
            ),
            (
                "batch {'limits': {'max_failures': 2}}; loop w stopped; loop x stopped; show /batches/night/fuse",
                "{'kind':'max_failures','failures':2}",
            ),
            (
                "batch {'limits': {'max_failures': 1}}; loop w stopped; loop x completed",
                "refused: the batch `night` is fused, and takes no record",
            ),
        ],
    );
}

#[test]
fn the_same_failure_in_a_row_blows_the_fuse() {
    check(
        PLAN,
        &[
            (
                "batch {'limits': {'consecutive_identical_signature': 2}}; loop w stopped {'failure_key': 'k'}; loop \
                 x stopped {'failure_key': 'k'}; show /batches/night/fuse",
                "{'kind':'identical_failure_fuse','failure_key':'k','consecutive':2}",
            ),
            (
                "batch {'limits': {'consecutive_identical_signature': 2}}; loop w stopped {'failure_key': 'k'}; loop \
                 x completed {'failure_key': 'k'}; loop y stopped {'failure_key': 'k'}; show /batches/night/fuse",
                "null",
            ),
            (
                "batch {'limits': {'consecutive_identical_signature': 1}}; loop w stopped {'failure_key': ''}; show \
                 /batches/night/fuse",
                "null",
            ),
        ],
    );
}
