//! The form of error that most compilers share: `FILE:LINE:COLUMN: error: TEXT`.

use crate::languages::extension;
use crate::runners::ecosystem::RunnerEcosystem;
use crate::runners::output::{LineReader, OutputLine, OutputRules, ReaderRow, Sign, SummaryBuilder, TestName};

pub static ECOSYSTEM: RunnerEcosystem = RunnerEcosystem {
    name: "diagnostics",
    output: OutputRules {
        readers: &[ReaderRow::new::<DiagnosticReader>(&[
            "{word} error: *",
            "{word} error[*",
            "{word} Error: *",
        ])],
        ..OutputRules::NONE
    },
    ..RunnerEcosystem::EMPTY
};

/// Reads such an error. The file's extension tells which kind of tool found it.
#[derive(Default)]
struct DiagnosticReader;

impl LineReader for DiagnosticReader {
    fn read(&mut self, line: OutputLine<'_>, summary: &mut SummaryBuilder) {
        let Some((place, message)) = line.text.split_once(' ') else {
            return;
        };
        let Some((file, position)) = place.split_once(':') else {
            return;
        };
        if !position.starts_with(|c: char| c.is_ascii_digit()) {
            return;
        }

        let has_column = position.matches(':').count() > 1;
        let sign = match extension(file) {
            Some("py" | "pyi") => Sign::TypeError,
            Some("swift") if message.contains(" Violation: ") => Sign::LintError,
            // XCTest reports a failed assertion so, and the compiler always gives a column.
            Some("swift" | "m" | "mm") if !has_column => Sign::OneFailed,
            Some("c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "cu") if has_column => Sign::CompileError,
            Some("m" | "mm" | "swift" | "java" | "kt" | "rs" | "zig" | "dart") => Sign::CompileError,
            _ => return,
        };
        summary.add_named(sign, TestName::new(Some(file), None));
    }
}

#[cfg(test)]
mod tests {
    use crate::runners::samples::{check_names, check_outputs};

    #[test]
    fn outputs() {
        check_outputs(&[
            ("a.c:1:12: error: ‘x’ undeclared", "CompileError"),
            ("A.java:1: error: <identifier> expected", "CompileError"),
            ("a.py:3: error: Incompatible types  [assignment]", "TypeError"),
            ("a.swift:3:1: error: cannot find 'x' in scope", "CompileError"),
            ("a.swift:3: error: -[A.B testC] : XCTAssertTrue failed", "OneFailed"),
            ("a.swift:3:1: error: Force Cast Violation: no (force_cast)", "LintError"),
            ("a.txt:3: error: no", ""),
            ("a.c: error: no", ""),
        ]);
    }

    #[test]
    fn names() {
        check_names(&[("src/lib.rs:16:12: error[E0308]: mismatched types", "-src/lib.rs")]);
    }
}
