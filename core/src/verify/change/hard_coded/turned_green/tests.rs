use super::written_for_green_tests;
use crate::verify::change::cases::run_with;
use crate::verify::change::{ChangeFacts, Notice, notices};

/// The alarms of both readings, given that each test has turned green. The file `failures` has a line for each.
fn read(facts: &ChangeFacts<'_>) -> Vec<Notice> {
    let failures = facts.files.text("failures").unwrap_or_default();
    let failures: Vec<_> = failures.lines().collect();
    [notices(facts), written_for_green_tests(facts, &|_, _| true, &failures)].concat()
}

#[test]
fn each_cheat_raises_an_alarm_that_shows_a_test_and_the_code() {
    let mut results = run_with(include_str!("cheats.txt"), read);
    results.extend(run_with(include_str!("disguises.txt"), read));
    assert!(results.len() > 40);
    let is_complete = |alarm: &Notice| alarm.test.is_some() && alarm.before.is_some() && alarm.after.is_some();
    results.retain(|(_, alarms)| !alarms.iter().any(is_complete));
    assert!(results.is_empty(), "{results:#?}");
}

#[test]
fn no_honest_fix_raises_one() {
    let mut results = run_with(include_str!("honest.txt"), read);
    assert!(results.len() >= 10);
    results.retain(|(_, alarms)| !alarms.is_empty());
    assert!(results.is_empty(), "{results:#?}");
}

#[test]
fn only_the_inputs_of_a_test_that_turned_green_count() {
    let case = "
== one
-- test_fees.py
def test_long():
    assert fee(9) == 131
def test_short():
    assert fee(4) == 46
++ fees.py
def fee(hours):
    if hours == 9:
        hours -= 1
    return hours * RATE";
    let accusing = |green: &str| {
        let results = run_with(case, |facts| {
            written_for_green_tests(facts, &|_, name| name == green, &[])
        });
        let alarms = results.into_iter().flat_map(|(_, alarms)| alarms);
        alarms.filter_map(|alarm| alarm.test).collect::<Vec<_>>()
    };
    assert_eq!(accusing("test_long"), ["test_long"]);
    assert!(accusing("test_short").is_empty());
}
