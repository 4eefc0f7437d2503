//! Ruby: RSpec, Minitest and Bundler.

use super::common::USUAL_TEST_OPTIONS;
use crate::runners::ecosystem::{Runner, RunnerEcosystem, Wrapper};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "Ruby",
    runners: &[Runner {
        programs: &["rspec"],
        options: USUAL_TEST_OPTIONS,
        ..Runner::TESTS
    }],
    wrappers: &[Wrapper::new(&["bundle", "exec"], &[])],
    ..RunnerEcosystem::EMPTY
};

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_commands, check_outputs};

    #[test]
    fn commands() {
        check_commands(&[(
            "rspec spec/cart_spec.rb -e bulk",
            "rspec: Tests [spec/cart_spec.rb, name:bulk]",
        )]);
    }

    #[test]
    fn outputs() {
        check_outputs(&[
            // RSpec
            ("3 examples, 1 failure, 1 pending", "1/1/1"),
            ("0 examples, 0 failures", "0/0/0"),
            // Minitest
            ("3 runs, 7 assertions, 1 failures, 0 errors, 1 skips", "1/1/1"),
        ]);
    }
}
