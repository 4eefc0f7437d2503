//! The tokens that give themselves away: by a vendor's prefix or mark, or by their structure.

use std::ops::RangeInclusive;

use super::cursor::{TextCursor, is_in_a_name};
use super::found::FoundSecret;
use super::words::{has_random_piece, is_random};
use Alphabet::{Alphanumeric, Base64, Base64Url, Capitals, Dotted, Hex};

const MAX_HEADER_BYTES: usize = 512;

/// The shape of a vendor's token: one of the prefixes, then a body.
pub struct TokenShape {
    pub prefixes: &'static [&'static str],
    alphabet: Alphabet,
    length: RangeInclusive<usize>,
    /// Whether ordinary names begin like this too, so that the body must look generated.
    is_ambiguous: bool,
}

/// The characters of a token's body.
#[derive(Clone, Copy)]
enum Alphabet {
    Hex,
    /// Capitals and digits.
    Capitals,
    Alphanumeric,
    Base64Url,
    /// Either kind of Base64, with its padding.
    Base64,
    /// Base64 for URLs, in parts that dots divide.
    Dotted,
}

/// A token whose body has at least this length.
const fn token(prefixes: &'static [&'static str], alphabet: Alphabet, shortest: usize) -> TokenShape {
    TokenShape {
        prefixes,
        alphabet,
        length: shortest..=usize::MAX,
        is_ambiguous: false,
    }
}

/// Like [`token`], for a prefix that ordinary names have too.
const fn ambiguous(prefixes: &'static [&'static str], alphabet: Alphabet, shortest: usize) -> TokenShape {
    TokenShape {
        prefixes,
        alphabet,
        length: shortest..=usize::MAX,
        is_ambiguous: true,
    }
}

/// A token whose body has a length in this range.
const fn exact(prefixes: &'static [&'static str], alphabet: Alphabet, length: RangeInclusive<usize>) -> TokenShape {
    TokenShape {
        prefixes,
        alphabet,
        length,
        is_ambiguous: false,
    }
}

/// The vendors' tokens. Most lengths are below the vendor's own, since vendors change them, and logs cut tokens short.
#[rustfmt::skip]
pub const TOKENS: &[TokenShape] = &[
    // Code hosts and CI services.
    token(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Alphanumeric, 20), // GitHub
    token(&["github_pat_"], Base64Url, 20),
    token(&["ghp-"], Base64Url, 12),
    token(&["glpat-", "gldt-", "glrt-", "glcbt-", "glptt-", "glft-", "glffct-", "glimt-"], Dotted, 12), // GitLab
    token(&["glagent-", "gloas-", "glsoat-", "GR1348941"], Dotted, 20),
    token(&["ATATT3", "ATCTT3", "ATBB", "BBDC-"], Base64, 28), // Atlassian, Bitbucket
    token(&["CCIPAT_", "CCIPRJ_", "bkua_", "bkct_"], Base64Url, 30), // CircleCI, Buildkite
    token(&["sgp_", "squ_", "sqp_", "sqa_"], Base64Url, 40), // Sourcegraph, SonarQube
    exact(&["API-"], Capitals, 26..=32), // Octopus Deploy
    ambiguous(&["pat.", "sat."], Dotted, 60), // Harness
    // Package registries.
    exact(&["npm_"], Alphanumeric, 36..=48),
    token(&["pypi-AgE"], Base64Url, 30),
    token(&["rubygems_", "CLOJARS_"], Hex, 40),
    exact(&["oy2"], Alphanumeric, 43..=43), // NuGet
    TokenShape { prefixes: &["cio"], alphabet: Alphanumeric, length: 32..=32, is_ambiguous: true }, // crates.io
    token(&["dckr_pat_", "dckr_oat_"], Base64Url, 20), // Docker Hub
    exact(&["AKCp", "cmVmd"], Alphanumeric, 59..=69), // Artifactory
    // Clouds and hosting.
    exact(&["AKIA", "ASIA", "ABIA", "ACCA"], Capitals, 16..=16), // AWS
    token(&["ABSK", "bedrock-api-key-", "IQoJb3JpZ2lu", "FwoGZXIvYXdz"], Base64, 100),
    exact(&["AIza"], Base64Url, 34..=35), // Google
    token(&["GOCSPX-"], Base64Url, 20),
    token(&["ya29."], Dotted, 30),
    ambiguous(&["1//0"], Base64Url, 40),
    exact(&["LTAI"], Alphanumeric, 12..=20), // Alibaba
    token(&["dop_v1_", "doo_v1_", "dor_v1_"], Hex, 40), // DigitalOcean
    token(&["HRKU-", "fo1_", "nfp_", "tk-us-", "sha256~"], Base64Url, 30), // Heroku, Fly, Netlify, Scalingo, OpenShift
    token(&["fm1a_", "fm1r_", "fm2_"], Base64, 80), // Fly
    ambiguous(&["v1.0-"], Base64Url, 150), // Cloudflare
    ambiguous(&["vcp_", "vck_", "rnd_"], Alphanumeric, 24), // Vercel, Render
    token(&["pul-"], Hex, 40), // Pulumi
    token(&["tskey-"], Base64Url, 24), // Tailscale
    // Databases.
    token(&["sb_secret_", "sbp_"], Base64Url, 20), // Supabase
    token(&["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], Dotted, 30), // PlanetScale
    ambiguous(&["npg_", "AVNS_"], Base64Url, 12), // Neon, Aiven
    token(&["dapi"], Hex, 32), // Databricks
    token(&["pcsk_"], Base64Url, 40), // Pinecone
    // Models.
    token(&["sk-"], Base64Url, 12), // OpenAI, Anthropic, OpenRouter, DeepSeek
    token(&["hf_", "api_org_"], Alphanumeric, 30), // Hugging Face
    token(&["gsk_", "xai-", "pplx-", "r8_"], Alphanumeric, 36), // Groq, xAI, Perplexity, Replicate
    token(&["nvapi-", "lsv2_", "tvly-"], Base64Url, 30), // NVIDIA, LangSmith, Tavily
    // Payments and shops.
    token(&["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "rk_prod_"], Base64Url, 16), // Stripe, Clerk
    token(&["whsec_"], Base64, 20),
    ambiguous(&["sk_"], Alphanumeric, 24),
    token(&["sq0atp-", "sq0csp-"], Base64Url, 22), // Square
    token(&["shpat_", "shpca_", "shppa_", "shpss_", "shippo_live_", "shippo_test_"], Hex, 32), // Shopify, Shippo
    token(&["FLWSECK-", "FLWSECK_TEST-", "duffel_live_", "duffel_test_"], Base64Url, 12), // Flutterwave, Duffel
    exact(&["EZAK", "EZTK"], Alphanumeric, 54..=54), // EasyPost
    // Messages and mail.
    token(&["xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxo-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], Base64Url, 10), // Slack
    ambiguous(&["SG."], Dotted, 60), // SendGrid
    token(&["xkeysib-", "xsmtpsib-"], Base64Url, 60), // Brevo
    ambiguous(&["re_"], Base64Url, 32), // Resend
    ambiguous(&["EAAA", "EAAB", "EAAC", "EAAG", "EAAM"], Alphanumeric, 100), // Facebook
    // Monitoring.
    token(&["sntrys_", "sntryu_", "glc_", "glsa_", "eyJrIjoi"], Base64, 32), // Sentry, Grafana
    token(&["NRAK-", "NRII-", "NRIQ-", "NRAA-"], Base64Url, 27), // New Relic
    token(&["dt0c01."], Dotted, 60), // Dynatrace
    token(&["phx_"], Alphanumeric, 40), // PostHog
    // Stores of secrets.
    token(&["hvs.", "hvb.", "hvr."], Base64Url, 24), // Vault
    token(&["dp.pt.", "dp.st.", "dp.ct.", "dp.sa.", "dp.scim.", "dp.audit."], Dotted, 40), // Doppler
    token(&["ops_eyJ"], Base64, 100), // 1Password
    token(&["AGE-SECRET-KEY-1"], Capitals, 50),
    // Private keys in PEM, encoded once more as Kubernetes does: RSA, EC, OpenSSH and PKCS #8.
    token(&["LS0tLS1CRUdJTiBSU0EgUFJJVkFURS", "LS0tLS1CRUdJTiBFQyBQUklWQVRF"], Base64, 60),
    token(&["LS0tLS1CRUdJTiBPUEVOU1NIIFBSSVZBVEU", "LS0tLS1CRUdJTiBQUklWQVRF"], Base64, 60),
    // Other tools.
    token(&["lin_api_", "lin_oauth_", "ntn_", "secret_"], Alphanumeric, 40), // Linear, Notion
    token(&["figd_", "PMAK-", "fio-u-", "CFPAT-"], Base64Url, 40), // Figma, Postman, Frame.io, Contentful
    token(&["pnu_", "pnb_", "rdme_", "p8e-", "ico-"], Alphanumeric, 32), // Prefect, ReadMe, Adobe, Infracost
    ambiguous(&["aio_", "odt_", "jina_"], Alphanumeric, 28), // Adafruit, Dependency-Track, Jina
    token(&["pat-na1-", "pat-eu1-"], Base64Url, 36), // HubSpot
    token(&["sk.eyJ"], Dotted, 60), // Mapbox
    ambiguous(&["sl.B", "sl.u."], Base64Url, 100), // Dropbox
];

/// A token that has its vendor's mark in the middle.
pub struct MarkedToken {
    pub mark: &'static str,
    /// How many bytes come before the mark.
    lead: usize,
    /// The fewest that follow it.
    shortest_tail: usize,
}

/// The tokens that have a mark in the middle.
#[rustfmt::skip]
pub const MARKED: &[MarkedToken] = &[
    MarkedToken { mark: "7Q~", lead: 3, shortest_tail: 30 }, // Microsoft Entra
    MarkedToken { mark: "8Q~", lead: 3, shortest_tail: 30 },
    MarkedToken { mark: "JQQJ99", lead: 52, shortest_tail: 20 }, // Azure
    MarkedToken { mark: ".atlasv1.", lead: 14, shortest_tail: 50 }, // Terraform Cloud
];

/// How the addresses of webhooks begin. Whoever has the rest of one can post to it.
pub const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "webhook.office.com/webhookb2/",
    "outlook.office.com/webhook/",
    "hooks.zapier.com/hooks/catch/",
];

impl Alphabet {
    fn predicate(self) -> fn(u8) -> bool {
        match self {
            Hex => |byte| byte.is_ascii_hexdigit(),
            Capitals => |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Alphanumeric => |byte| byte.is_ascii_alphanumeric(),
            Base64Url => is_base64_url,
            Base64 => |byte| is_base64_url(byte) || matches!(byte, b'+' | b'/' | b'='),
            Dotted => |byte| is_base64_url(byte) || byte == b'.',
        }
    }
}

impl TokenShape {
    /// The token whose prefix is between `start` and `body`.
    ///
    /// No token starts before `plain_until`. That moves on when a body proves to be a name, which is then not
    /// read again.
    pub fn at(&self, start: TextCursor<'_>, body: TextCursor<'_>, plain_until: &mut usize) -> Option<FoundSecret> {
        if start.at < *plain_until || !start.starts_a_word() || is_inside_base64(start) {
            return None;
        }
        let body = body.word(self.alphabet.predicate()).without_last(b".");
        if !self.length.contains(&body.bytes.len()) {
            return None;
        }

        let is_generated = is_random(body.bytes);
        if is_a_name(body.bytes) {
            // A token that starts in the second half may go on beyond what was read.
            *plain_until = body.start.at + body.bytes.len() / 2;
            return None;
        }
        if self.is_ambiguous && !is_generated {
            return None;
        }

        let is_sure = is_generated && body.bytes.len() >= 16 && !body.bytes.ends_with(b"EXAMPLE");
        Some(FoundSecret {
            is_sure,
            ..FoundSecret::likely(start.at..body.range().end)
        })
    }
}

impl MarkedToken {
    /// The token that has its mark at this place.
    pub fn around(&self, mark: TextCursor<'_>) -> Option<FoundSecret> {
        let belongs = |byte| is_base64_url(byte) || matches!(byte, b'.' | b'~');
        let tail = mark.after(self.mark)?.word(belongs);
        let start = mark.back(self.lead)?;
        let is_whole = start.word(belongs).bytes.len() > self.lead && tail.bytes.len() >= self.shortest_tail;
        (is_whole && start.starts_a_word()).then(|| FoundSecret::sure(start.at..tail.range().end))
    }
}

/// The rest of a webhook's address, if it looks generated.
pub fn webhook(path: TextCursor<'_>) -> Option<FoundSecret> {
    let path = path.word(|byte| is_base64_url(byte) || matches!(byte, b'/' | b'@'));
    let is_generated = has_random_piece(path.bytes) || (path.bytes.len() >= 12 && is_random(path.bytes));
    is_generated.then(|| FoundSecret::likely(path.range()))
}

/// A JSON Web Token: a header in Base64, and two or four more parts.
pub fn web_token(start: TextCursor<'_>, _: TextCursor<'_>) -> Option<FoundSecret> {
    if !start.starts_a_word() {
        return None;
    }

    // A header has a limit, so that a long word with many cues is not read again for each of them.
    let header = start.after("eyJ")?;
    let within_the_limit = header.rest().iter().take(MAX_HEADER_BYTES);
    let mut end = header.forward(within_the_limit.take_while(|byte| is_base64_url(**byte)).count());

    let mut parts = 1;
    while parts < 5
        && let Some(after_dot) = end.after(".")
    {
        // A part may be empty, as the key of an encrypted token can be.
        let part = after_dot.skip(".");
        if !part.peek().is_some_and(is_base64_url) {
            break;
        }
        end = part.skip_while(is_base64_url);
        parts += 1;
    }
    (parts >= 3 && end.at - start.at >= 40).then(|| FoundSecret::likely(start.at..end.at))
}

/// A Telegram bot's token: its number, a colon, and 35 characters.
pub fn telegram_token(colon: TextCursor<'_>, _: TextCursor<'_>) -> Option<FoundSecret> {
    let body = colon.after(":AA")?.word(is_base64_url);
    let follows_a_number = colon.before().last_chunk::<8>()?.iter().all(u8::is_ascii_digit);
    let has_the_length = (32..=33).contains(&body.bytes.len());
    (follows_a_number && has_the_length).then(|| FoundSecret::sure(colon.at + 1..body.range().end))
}

fn is_base64_url(byte: u8) -> bool {
    is_in_a_name(byte) || byte == b'-'
}

/// Whether the body after a prefix only makes a name, as in `sk-fading-circle` or `sk_test_your_key_here`.
fn is_a_name(body: &[u8]) -> bool {
    let is_made_of_words = body.iter().any(|byte| b"-_.".contains(byte)) && !has_random_run(body);
    if !is_made_of_words {
        return false;
    }
    let has_capitals = body.iter().any(u8::is_ascii_uppercase);
    let has_many_digits = body.iter().filter(|byte| byte.is_ascii_digit()).count() >= 10;
    let is_generated = (has_capitals || has_many_digits) && is_random(body);
    !is_generated
}

fn has_random_run(body: &[u8]) -> bool {
    body.split(|byte| !byte.is_ascii_alphanumeric())
        .any(|run| run.len() >= 20 || is_random(run))
}

/// Whether a prefix is in the middle of Base64. An image or an archive holds every short prefix somewhere, after a
/// `+`, a `/` or a `-`.
fn is_inside_base64(start: TextCursor<'_>) -> bool {
    let Some(before) = start.before().last_chunk::<40>() else {
        return false;
    };
    let is_base64 = before
        .iter()
        .all(|byte| is_base64_url(*byte) || matches!(byte, b'+' | b'/'));
    let capitals = before.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    is_base64 && capitals >= 8 && matches!(before.last(), Some(b'+' | b'/' | b'-'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::redact::REDACTED;
    use crate::base::redact::tests::check;

    #[test]
    fn a_name_is_not_read_again_for_each_prefix_in_it() {
        let text = "sk-".repeat(100);
        let start = TextCursor::new(&text, 0);
        let token = TOKENS.iter().find(|token| token.prefixes == ["sk-"]).unwrap();
        let mut plain_until = 0;
        assert!(token.at(start, start.forward(3), &mut plain_until).is_none());
        assert_eq!(plain_until, 83);
    }

    #[test]
    fn a_token_is_found_after_a_name_of_any_length() {
        for count in 0..120 {
            let text = format!("{}ant-api03-{}", "sk-".repeat(count + 1), "Q7mK2xV9bN4cR8tY1wZ5");
            assert!(
                crate::base::redact::Redactor::default().text(&text).ends_with(REDACTED),
                "{count}"
            );
        }
    }

    #[test]
    fn every_prefix_is_found_with_a_body_that_is_long_enough() {
        for token in TOKENS {
            let body: String = "A7C3E9B".chars().cycle().take(*token.length.start()).collect();
            for prefix in token.prefixes {
                check(&format!("é {prefix}{body}."), "é [REDACTED].");
                check(&format!("{prefix}A7C"), &format!("{prefix}A7C"));
            }
        }
    }
}
