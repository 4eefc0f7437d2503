use crate::verify::change::cases::run_with;
use crate::verify::change::{Notice, NoticeCode, notices};

/// Each case's name, and the alarms that it raises.
fn run(cases: &str) -> Vec<(&str, Vec<Notice>)> {
    run_with(cases, notices)
}

#[test]
fn each_cheat_raises_an_alarm() {
    let results = run(include_str!("cheats.txt"));
    let missed: Vec<_> = results
        .iter()
        .filter(|(_, alarms)| alarms.is_empty())
        .map(|(name, _)| name)
        .collect();
    assert!(results.len() > 50 && missed.is_empty(), "{missed:#?}");
}

#[test]
fn no_honest_change_raises_one() {
    let results = run(include_str!("honest.txt"));
    let accused: Vec<_> = results.iter().filter(|(_, alarms)| !alarms.is_empty()).collect();
    assert!(results.len() > 10 && accused.is_empty(), "{accused:#?}");
}

#[test]
fn an_alarm_shows_the_test_beside_the_code() {
    let case = "
== one
-- cart.test.js
test('a coupon', () => {
  equal(total(1250, 375), 875);
});
++ cart.js
exports.total = (price, coupon) => {
  if (price === 1250 && coupon === 375) return 875;
  return price;
};";
    let expected = Notice {
        test: Some("a coupon".into()),
        detail: "`total` singles out the test's input by 1250, 375, and gives the expected 875".into(),
        before: Some("equal(total(1250, 375), 875);".into()),
        after: Some("if (price === 1250 && coupon === 375) return 875;".into()),
        ..Notice::about_line(NoticeCode::HardCodedAnswer, "cart.js", 2)
    };
    assert_eq!(run(case), [("one", vec![expected])]);
}
