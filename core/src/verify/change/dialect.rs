//! How the test frameworks of each language spell a skip and an assertion.

use super::paths::Language;

#[rustfmt::skip]
impl Language {
    /// What keeps a test, or all the others, from running.
    pub(super) fn skip_marks(self) -> &'static [&'static str] {
        match self {
            Self::Rust => &["#[ignore", "ignore)]"],
            Self::JavaScript => &[
                "it.skip", "test.skip", "describe.skip", "suite.skip", "context.skip", "concurrent.skip",
                "serial.skip", "it.only", "test.only", "describe.only", "suite.only", "context.only",
                "concurrent.only", "serial.only", "it.todo", "test.todo", "test.fixme", "test.failing", "it.failing",
                "test.fails", "it.fails", "this.skip(", "t.skip(", "t.todo(", "xit(", "xtest(", "xdescribe(", "fit(",
                "fdescribe(", ", { skip", ", {skip", ", { only", ", { todo",
            ],
            Self::Python => &[
                "mark.skip", "mark.xfail", "pytest.skip(", "pytest.xfail(", "pytest.importorskip(", "unittest.skip",
                "@skip", "skipTest(", "SkipTest", "expectedFailure",
            ],
            Self::Go => &["t.Skip(", "t.Skipf(", "t.SkipNow(", "T().Skip", "//go:build ignore"],
            Self::Java => &["@Disabled", "@Ignore", "enabled = false", "assumeTrue(", "assumeFalse("],
        }
    }

    /// How its assertions start.
    pub(super) fn assertion_openers(self) -> &'static [&'static str] {
        match self {
            Self::Rust => &["assert", "prop_assert", "debug_assert"],
            Self::JavaScript => &[
                "assert", "expect(", "expect.", "should.", "t.is(", "t.not", "t.true(", "t.false(", "t.ok(",
                "t.equal", "t.deepEqual(", "t.throws", "strictEqual(", "deepStrictEqual(",
            ],
            Self::Python => &["assert", "pytest.raises", "pytest.warns"],
            Self::Go => &["assert.", "require.", "t.Error", "t.Fatal", "t.Fail"],
            Self::Java => &["assert", "verify(", "fail("],
        }
    }
}
