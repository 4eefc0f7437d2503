//! What each product is started with, and where its files are.

use super::*;
use crate::agents::AgentChoice;
use crate::agents::folders::{AgentFolder, InstallScope};
use crate::agents::launch::{Launch, LaunchRequest, LaunchStep, VariableName};
use crate::base::json::{self, Value, json};
use crate::base::path::AbsPath;

/// The parts of a request that a test chooses.
#[derive(Default)]
struct Case<'a> {
    prompt: &'a str,
    environment: &'a [(&'a str, &'a str)],
    extra_variables: &'a [&'a str],
    exposed_secret: Option<AbsPath>,
}

impl Case<'_> {
    fn with_request<T>(&self, body: impl FnOnce(&LaunchRequest<'_>) -> T) -> T {
        let [project, inputs_dir, scratch_dir] =
            ["/my \"shop\"", "/inputs", "/scratch"].map(|path| AbsPath::root().join(path));
        let environment: Vec<_> = self
            .environment
            .iter()
            .map(|(name, value)| ((*name).to_owned(), (*value).to_owned()))
            .collect();
        let extra_variables: Vec<_> = self.extra_variables.iter().map(|name| name.parse().unwrap()).collect();
        body(&LaunchRequest {
            project: &project,
            inputs_dir: &inputs_dir,
            scratch_dir: &scratch_dir,
            answer_schema: None,
            prompt: self.prompt,
            environment: &environment,
            extra_variables: &extra_variables,
            exposed_secret: self.exposed_secret.as_ref(),
        })
    }

    fn step(&self, name: AgentName, answers: &[&str]) -> Result<LaunchStep, Invalid> {
        let answers: Vec<_> = answers.iter().map(|answer| (*answer).to_owned()).collect();
        self.with_request(|request| AgentChoice::Named(name).next_step(request, &answers))
    }

    fn launch(&self, name: AgentName, answers: &[&str]) -> Launch {
        match self.step(name, answers).unwrap() {
            LaunchStep::Start(launch) => launch,
            question => panic!("{question:?}"),
        }
    }

    /// The launch for a user who has no settings.
    fn plain_launch(&self, name: AgentName) -> Launch {
        match name {
            AgentName::Codex => self.launch(name, &["[]"]),
            AgentName::Opencode => self.launch(name, &["1.19.5\n", "{}"]),
            AgentName::Claude | AgentName::Codebuddy | AgentName::Gemini => self.launch(name, &[""]),
            AgentName::Copilot | AgentName::Cursor | AgentName::Pi => panic!("{name:?} is not started"),
        }
    }

    fn question(&self, name: AgentName, answers: &[&str]) -> String {
        match self.step(name, answers).unwrap() {
            LaunchStep::Read(files) => files.join(" or "),
            LaunchStep::Ask(launch) => launch.words.join(" "),
            LaunchStep::Start(launch) => panic!("{launch:?}"),
        }
    }
}

/// The names of the variables whose value is `theirs`.
fn inherited(launch: &Launch) -> Vec<&str> {
    launch
        .environment
        .iter()
        .filter(|(_, value)| value == "theirs")
        .map(|(name, _)| name.as_str())
        .collect()
}

fn variable<'a>(launch: &'a Launch, name: &str) -> &'a str {
    &launch.environment.iter().find(|(known, _)| known == name).unwrap().1
}

fn opencode_settings(launch: &Launch) -> Value {
    json::parse(variable(launch, "OPENCODE_CONFIG_CONTENT").as_bytes()).unwrap()
}

fn has_word(launch: &Launch, word: &str) -> bool {
    launch.words.iter().any(|known| known == word)
}

#[test]
fn a_product_has_one_name_in_flags_in_json_and_for_its_program() {
    for agent in AgentName::startable() {
        assert_eq!(json!(agent), agent.name());
        assert_eq!(agent.name().parse(), Ok(agent));
        assert_eq!(Case::default().plain_launch(agent).words[0], agent.name());
    }
}

#[test]
fn a_variable_moves_the_users_settings_but_not_always_their_skills() {
    let home_only = |name: &str| (name == "HOME").then_some("/home");
    let all_moved = |name: &str| Some(if name == "HOME" { "/home" } else { "/moved" });
    let path = |folder: Option<AgentFolder<'_>>| folder.map(|it| format!("{}/{}", it.base, it.relative_path)).unwrap();

    for (agent, usual_settings, moved_settings, moved_skills) in [
        (AgentName::Claude, "/home/.claude", "/moved/.", "/moved/."),
        (AgentName::Codebuddy, "/home/.codebuddy", "/moved/.", "/moved/."),
        (AgentName::Codex, "/home/.codex", "/moved/.", "/home/.agents"),
        (AgentName::Gemini, "/home/.gemini", "/moved/.gemini", "/moved/.agents"),
        (
            AgentName::Opencode,
            "/home/.config/opencode",
            "/moved/opencode",
            "/home/.agents",
        ),
    ] {
        let spec = agent.spec();
        let settings = &spec.settings_folder;
        assert_eq!(path(settings.locate(InstallScope::User, &home_only)), usual_settings);
        assert_eq!(path(settings.locate(InstallScope::User, &all_moved)), moved_settings);
        assert_eq!(path(spec.skills_parent(InstallScope::User, &all_moved)), moved_skills);
        assert!(settings.locate(InstallScope::User, &|_| None).is_none());
    }
}

#[test]
fn an_agent_gets_its_own_login_and_a_command_those_of_all() {
    let names = [
        "HTTPS_PROXY",
        "ANTHROPIC_API_KEY",
        "CODEBUDDY_API_KEY",
        "CODEX_API_KEY",
        "GEMINI_API_KEY",
        "OPENROUTER_API_KEY",
        "ANTHROPIC_ADMIN_KEY",
        "AWS_SECRET_ACCESS_KEY",
        "AZURE_CLIENT_SECRET",
        "GITHUB_TOKEN",
        "NPM_TOKEN",
        "SSH_AUTH_SOCK",
        "OPENCODE_PERMISSION",
    ];
    let case = Case {
        environment: &names.map(|name| (name, "theirs")),
        ..Case::default()
    };
    let logins: Vec<_> = AgentName::startable()
        .map(|name| inherited(&case.plain_launch(name)).join(" "))
        .collect();
    let expected = [
        "HTTPS_PROXY ANTHROPIC_API_KEY",
        "HTTPS_PROXY CODEX_API_KEY",
        "HTTPS_PROXY CODEBUDDY_API_KEY",
        "HTTPS_PROXY GEMINI_API_KEY",
        "HTTPS_PROXY ANTHROPIC_API_KEY GEMINI_API_KEY OPENROUTER_API_KEY",
    ];
    assert_eq!(logins, expected);

    let command = AgentChoice::Command("wrap it".parse().unwrap());
    let step = case.with_request(|request| command.next_step(request, &[String::new()]).unwrap());
    let LaunchStep::Start(launch) = step else {
        panic!("{step:?}")
    };
    assert_eq!(launch.words, ["wrap", "it"]);
    assert_eq!(inherited(&launch), names[..6]);
}

#[test]
fn a_named_variable_is_passed_on_but_neither_loosens_a_launch_nor_points_at_a_repository() {
    let names = ["MY_KEY", "GIT_DIR", "PWD", "OPENCODE_DISABLE_PROJECT_CONFIG"];
    let case = Case {
        environment: &names.map(|name| (name, "theirs")),
        extra_variables: &names,
        ..Case::default()
    };
    assert_eq!(inherited(&case.plain_launch(AgentName::Opencode)), ["MY_KEY"]);
}

#[test]
fn a_value_in_the_place_of_a_name_is_refused_and_not_repeated() {
    for text in ["KEY=hunter2", "sk-hunter2", ""] {
        let problem = text.parse::<VariableName>().unwrap_err().to_string();
        assert!(
            problem.contains("export the variable") && !problem.contains("hunter2"),
            "{problem}"
        );
    }
}

#[test]
fn claude_gets_the_credentials_of_a_cloud_only_if_it_uses_that_cloud() {
    for (switch, settings, expected) in [
        (("CLAUDE_CODE_USE_BEDROCK", "1"), "", "AWS_SECRET_ACCESS_KEY"),
        (("CLAUDE_CODE_USE_BEDROCK", "0"), "", ""),
        (("CLAUDE_CODE_USE_FOUNDRY", "true"), "not JSON", "AZURE_CLIENT_SECRET"),
        (
            ("HOME", "/home"),
            r#"{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}"#,
            "AWS_SECRET_ACCESS_KEY",
        ),
        (
            ("HOME", "/home"),
            r#"{"env": {"CLAUDE_CODE_USE_BEDROCK": 1}}"#,
            "AWS_SECRET_ACCESS_KEY",
        ),
        (
            ("CLAUDE_CODE_USE_BEDROCK", "1"),
            r#"{"env": {"CLAUDE_CODE_USE_BEDROCK": ""}}"#,
            "",
        ),
    ] {
        let environment = &[
            switch,
            ("AWS_SECRET_ACCESS_KEY", "theirs"),
            ("AZURE_CLIENT_SECRET", "theirs"),
        ];
        let launch = Case {
            environment,
            ..Case::default()
        }
        .launch(AgentName::Claude, &[settings]);
        assert_eq!(inherited(&launch).join(" "), expected, "{switch:?} {settings}");
    }
}

#[test]
fn a_mention_in_the_prompt_attaches_nothing() {
    let prompt = "# Mail a@b.c about @x/y,\n@z and $deploy or $id.tsx for $ 5";
    let case = Case {
        prompt,
        ..Case::default()
    };
    let [claude, codex, codebuddy, gemini, opencode, ..] = AgentName::ALL;
    let [claude, codex, codebuddy, gemini, opencode] =
        [claude, codex, codebuddy, gemini, opencode].map(|name| case.plain_launch(name));
    assert_eq!([&claude.stdin, &codex.stdin, &opencode.stdin], [prompt; 3]);
    assert_eq!(variable(&claude, "CLAUDE_CODE_DISABLE_ATTACHMENTS"), "1");
    assert!(has_word(
        &codex,
        r#"skills.config=[{name="deploy",enabled=false},{name="id",enabled=false}]"#
    ));
    assert_eq!(
        codebuddy.stdin,
        "# Mail a@b.c about \\@x/y,\n\\@z and $deploy or $id.tsx for $ 5"
    );
    assert_eq!(gemini.stdin, format!("/agentkit-task\n{prompt}"));
    assert!(
        gemini
            .files
            .iter()
            .any(|(path, _)| &**path == "/scratch/.gemini/commands/agentkit-task.toml")
    );
}

#[test]
fn a_bundle_means_the_same_once_it_is_escaped_for_codebuddy() {
    let bundle = json!({"requirement": "See @/etc/hosts,\u{feff}@x and \\ @y", "file": "src/@modal/page.js"});
    let stdin = Case {
        prompt: &json::pretty(&bundle),
        ..Case::default()
    }
    .plain_launch(AgentName::Codebuddy)
    .stdin;
    assert_eq!(stdin.matches('@').count(), 1);
    assert_eq!(json::parse(stdin.as_bytes()).unwrap(), bundle);
}

#[test]
fn codex_distrusts_the_project_and_starts_none_of_the_users_servers() {
    let case = Case::default();
    let untrusted = r#"projects={"/my \"shop\""={trust_level="untrusted"}}"#;
    let question = case.question(AgentName::Codex, &[]);
    assert!(
        question.starts_with("codex mcp list --json") && question.ends_with(untrusted),
        "{question}"
    );

    let launch = case.launch(
        AgentName::Codex,
        &[r#"[{"name": "files", "enabled": true}, {"name": "a.b c"}]"#],
    );
    assert!(has_word(&launch, untrusted));
    assert!(has_word(
        &launch,
        r#"mcp_servers={"files"={enabled=false},"a.b c"={enabled=false}}"#
    ));
    assert!(
        case.step(AgentName::Codex, &["Usage: codex"])
            .unwrap_err()
            .to_string()
            .contains("cannot be turned off")
    );
}

#[test]
fn codex_hides_a_secret_that_nothing_else_hides() {
    let case = Case {
        exposed_secret: Some(AbsPath::root().join("my \"key\"[1]")),
        ..Case::default()
    };
    let launch = case.plain_launch(AgentName::Codex);
    for setting in [
        r#"permissions.agentkit-reader={filesystem={":root"="read","/my \"key\"[[]1[]]"="deny"}}"#,
        r#"default_permissions="agentkit-reader""#,
        r#"sandbox_mode="read-only""#,
    ] {
        assert!(has_word(&launch, setting), "{setting}");
    }
    assert!(!has_word(&launch, "--sandbox"));
    assert!(has_word(&Case::default().plain_launch(AgentName::Codex), "--sandbox"));
}

#[test]
fn an_agents_own_folders_follow_the_users_variables() {
    let variable = |name: &str| match name {
        "HOME" => Some("/home"),
        "XDG_CACHE_HOME" => Some("/cache"),
        _ => None,
    };
    let folders = |name: AgentName| {
        let folders = name.spec().own_folders(&variable).into_iter();
        let paths = folders.map(|folder| format!("{}/{}", folder.base, folder.relative_path));
        paths.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(folders(AgentName::Gemini), "/home/.gemini");
    assert_eq!(
        folders(AgentName::Opencode),
        "/home/.config/opencode /home/.local/share/opencode /home/.local/state/opencode /cache/opencode"
    );
}

#[test]
fn gemini_gets_only_the_login_from_the_users_dotenv_and_stays_restricted() {
    let environment = &[
        ("HOME", "/home"),
        ("GEMINI_MODEL", "exported"),
        ("GEMINI_RESTRICTED_MODE", "theirs"),
    ];
    let case = Case {
        environment,
        extra_variables: &["GEMINI_RESTRICTED_MODE"],
        ..Case::default()
    };
    assert_eq!(
        case.question(AgentName::Gemini, &[]),
        "/home/.gemini/.env or /home/.gemini/../.env"
    );

    let users = [
        "# GOOGLE_API_KEY=theirs",
        "export GEMINI_API_KEY = \"a=#b\" # Mine.",
        "GOOGLE_CLOUD_PROJECT=shop # Ours.",
        "GEMINI_MODEL=older",
        "GITHUB_TOKEN=theirs",
        "GEMINI_RESTRICTED_MODE=theirs",
    ];
    let launch = case.launch(AgentName::Gemini, &[&users.join("\r\n")]);
    let values = ["GEMINI_API_KEY", "GOOGLE_CLOUD_PROJECT", "GEMINI_MODEL"].map(|name| variable(&launch, name));
    assert_eq!(values, ["a=#b", "shop", "exported"]);
    assert_eq!(inherited(&launch), [""; 0]);
    assert_eq!(launch.files[0].1, "GEMINI_RESTRICTED_MODE=true\n");
    assert!(has_word(&launch, "/my \"shop\""));
}

#[test]
fn opencode_1_runs_an_agent_that_only_reads_with_the_users_model() {
    let case = Case::default();
    assert_eq!(case.question(AgentName::Opencode, &[]), "opencode --version");
    assert_eq!(
        case.question(AgentName::Opencode, &["1.19.5\n"]),
        "opencode debug config --pure"
    );

    let users = r#"{"default_agent": "mine", "agent": {"mine": {"model": "a/b", "permission": {"bash": "allow"}}},
        "mcp": {"files": {"type": "local"}}}"#;
    let launch = case.launch(AgentName::Opencode, &["1.19.5\n", users]);
    assert_eq!(
        launch.words,
        ["opencode", "run", "--agent", "agentkit-reader", "--format", "json"]
    );
    let settings = opencode_settings(&launch);
    // The order of the rules matters, so they are compared as text.
    assert_eq!(
        settings["agent"]["agentkit-reader"].to_string(),
        r#"{"mode":"primary","permission":{"*":"deny","read":"allow","grep":"allow","glob":"allow","external_directory":"allow"},"model":"a/b"}"#
    );
    assert_eq!(settings["default_agent"], "agentkit-reader");
    assert_eq!(settings["mcp"], json!({"files": {"enabled": false}}));
}

#[test]
fn opencode_2_has_a_server_of_its_own_and_keeps_the_users_inline_settings() {
    let users = r#"{"model": "a/b", "share": "auto", "policies": [{"action": "provider.use"}]}"#;
    let case = Case {
        environment: &[("OPENCODE_CONFIG_CONTENT", users)],
        ..Case::default()
    };
    let launch = case.launch(AgentName::Opencode, &["opencode v2.2.5\n"]);
    assert_eq!(
        launch.words,
        [
            "opencode",
            "run",
            "--standalone",
            "--agent",
            "build",
            "--format",
            "json"
        ]
    );
    let settings = opencode_settings(&launch);
    let rules = |list: &Value| -> Vec<_> {
        list.as_array()
            .unwrap()
            .iter()
            .map(|rule| json!([rule["action"], rule["effect"]]))
            .collect()
    };
    assert_eq!(
        json!(rules(&settings["agents"]["build"]["permissions"])),
        json!([
            ["*", "deny"],
            ["read", "allow"],
            ["grep", "allow"],
            ["glob", "allow"],
            ["external_directory", "allow"]
        ])
    );
    assert_eq!(
        json!(rules(&settings["policies"])),
        json!([["provider.use", null], ["mcp.use", "deny"], ["skill.use", "deny"]])
    );
    assert_eq!([&settings["model"], &settings["share"]], ["a/b", "disabled"]);
}

#[test]
fn an_opencode_that_cannot_be_kept_to_reading_is_refused() {
    for version in ["opencode v3.0.0", "0.15.2", "local", ""] {
        let problem = Case::default()
            .step(AgentName::Opencode, &[version])
            .unwrap_err()
            .to_string();
        assert!(problem.contains("only opencode 1 and 2"), "{problem}");
    }
    let case = Case {
        environment: &[("OPENCODE_CONFIG_CONTENT", "{} // mine")],
        ..Case::default()
    };
    assert!(
        case.step(AgentName::Opencode, &["opencode v2.2.5"])
            .unwrap_err()
            .to_string()
            .contains("move it to a file")
    );
}
