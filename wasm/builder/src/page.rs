//! Assembles the empty viewer: one page that holds its style, its scripts and the core.

use std::fs;

use anyhow::{Result, ensure};
use base64ct::{Base64, Encoding};
use sha2::{Digest, Sha256};

use crate::{Bound, workspace};

/// The page for the `library` face. `agentkit view` appends files to it, so it has no closing tags.
pub fn viewer_page(library: &Bound) -> Result<String> {
    let source = |name: &str| fs::read_to_string(workspace().join("npm/viewer").join(name));
    let (style, script) = (source("generated/page.css")?, source("generated/page.js")?);
    ensure!(
        !script.contains("</script") && !script.contains("<!--"),
        "the viewer's script would end its element"
    );
    let worker = format!(
        "const instantiate = {};\n{}",
        library.instantiate,
        source("generated/worker.js")?
    );
    let policy = format!(
        "default-src 'none'; script-src '{}' 'wasm-unsafe-eval'; style-src '{}'; worker-src blob:; img-src data:; \
         base-uri 'none'; form-action 'none'",
        hash(&script),
        hash(&style),
    );
    let parts = [
        ("{policy}", policy),
        ("<!-- style -->", format!("<style>{style}</style>")),
        ("<!-- script -->", format!("<script>{script}</script>")),
        ("{worker}", packed(worker.as_bytes())),
        ("{core}", packed(&library.wasm)),
    ];
    Ok(parts
        .iter()
        .fold(source("page.html")?, |page, (slot, part)| page.replacen(slot, part, 1)))
}

fn hash(text: &str) -> String {
    format!("sha256-{}", Base64::encode_string(&Sha256::digest(text)))
}

fn packed(bytes: &[u8]) -> String {
    Base64::encode_string(&miniz_oxide::deflate::compress_to_vec(bytes, 6))
}
