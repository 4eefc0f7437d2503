//! Assembles the empty viewer: one page that holds its style, its scripts and the core.

use std::fs;

use anyhow::{Context, Result, ensure};
use base64ct::{Base64, Encoding};
use sha2::{Digest, Sha256};

use crate::{BoundModule, workspace};

const DEFLATE_LEVEL: u8 = 6;

/// The page around the library module. `agentkit view` appends files to it, so it has no closing tags.
pub fn viewer_page(library: &BoundModule) -> Result<String> {
    let style = read_source("generated/page.css")?;
    let script = read_source("generated/page.js")?;
    ensure!(
        !script.contains("</script") && !script.contains("<!--"),
        "the viewer's script would end its element"
    );
    let worker = read_source("generated/worker.js")?;
    let worker = format!("const instantiate = {};\n{worker}", library.instantiate);

    let slots = [
        ("{policy}", content_security_policy(&script, &style)),
        ("<!-- style -->", format!("<style>{style}</style>")),
        ("<!-- script -->", format!("<script>{script}</script>")),
        ("{worker}", deflated_base64(worker.as_bytes())),
        ("{core}", deflated_base64(&library.wasm)),
    ];
    let mut page = read_source("page.html")?;
    for (slot, content) in slots {
        page = page.replacen(slot, &content, 1);
    }
    Ok(page)
}

fn read_source(name: &str) -> Result<String> {
    let path = workspace().join("npm/viewer").join(name);
    fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}

/// A policy under which only this script and this style apply, and nothing is fetched.
fn content_security_policy(script: &str, style: &str) -> String {
    format!(
        "default-src 'none'; script-src '{}' 'wasm-unsafe-eval'; style-src '{}'; worker-src blob:; img-src data:; \
         base-uri 'none'; form-action 'none'",
        policy_hash(script),
        policy_hash(style),
    )
}

fn policy_hash(text: &str) -> String {
    format!("sha256-{}", Base64::encode_string(&Sha256::digest(text)))
}

fn deflated_base64(bytes: &[u8]) -> String {
    Base64::encode_string(&miniz_oxide::deflate::compress_to_vec(bytes, DEFLATE_LEVEL))
}
