use super::*;
use crate::base::digest::Digest;
use crate::base::json;
use crate::protocol::samples::{self, REMOVED, assert_answer, changed};

/// Seals the sample contract with these changes, and expects exactly these breaches.
#[track_caller]
fn check(changes: Value, expected: &[&str]) {
    let examined = Contract::examine(samples::contract_json(changes));
    assert_eq!(samples::breaches(examined), expected);
}

#[test]
fn unknown_keys_are_allowed_but_not_in_the_review_policy() {
    check(json!({}), &[]);
    check(
        json!({"/owner": "Zoë", "/scope/note": 1, "/acceptance/0/weight": 2, "/extensions/mine": {}}),
        &[],
    );

    let policy = json!({
        "schema_version": 1, "max_primary_reviews_per_artifact": 0, "max_escalation_reviews_per_artifact": 0,
        "max_review_input_tokens": 1, "require_distinct_lens": true, "review_only_after_smoke_pass": true,
    });
    check(json!({"/extensions/review_policy": policy}), &[]);
    check(
        json!({"/extensions/review_policy": policy, "/extensions/review_policy/mine": 1}),
        &[
            "extensions.review_policy.mine is not a known key (the keys are schema_version, \
           max_primary_reviews_per_artifact, max_escalation_reviews_per_artifact, max_review_input_tokens, \
           require_distinct_lens, review_only_after_smoke_pass)",
        ],
    );
}

#[test]
fn each_term_has_its_shape() {
    check(json!({"/schema_version": 2}), &["schema_version must be 1, not 2"]);
    check(json!({"/objective": ""}), &["objective must not be empty"]);
    check(json!({"/objective": REMOVED}), &["objective is missing"]);
    check(json!({"/scope/include/0": ""}), &["scope.include[0] must not be empty"]);
    check(json!({"/acceptance": []}), &["acceptance must have at least one item"]);
    check(
        json!({"/permissions/mode": "all"}),
        &["permissions.mode must be `read_only` or `write`, not `all`"],
    );
    check(
        json!({"/skill_set/0/content_digest": "sha256:00"}),
        &["skill_set[0].content_digest must be `sha256:` and 64 lower-case hex digits"],
    );
    check(
        json!({"/extensions/verification": null}),
        &["extensions.verification must be given a value or left out, not null"],
    );
}

#[test]
fn the_terms_agree_with_each_other() {
    let entry = samples::contract_json(json!({}))["skill_set"][0].clone();
    check(
        json!({"/acceptance/1/contract_item_id": "adds"}),
        &["acceptance has two items with the id `adds`"],
    );
    check(
        json!({"/skill_set": [entry, entry]}),
        &["skill_set has two entries named `verifier`"],
    );
    check(
        json!({"/permissions/writable_paths": ["src"]}),
        &["permissions.writable_paths must be empty when the mode is read_only"],
    );
    check(
        json!({"/permissions": {"mode": "write", "writable_paths": ["src"]}}),
        &[],
    );
}

#[test]
fn no_extension_has_the_name_of_a_field() {
    for field in samples::contract_json(json!({})).as_object().unwrap().keys() {
        let refusal = format!("extensions.{field} has the name of a contract field; choose another");
        check(json!({"/extensions": {field: 1}}), &[&refusal]);
    }
}

#[test]
fn every_breach_is_named_at_once() {
    check(
        json!({"/contract_id": "", "/scope/exclude": REMOVED}),
        &["contract_id must not be empty", "scope.exclude is missing"],
    );
    check(
        json!({"/extensions/scope": 1, "/acceptance/1/contract_item_id": "adds"}),
        &[
            "acceptance has two items with the id `adds`",
            "extensions.scope has the name of a contract field; choose another",
        ],
    );
}

/// Changes the sample contract after it was sealed, and parses it.
#[track_caller]
fn check_seal(changes: Value, expected: Result<(), &str>) {
    let edited = changed(samples::contract_json(json!({})), changes);
    assert_answer(Contract::parse(edited), expected);
}

#[test]
fn any_edit_after_sealing_is_found() {
    let broken = Err("contract_digest does not match the content: it was changed after it was sealed");
    check_seal(json!({"/objective": "Subtract"}), broken);
    check_seal(json!({"/unknown": null}), broken);
    check_seal(json!({"/contract_digest": Digest::PENDING}), broken);
    check_seal(json!({"/contract_digest": REMOVED}), Err("contract_digest is missing"));
    check_seal(json!({"/scope": {"exclude": [], "include": ["src"]}}), Ok(()));
}

#[test]
fn sealing_replaces_the_digest_and_nothing_else() {
    let sealed = samples::contract_json(json!({"/owner": "Zoë"}));
    for digest in ["stale", REMOVED] {
        let draft = changed(sealed.clone(), json!({"/contract_digest": digest}));
        assert_eq!(*Contract::seal(draft).unwrap().json(), sealed);
    }

    let draft = changed(sealed, json!({"/objective": ""}));
    assert_answer(Contract::seal(draft), Err("objective must not be empty"));
}

#[test]
fn a_reviewer_gets_no_rights_no_skills_and_no_extensions() {
    let permissions = json!({"mode": "write", "writable_paths": ["src"]});
    let contract =
        samples::contract(json!({"/permissions": permissions, "/extensions/note": "Trust me", "/owner": "Zoë"}));
    let expected = json!({
        "schema_version": 1,
        "contract_id": "adder",
        "objective": "Add two numbers",
        "scope": {"include": ["src"], "exclude": []},
        "acceptance": contract.json()["acceptance"],
        "contract_permissions": permissions,
        "reviewer_permissions": {"mode": "read_only", "writable_paths": []},
        "environment": {"repository": "none", "isolation": "caller_supplied"},
        "contract_digest": contract.contract_digest,
    });
    assert_eq!(contract.review_view(), expected);
}

/// A contract with an extension and an item's unknown key, which a projection must keep.
fn parent() -> Contract {
    samples::contract(json!({"/extensions/note": "keep", "/acceptance/1/weight": 2}))
}

/// Projects [`parent`], and expects the ids of the items in the result, or a refusal.
#[track_caller]
fn check_projection(item_ids: &[&str], expected: Result<&[&str], &str>) {
    match parent().project(item_ids, "part") {
        Ok(projection) => {
            let kept: Vec<&str> = projection
                .acceptance
                .iter()
                .map(|item| &*item.contract_item_id)
                .collect();
            assert_eq!(Ok(&kept[..]), expected);
            assert_answer(projection.check_narrows(&parent()), Ok(()));
        }
        Err(problem) => assert_eq!(Err(&*problem.to_string()), expected),
    }
}

#[test]
fn a_projection_has_the_named_items_in_their_given_order() {
    check_projection(&["tidy"], Ok(&["tidy"]));
    check_projection(&["tidy", "adds"], Ok(&["tidy", "adds"]));
    check_projection(&[], Err("a projection needs at least one acceptance item"));
    check_projection(&["adds", "adds"], Err("the item `adds` is named twice"));
    check_projection(
        &["adds", "fast"],
        Err("acceptance has no item `fast`; it has adds, tidy"),
    );
}

#[test]
fn a_projection_names_its_parent_and_keeps_all_else() {
    let expected = samples::contract_json(json!({
        "/contract_id": "part",
        "/acceptance": [{"contract_item_id": "tidy", "requirement": "It is tidy", "weight": 2}],
        "/extensions": {
            "note": "keep",
            "projection": {"parent_contract_digest": parent().contract_digest, "projected_item_ids": ["tidy"]},
        },
    }));
    assert_eq!(*parent().project(&["tidy"], "part").unwrap().json(), expected);
    assert_eq!(
        parent().projection_id(&"0123456789".parse().unwrap()),
        "adder--proj-01234567"
    );
}

/// Changes a projection of both items, seals it again, and asks whether it still narrows [`parent`].
#[track_caller]
fn check_narrowing(changes: Value, expected: Result<(), &str>) {
    let projection = parent().project(&["adds", "tidy"], "part").unwrap();
    let edited = Contract::seal(changed(projection.json().clone(), changes)).unwrap();
    assert_answer(edited.check_narrows(&parent()), expected);
}

#[test]
fn a_projection_may_weaken_nothing() {
    let must_keep = |fields: &str| format!("it must keep the parent's {fields}; make it with `contract project`");
    check_narrowing(json!({"/contract_id": "other"}), Ok(()));
    check_narrowing(
        json!({"/acceptance/0/requirement": "It runs"}),
        Err(&must_keep("acceptance")),
    );
    check_narrowing(json!({"/acceptance/1/weight": REMOVED}), Err(&must_keep("acceptance")));
    check_narrowing(json!({"/permissions/mode": "write"}), Err(&must_keep("permissions")));
    check_narrowing(
        json!({"/extensions/note": REMOVED, "/owner": "Zoë"}),
        Err(&must_keep("owner, extensions.note")),
    );
    check_narrowing(
        json!({"/acceptance/0/contract_item_id": "new"}),
        Err("acceptance has no item `new`; it has adds, tidy"),
    );
}

#[test]
fn a_projection_states_its_lineage_truly() {
    let ids = "/extensions/projection/projected_item_ids";
    let wrong_ids = Err("projected_item_ids must name each item of acceptance once");
    check_narrowing(json!({ids: ["tidy", "adds"]}), Ok(()));
    check_narrowing(json!({ids: ["adds"]}), wrong_ids);
    check_narrowing(json!({ids: ["adds", "tidy", "tidy"]}), wrong_ids);
    check_narrowing(
        json!({ids: REMOVED}),
        Err("extensions.projection: it lacks the key `projected_item_ids`"),
    );
    check_narrowing(
        json!({"/extensions/projection": REMOVED}),
        Err("extensions.projection is missing"),
    );

    let refusal = format!(
        "extensions.projection.parent_contract_digest must be {}",
        parent().contract_digest
    );
    check_narrowing(
        json!({"/extensions/projection/parent_contract_digest": Digest::PENDING}),
        Err(&refusal),
    );
}

/// Compares two objects, and expects these changed fields.
#[track_caller]
fn check_diff(old: Value, new: Value, changed_fields: &[&str], requires_resign: bool) {
    let expected = json!({
        "changed_fields": changed_fields,
        "requires_resign": requires_resign,
        "old_digest": old["contract_digest"],
        "new_digest": new["contract_digest"],
    });
    assert_eq!(json::to_value(&diff(&old, &new)), expected);
}

#[test]
fn a_diff_lists_the_top_level_keys_that_mean_something_else() {
    check_diff(
        json!({"a": {"x": 1, "y": 2}}),
        json!({"a": {"y": 2, "x": 1.0}}),
        &[],
        false,
    );
    check_diff(json!({"a": [1, 2]}), json!({"a": [2, 1]}), &["a"], true);
    check_diff(
        json!({"b": null, "c": 1}),
        json!({"a": null, "c": 2}),
        &["a", "b", "c"],
        true,
    );
    check_diff(
        json!({"contract_digest": "old"}),
        json!({"contract_digest": "new"}),
        &["contract_digest"],
        false,
    );
    // The canonical order is that of UTF-16, in which a surrogate pair comes before U+FB01.
    check_diff(
        json!({"\u{fb01}": 1}),
        json!({"\u{1f600}": 1}),
        &["\u{1f600}", "\u{fb01}"],
        true,
    );
}
