use super::SettingsFormat::{self, Lines, LinesStartingWith, MavenXml, Script};

/// Holds each text to its copy, for a command that has the variable `GIVEN`.
#[track_caller]
fn check(format: SettingsFormat, cases: &[(&str, Option<&str>)]) {
    for (text, expected) in cases {
        let copy = format.without_secrets(text, &[("GIVEN".into(), "made-up".into())]);
        assert_eq!(copy.as_deref(), *expected, "{text}");
    }
}

#[test]
fn a_copy_keeps_the_registries_and_loses_the_logins() {
    check(
        Lines,
        &[
            (
                "\u{feff}registry=https://m.example/\r\n//m.example/:_authToken=made-up\r\n_auth=bWU6aQ==\r\n",
                Some("registry=https://m.example/\n"),
            ),
            (
                "[global]\nindex-url = https://me:made-up@m.example/simple\n",
                Some("[global]\nindex-url = https://m.example/simple\n"),
            ),
            (
                "GOPROXY=https://a:b@m.example,https://c:d@n.example",
                Some("GOPROXY=https://m.example,https://n.example\n"),
            ),
            (
                "channels:\n  - https://m.example/t/made-up/ours",
                Some("channels:\n  - https://m.example/ours\n"),
            ),
            (
                "url = \"https://m.example/?sig=made-up\"",
                Some("url = \"https://m.example/\"\n"),
            ),
            (
                "[registries.turnkey]\nindex = \"https://turnkey.example\"\ntoken = \"made-up\"",
                Some("[registries.turnkey]\nindex = \"https://turnkey.example\"\n"),
            ),
            (
                "registry = { url = \"https://m.example\", token = \"made-up\" }",
                Some("registry = { url = \"https://m.example\"}\n"),
            ),
            ("proxy = me:made-up@p.example:8080", Some("proxy = p.example:8080\n")),
            (
                "https_proxy: \"me:made@up@p.example\"",
                Some("https_proxy: \"p.example\"\n"),
            ),
            (
                "@compass:registry=https://m.example/",
                Some("@compass:registry=https://m.example/\n"),
            ),
            ("GOPRIVATE=m.example/turnkey/*", Some("GOPRIVATE=m.example/turnkey/*\n")),
            ("registry = { token = \"made,up=x\" }", Some("")),
            (
                "credential-provider = \"cargo:token\"",
                Some("credential-provider = \"cargo:token\"\n"),
            ),
            (
                "credential-provider = \"cargo:token-from-stdout echo made-up\"",
                Some(""),
            ),
        ],
    );
}

#[test]
fn a_secret_goes_with_all_its_lines() {
    check(
        Lines,
        &[
            ("npmAuthToken:\n  made-up\na: 1", Some("a: 1\n")),
            ("keys = [\n\"made-up\",\n]\na = 1", Some("a = 1\n")),
            ("[registry]\ntoken = \"\"\"\nmade-up\"\"\"\n", None),
        ],
    );
}

#[test]
fn comments_variables_and_folders_are_left_out() {
    check(
        Lines,
        &[
            ("# was made-up\na = \"b #c\" # was made-up", Some("a = \"b #c\"\n")),
            (
                "[env]\nOURS = \"made-up\"\n[tools]\nnode = \"22\"",
                Some("[tools]\nnode = \"22\"\n"),
            ),
            (
                "[build]\ntarget-dir = \"/data/target\"\njobs = 2",
                Some("[build]\njobs = 2\n"),
            ),
        ],
    );
}

#[test]
fn a_login_stays_if_it_only_names_a_variable_that_is_given() {
    check(
        Lines,
        &[
            (
                "//m.example/:_authToken=${GIVEN}",
                Some("//m.example/:_authToken=${GIVEN}\n"),
            ),
            ("//m.example/:_authToken=${OTHER}", Some("")),
            ("//m.example/:_authToken=made-up${GIVEN}", Some("")),
        ],
    );
    check(
        MavenXml,
        &[(
            "<username>me</username><password>${env.GIVEN}</password>",
            Some("<password>${env.GIVEN}</password>"),
        )],
    );
}

#[test]
fn of_names_that_people_choose_only_the_tools_own_stay() {
    let text = "nexusLogin=made-up\norg.gradle.caching=true\norg.gradle.project.password=made-up\n";
    check(
        LinesStartingWith(&["org.gradle."]),
        &[(text, Some("org.gradle.caching=true\n"))],
    );
}

#[test]
fn maven_keeps_its_mirrors() {
    check(
        MavenXml,
        &[
            (
                "<a><!-- password --><server><id>turnkey</id><password>\nmade-up\n</password></server><mirrors/></a>",
                Some("<a><server><id>turnkey</id></server><mirrors/></a>"),
            ),
            (
                "<properties><sonar.login>made-up</sonar.login></properties><url>https://a:b@m.example</url>",
                Some("<url>https://m.example</url>"),
            ),
            ("<password >made-up</password>", None),
        ],
    );
}

#[test]
fn a_script_is_copied_whole_or_not_at_all() {
    let mirror = "maven { url 'https://m.example' }";
    check(Script, &[(mirror, Some(mirror)), ("credentials {\n'made-up' }", None)]);
}

#[test]
fn the_examples_in_mavens_own_settings_are_no_login() {
    for (text, expected) in [
        ("<servers><!-- <password>example</password> --></servers>", false),
        ("<server><password>${env.TOKEN}</password></server>", false),
        ("<server><password>made-up</password></server>", true),
        ("<url>https://me:made-up@m.example/</url>", true),
    ] {
        assert_eq!(super::maven::has_login(text), expected, "{text}");
    }
}
