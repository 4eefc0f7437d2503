//! Scripted children: git in a clean repository of two commits, a set-up that flushes nothing, a reviewer that reads
//! the diff and finds no defect, and checks that exit as their first argument says, if the files in the others are whole.

use agentkit_commands::host::Program;
use agentkit_core::json::{self, Value, json};

use crate::disk::Disk;
use crate::documents;

pub const BASE: &str = "1111111111111111111111111111111111111111";
pub const COMMIT: &str = "2222222222222222222222222222222222222222";

/// What the program prints, and its exit code.
pub fn answer(program: &Program, disk: &mut Disk) -> (String, i32) {
    match program.path.as_str() {
        "git" => (git(program, disk), 0),
        "/reviewer" => (reviewer(program, disk), 0),
        "/install" => {
            disk.write(&format!("{}/{}", program.cwd, program.args[0]), b"installed");
            ("installed\n".into(), 0)
        }
        _ => check(program, disk),
    }
}

fn check(Program { args, cwd, .. }: &Program, disk: &mut Disk) -> (String, i32) {
    let mut needs = args[1..].iter().map(|need| format!("{cwd}/{}", need.trim_start_matches("--needs=")));
    let is_set_up = needs.all(|path| disk.file(&path).is_ok_and(|bytes| !bytes.is_empty()));
    let exit = if is_set_up { args[0].parse().unwrap() } else { 127 };
    (format!("exiting with {exit}\n"), exit)
}

/// The commit adds `sum.txt`, which holds 4.
fn git(Program { args, cwd, .. }: &Program, disk: &mut Disk) -> String {
    let has = |word: &str| args.iter().any(|it| it == word);
    match args.iter().find(|word| !word.starts_with('-') && !word.contains('=')).unwrap().as_str() {
        "rev-parse" if has("--show-toplevel") => format!("{cwd}\n"),
        "rev-parse" if has("--git-common-dir") => ".git\n".into(),
        "rev-parse" if has("--verify") => format!("{}\n", if has("HEAD^{commit}") { COMMIT } else { BASE }),
        "rev-parse" => format!("true\n\nsha1\nfalse\n.git/index\n{COMMIT}\n{COMMIT}\n{BASE}\n^{BASE}\n"),
        "rev-list" | "merge-base" => format!("{BASE}\n"),
        "worktree" => format!("worktree {cwd}\n"),
        "status" if has("--branch") => format!("# branch.oid {COMMIT}\0"),
        "diff-tree" if has("--raw") => ":000000 100644 none sum A\0sum.txt\0".into(),
        "cat-file" => if has("--batch=") { "\n4\n\n" } else { "2\n" }.into(),
        "init" => {
            disk.add_folders(&format!("{cwd}/.git/objects/info"));
            String::new()
        }
        "check-attr" | "checkout" | "diff-tree" | "for-each-ref" | "ls-files" | "ls-tree" | "read-tree" | "status" => {
            String::new()
        }
        other => panic!("git {other} is not scripted"),
    }
}

fn reviewer(Program { stdin, cwd, .. }: &Program, disk: &mut Disk) -> String {
    let bundle = json::parse(stdin).unwrap();
    let path = bundle["diff_path"].as_str().unwrap();
    let diff = String::from_utf8(disk.file(path).unwrap().clone()).unwrap();
    let answer = json!({"review": documents::review(&bundle["review_input"]), "citations": []}).to_string();
    let message = |role: &str, block: Value| json!({"type": role, "message": {"content": [block]}});
    let call = json!({"type": "tool_use", "id": "read", "name": "Bash", "input": {"command": format!("cat {path}")}});
    let events = [
        json!({"type": "system", "subtype": "init", "cwd": cwd, "session_id": "reviewer"}),
        message("assistant", call),
        message("user", json!({"type": "tool_result", "tool_use_id": "read", "content": diff, "is_error": false})),
        message("assistant", json!({"type": "text", "text": answer})),
        json!({"type": "result", "subtype": "success", "is_error": false, "result": answer}),
    ];
    events.map(|event| format!("{event}\n")).concat()
}
