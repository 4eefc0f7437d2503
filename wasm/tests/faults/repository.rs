//! Scripted children: git in a clean repository of two commits, and checks that exit as their argument says.

use agentkit_commands::host::Program;

pub const BASE: &str = "1111111111111111111111111111111111111111";
pub const COMMIT: &str = "2222222222222222222222222222222222222222";

pub fn answer(Program { path, args, .. }: &Program) -> (String, i32) {
    if path != "git" {
        return (format!("exiting with {}\n", args[0]), args[0].parse().unwrap());
    }
    let output = match args.iter().find(|word| !word.starts_with('-') && !word.contains('=')).unwrap().as_str() {
        "rev-parse" => format!("true\n\nsha1\nfalse\n.git/index\n{COMMIT}\n{COMMIT}\n{BASE}\n^{BASE}\n"),
        "rev-list" => format!("{BASE}\n"),
        "status" => format!("# branch.oid {COMMIT}\0"),
        "ls-files" | "diff-tree" => String::new(),
        other => panic!("git {other} is not scripted"),
    };
    (output, 0)
}
