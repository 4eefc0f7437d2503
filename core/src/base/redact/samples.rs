//! Made-up secrets of real shapes, and honest text that looks like them, in every form that a proof holds.

use super::{REDACTED, Redactor, Scrubber};
use crate::base::digest::Digest;
use crate::base::json::{Value, json};

/// `«` and `»` hold what must go. `‹a32›` stands for 32 generated characters, so no secret scanner finds one here.
const SECRETS: &[&str] = &[
    // Tokens that give themselves away.
    "remote: invalid «ghp_‹a36›»",
    "using «github_pat_‹a22›_‹a59›».",
    "PRIVATE «glpat-‹u20›»",
    "runner «glrt-‹u20›» registered",
    "jira «ATATT3‹u180›=‹H8›»",
    "circle «CCIPAT_‹a22›_‹h40›»",
    "sonar «squ_‹h40›»",
    "npm notice «npm_‹a36›»",
    "twine «pypi-AgEIcHlwaS5vcmc‹u70›»",
    "gem «rubygems_‹h48›»",
    "nuget push -k «oy2‹l43›»",
    "cargo login «cio‹a32›»",
    "docker «dckr_pat_‹u27›»",
    "jfrog «AKCp‹a69›»",
    "id «AKIA‹C16›»",
    "sts «IQoJb3JpZ2lu‹b300›»",
    "maps «AIza‹u35›»",
    "oauth «GOCSPX-‹u28›»",
    "gcloud «ya29.‹u120›»",
    "refresh «1//0‹u100›»",
    "entra «‹a3›8Q~‹a34›»",
    "azure «‹a52›JQQJ99‹a26›»",
    "terraform «‹a14›.atlasv1.‹a67›»",
    "doctl «dop_v1_‹h64›»",
    "heroku «HRKU-AA‹u58›»",
    "fly FlyV1 «fm2_‹b200›»",
    "oc «sha256~‹u43›»",
    "tailscale up «tskey-auth-‹a12›-‹a32›»",
    "supabase «sb_secret_‹u31›»",
    "planetscale «pscale_pw_‹u43›»",
    "databricks «dapi‹h32›»",
    "Incorrect key provided: «sk-proj-‹u156›».",
    "claude «sk-ant-api03-‹u93›AA»",
    "hub «hf_‹L34›»",
    "groq «gsk_‹a52›»",
    "grok «xai-‹a80›»",
    "replicate «r8_‹a37›»",
    "stripe «sk_live_‹a99›»",
    "stripe «rk_test_‹a24›»",
    "signing «whsec_‹a32›»",
    "square «sq0csp-‹u43›»",
    "shopify «shpat_‹h32›»",
    "slack «xoxb-‹d12›-‹d13›-‹a24›»",
    "slack «xapp-1-‹C11›-‹d13›-‹h64›»",
    "sendgrid «SG.‹u22›.‹u43›»",
    "brevo «xkeysib-‹h64›-‹a16›»",
    "resend «re_‹a8›_‹a24›»",
    "sentry «sntryu_‹h64›»",
    "grafana «glsa_‹a32›_‹h8›»",
    "relic «NRAK-‹C27›»",
    "vault «hvs.‹u95›»",
    "doppler «dp.st.dev.‹a43›»",
    "age «AGE-SECRET-KEY-1‹C58›»",
    "linear «lin_api_‹a40›»",
    "notion «ntn_‹d11›‹a35›»",
    "postman «PMAK-‹h24›-‹h34›»",
    "GET https://api.telegram.org/bot‹d10›:«AA‹u33›»/getMe",
    "session «eyJhbGciOiJIUzI1NiJ9.eyJ‹u60›.‹u43›» expired",
    "tls.key: «LS0tLS1CRUdJTiBQUklWQVRF‹b400›»",
    // URLs and headers.
    "POST https://hooks.slack.com/«services/T‹C10›/B‹C10›/‹a24›»",
    "POST https://discord.com/api/webhooks/«‹d18›/‹u68›»",
    "mongodb+srv://app:«‹a16›»@cluster.example.net/shop",
    "amqp://app:«walnut»@queue:5672",
    "git clone https://«‹h40›»@example.com/shop.git",
    "dsn https://«‹h32›»@o1.ingest.example.io/42",
    "open app:«walnut7»@tcp(db:3306)/shop",
    "GET /v1/rows?api_key=«‹h32›»&page=2",
    "GET /maps?q=cafe&key=«‹h32›»",
    "GET /blob?sv=2024-01-01&sig=«‹a43›%3D»",
    "GET /a.zip?X-Amz-Expires=60&X-Amz-Signature=«‹h64›»",
    "> Authorization: Bearer «‹a40›»",
    "sent Bearer «opaque0bearer0walnut» twice",
    "> Authorization: Basic «YXBwOndhbG51dA==»",
    "> Proxy-Authorization: Negotiate «‹b80›»",
    "curl -H 'Authorization: token «‹h40›»' example.com",
    "{\"Authorization\": \"Bot «‹a24›.‹a6›.‹u38›»\"}",
    "> authorization: «‹h32›»",
    "> X-Api-Key: «‹h32›»",
    "> Ocp-Apim-Subscription-Key: «‹h32›»",
    "> Cookie: theme=dark; sid=«‹a32›»; csrf=«‹h32›»",
    "< Set-Cookie: JSESSIONID=«‹H32›»; Path=/; HttpOnly",
    // Settings.
    "DB_PASSWORD=«swordfish»",
    "export SMTP_PASS='«wal nut river»'",
    "PGPASSWORD=«w4l!nut#9» psql -h db",
    "SECRET_KEY_BASE=«‹h128›»",
    "DB_PASSWORD='«{x7Q(z2]K9#v<b4N»'",
    "JWT_SECRET=«walnut-river-stone»",
    "MAILGUN_KEY=«‹h32›»",
    "GITHUB_TOKEN_READONLY=«‹h40›»",
    "aws_secret_access_key = «‹b40›»",
    "aws configure set aws_secret_access_key «‹b40›»",
    "api_secret = «walnut/River7/stoneQuince»",
    "SECRET_KEY = '«django-insecure-‹l9›%(‹l9›^+‹l24›»'",
    "spring.datasource.password=«swordfish»",
    "  password: «hunter2»",
    "  POSTGRES_PASSWORD: «swordfish»",
    "  client-key-data: «‹b200›»",
    "{\"client_secret\":\"«‹a32›»\",\"scope\":\"read\"}",
    "{\"auths\": {\"example.com\": {\"auth\": \"«‹b40›»\"}}}",
    "{\"name\": \"DB_PASSWORD\", \"value\": \"«walnut77»\"}",
    "//registry.example.com/:_authToken=«‹h8›-‹h4›-‹h4›-‹h4›-‹h12›»",
    "machine example.com login app password «swordfish»",
    "<password>«walnut77»</password>",
    "<add key=\"ClearTextPassword\" value=\"«walnut77»\" />",
    "jdbc:postgresql://db/shop?user=app&password=«walnut77»&ssl=true",
    "Server=db;User Id=sa;Pwd=«Walnut!77»;Encrypt=true",
    "AccountName=shop;AccountKey=«‹b86›==»;EndpointSuffix=example.net",
    "host=db password=«swordfish» dbname=shop",
    "PrivateKey = «‹b43›=»",
    "{ password: \x1b[32m'«walnut77»'\x1b[39m }",
    "A_PASSWORD=«{DIe>v;;(#D0J.1Z»",
    "DB_PASSWORD=«Ab3(1jM1tLB4p)»",
    "\"b_password\": \"«)}UeD*;)tcWfqQ;X»\",",
    "MNEMONIC=\"«walnut river stone quince maple ocean tiger lemon amber cloud piano wheat»\"",
    "seed phrase: «walnut river stone quince maple ocean tiger lemon amber cloud piano wheat»",
    "password=password=«walnut77»",
    "Unseal Key 1: «‹b44›»",
    "jdbc:oracle:thin:app/«walnut77»@//db:1521/shop",
    "GET /in?next=postgres%3A%2F%2Fapp%3A«walnut77»%40db",
    // What failing tests print.
    "Config { password: Some(\"«walnut77»\"), port: 1 }",
    "Object {\"token\": String(\"«‹a24›»\")}",
    "{User:app Password:«swordfish» Port:1}",
    "&{User:app APIKey:«‹a24›»}",
    "http.Header{\"X-Api-Key\":[]string{\"«‹a32›»\"}}",
    "map[Accept:[*/*] X-Api-Key:[«‹a32›»]]",
    "[(b'x-api-key', b'«‹a32›»')]",
    "{'api_key': ['«‹a32›»']}",
    // Source code and commands.
    "+ kubeadm join db:6443 --token «cfcaaa.c‹h15›»",
    "+ echo «walnut77» | docker login -u app --password-stdin",
    "const apiKey = '«‹a32›»';",
    "const TOKEN: &str = \"«‹h40›»\";",
    "connect(user=\"app\", password=\"«swordfish»\")",
    "'password' => '«walnut77»',",
    "os.environ[\"API_TOKEN\"] = \"«‹a24›»\"",
    "key = os.getenv('SEARCH_KEY', '«‹a32›»')",
    "client.setApiKey(\"«‹a32›»\");",
    "CREATE ROLE app WITH PASSWORD '«swordfish»';",
    "CREATE USER app IDENTIFIED BY '«swordfish»';",
    "+ deploy --password «walnut77» --yes",
    "+ connect -User app -Password «Walnut7!» -Force",
    "+ deploy --token=«‹a24›»",
    "[\"deploy\", \"--api-key\", \"«‹h32›»\"]",
    "+ curl -u app:«swordfish» example.com",
    "+ mysql -h db -u root -p«swordfish» shop",
    "+ docker login -u app -p «walnut77» example.com",
    "+ sshpass -p '«swordfish»' ssh db",
    "+ redis-cli -h cache -a «swordfish» ping",
    "+ openssl rsa -passin pass:«swordfish» -in a.pem",
    "+ keytool -list -storepass «walnut77»",
];

const HONEST: &[&str] = &[
    // Prose.
    "ok 1 - rejects a missing bearer token",
    "Send a Bearer token, or use Bearer authentication with the bearer of bad news.",
    "ok 2 - parses the -----BEGIN RSA PRIVATE KEY----- header",
    "between -----BEGIN PRIVATE KEY----- and -----END PRIVATE KEY-----",
    "WWW-Authenticate: Bearer realm=\"shop\", error=\"invalid_token\"",
    "error: password authentication failed for user \"app\"",
    "Enter password: ",
    "  --password PASSWORD   the password to log in with",
    "SyntaxError: Unexpected token: punc, expected token ')'",
    // Test runners.
    "--- PASS: TestX509V3Sha256Key (0.00s)",
    "PASS src/auth/token.test.ts",
    "test auth::token::expires_after_1h ... ok",
    "tests/test_password.py::test_reset_password PASSED",
    "test_password: FAILED",
    "ok  \texample.com/shop/token\t0.012s",
    "# pass 12",
    "PASS=120 FAIL=0",
    "test result: ok. 12 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out",
    // Source code.
    "password = request.form[\"password\"]",
    "secret = os.environ[\"SECRET\"]",
    "token: string;",
    "password: Option<String>,",
    "private_key: Ed25519PrivateKey,",
    "const token = await getToken(user);",
    "connect(user=user, password=password, token=args.token)",
    "self.password = password2",
    "if (password === confirmation) {",
    "PASSWORD = \"password\"",
    "SECRET_KEY=settings.SECRET_KEY,",
    "log(\"password=\" + password + \"&token=\" + token)",
    "{\"prompt\": \"password:\", \"next\": \"token=\", \"token\": 12345678}",
    "password: 'Enter your password',",
    "headers.Authorization = `Bearer ${token}`;",
    "req.Header.Set(\"Authorization\", \"Bearer \"+token)",
    "url = f\"postgres://{user}:{password}@{host}\"",
    "hf_hub_download(repo); re_compile_every_pattern_in_the_list_once();",
    ".sk-fading-circle { color: red }",
    "password: Some(password), token: Some(\"test\"), {\"password\": [\"blank\"]}",
    "{User:app Password:<nil> Token:0xc000123456 Port:1}",
    "mnemonic = \"mov\"",
    "PAIR_PAT = \"(?:{hex}:{hex}|{ipv4})\"",
    "\"token\": \"[a-zA-Z0-9_]+\"",
    "log(\"password=\"+a.b[1].cD+\"&\")",
    "[\"password:\",1,2,3e5,1E4,\"a\"]",
    "DB_PASSWORD=db[0].getPw()",
    // Settings that hold no secret.
    "DB_PASSWORD=${K8S_S3_PW:-$E2E_PW}",
    "\"password\": \"{{.e2e.dbPw}}\"",
    "echo \"$PW\" | docker login -u app --password-stdin",
    "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
    "DB_PASSWORD=$DB_PASSWORD API_KEY=your_api_key_here TOKEN=<token> SECRET=*** PASSWORD= make",
    "PASSWORD_FILE=/run/secrets/db PWD=/srv/shop MAX_TOKENS=128000",
    "id-token: write",
    "\"js-tokens\": \"^4.0.0\", \"next-auth\": \"5.0.0-beta.25\",",
    "token_url: https://example.com/oauth2/token",
    "docker run -u 1000:1000 -p 3306:3306 mysql -pthread",
    // Hashes and identifiers.
    "commit ‹h40›",
    "rustc --extern trial_token=/builds/shop/deps/libtrial_token-‹h16›.rmeta",
    "finished, token: split.webm-4-seek14.js",
    "sk-ssh-ed25519-cert-v01@openssh.com",
    "Cache restored from key: Linux-cargo-‹h64›",
    "{\"session_id\": \"‹h8›-‹h4›-‹h4›-‹h4›-‹h12›\", \"signature\": \"‹b200›\", \"public_key\": \"‹h64›\"}",
    "\"integrity\": \"sha512-‹b86›==\"",
    "token_hash = \"‹h64›\"",
    "parseQuarterlyInvoiceAdjustmentRows src/billing/quarterly-invoice-adjustments/index.ts",
];

/// Puts generated characters in the place of each `‹…›`.
fn filled(sample: &str, seed: u8) -> String {
    let mut pieces = sample.split(['‹', '›']);
    let mut text = pieces.next().unwrap().to_owned();
    while let Some((kind, length)) = pieces.next().map(|order| order.split_at(1)) {
        let belongs = |byte: &u8| match kind {
            "a" => byte.is_ascii_alphanumeric(),
            "b" => byte.is_ascii_alphanumeric() || b"+/".contains(byte),
            "u" => byte.is_ascii_alphanumeric() || b"-_".contains(byte),
            "l" => byte.is_ascii_lowercase() || byte.is_ascii_digit(),
            "L" => byte.is_ascii_alphabetic(),
            "C" => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            "h" => matches!(byte, b'0'..=b'9' | b'a'..=b'f'),
            "H" => matches!(byte, b'0'..=b'9' | b'A'..=b'F'),
            _ => byte.is_ascii_digit(),
        };
        let bytes = (0..=u8::MAX).flat_map(|block| Digest::of_parts(&[text.as_bytes(), &[seed, block]]).0);
        let generated: String = bytes
            .filter(belongs)
            .take(length.parse().unwrap())
            .map(char::from)
            .collect();
        text += &generated;
        text += pieces.next().unwrap();
    }
    text
}

/// The forms in which a line does not come out as expected.
fn failures(line: &str, expected: &str) -> Vec<String> {
    let scrubber = Scrubber::default();
    let in_a_diff = |line: &str| format!("@@ -1,2 +1,2 @@\n-{line}\n+{line}\n {line}\n");
    let in_a_trace = |line: &str| json!({"content": format!("     7\t{line}\n8→{line}\n{line}"), "n": 1}).to_string();
    let nested = |line: &str| json!({"arguments": in_a_trace(line)}).to_string();
    let results = [
        (Redactor::default().text(line).into_owned(), expected.to_owned()),
        (scrubber.text(&in_a_diff(line)), in_a_diff(expected)),
        (scrubber.json(&in_a_trace(line)), in_a_trace(expected)),
        (scrubber.json(&nested(line)), nested(expected)),
        (scrubber.text(expected), expected.to_owned()),
    ];
    results
        .into_iter()
        .filter(|(found, expected)| found != expected)
        .map(|(found, _)| found)
        .collect()
}

#[track_caller]
fn check_all(samples: &[&str]) {
    let mut wrong = Vec::new();
    for sample in samples {
        let first_failure = (0..10).find_map(|seed| {
            let marked = filled(sample, seed);
            let kept: Vec<_> = marked.split(['«', '»']).step_by(2).collect();
            failures(&marked.replace(['«', '»'], ""), &kept.join(REDACTED))
                .into_iter()
                .next()
        });
        wrong.extend(first_failure.map(|found| format!("{sample}\n  gave {found}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_secret_goes_and_nothing_else() {
    check_all(SECRETS);
}

#[test]
fn generated_passwords_with_symbols_go_whole() {
    let is_in_a_password = |byte: &u8| byte.is_ascii_graphic() && !b"\\\"'`".contains(byte);
    for form in [
        "DB_PASSWORD=§",
        "export DB_PASSWORD='§'",
        "db.password=§",
        "\"db_password\": \"§\",",
    ] {
        let mut missed = Vec::new();
        for seed in 0..1000_u16 {
            let bytes = (0..8).flat_map(|block| Digest::of_parts(&[&seed.to_le_bytes(), &[block]]).0);
            let password: String = bytes.filter(is_in_a_password).take(16).map(char::from).collect();
            missed.extend(
                failures(&form.replace('§', &password), &form.replace('§', REDACTED))
                    .into_iter()
                    .next(),
            );
        }
        // Now and then, chance makes a password that is well-formed code.
        assert!(missed.len() <= 3, "{missed:#?}");
    }
}

#[test]
fn honest_text_stays() {
    check_all(HONEST);
}

#[test]
fn no_mix_of_cues_and_marks_breaks_json_or_moves_a_line() {
    #[rustfmt::skip]
    const FRAGMENTS: &[&str] = &[
        "password", "API_KEY", "token", "Bearer ", "Cookie: a=", "://app:", "@db", "--user a:", "walnut77", "é",
        "Q7mK2xV9bN4cR8tY1wZ5", "=", ": ", " ", "\"", "'", "\\", "\n", "\t", ",", "}", "\x1b[1m",
    ];
    let scrubber = Scrubber::default();
    for seed in 0..5000_u16 {
        let choices = Digest::of_bytes(&seed.to_le_bytes()).0;
        let text: String = choices[..8]
            .iter()
            .map(|choice| FRAGMENTS[usize::from(*choice) % FRAGMENTS.len()])
            .collect();
        assert_eq!(
            scrubber.text(&text).matches('\n').count(),
            text.matches('\n').count(),
            "{text:?}"
        );

        let inner = json!({"a": text, "b": [text, 1], text.clone(): 1.5e300, "password": 1.5e300}).to_string();
        let outer: Value = serde_json::from_str(&scrubber.json(&json!([inner]).to_string())).unwrap();
        assert!(
            serde_json::from_str::<Value>(outer[0].as_str().unwrap()).is_ok(),
            "{text:?}: {outer}"
        );
    }
}
