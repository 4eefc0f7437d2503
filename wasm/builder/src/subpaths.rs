//! The npm library's entry points, such as `agentkit/contract`.
//!
//! One function throws different classes in different modules. Node finds a CommonJS module's names only where they are
//! spelled out, and so does TypeScript, so each module is written out from this table.

use std::collections::BTreeMap;

/// Each subpath, the class that it throws, and its functions from `npm/lib/functions.js`. Where two have one name, the
/// package's root has that of the first.
#[rustfmt::skip]
const SUBPATHS: &[(&str, &str, &[&str])] = &[
    ("contract", "ContractError", &[
        "parseJsonStrict", "canonicalJson", "sha256", "contractDigest as envelopeDigest", "acceptanceItemDigest",
        "validateContract", "normalizeContract", "projectContract", "contractDiff",
    ]),
    ("digest", "DigestError", &["sha256", "sha256 as digestBytes", "digestJsonText", "createDigestKit"]),
    ("verify", "ValidationError", &["parseJsonStrict", "canonicalJson", "envelopeDigest"]),
    ("loop", "LoopValidationError", &["parseJsonStrict", "canonicalJson", "envelopeDigest", "failureSignature"]),
    ("ledger", "LedgerError", &["evaluateBatchFuse"]),
    ("review-budget", "ReviewBudgetError", &["evaluateReviewBudget", "validateReviewPolicy"]),
    ("preflight", "WorkerCapabilityError", &["normalizeEffective", "normalizeRequirements", "checkCapabilities"]),
    ("host", "CapabilityCacheError", &["normalizeObserved", "capabilityFingerprint", "parseTime"]),
    ("trace", "TraceError", &["auditTrace"]),
    ("proof", "ProofError", &["verifyProof"]),
];

/// The JavaScript and the TypeScript of the root, `index`, and of each subpath, for `npm/dist/modules`.
pub fn library_modules() -> Vec<(&'static str, String, String)> {
    let mut modules = Vec::new();
    let mut homes = BTreeMap::new();
    for &(subpath, class, functions) in SUBPATHS {
        let mut script = format!(
            "'use strict';\nconst {{ errorClass, throwing }} = require('../../lib/errors.js');\n\
             const functions = require('../../lib/functions.js');\nexports.{class} = errorClass('{class}');\n"
        );
        homes.insert(class, subpath);
        for entry in functions {
            let (function, name) = entry.split_once(" as ").unwrap_or((entry, entry));
            script += &format!("exports.{name} = throwing(exports.{class}, functions.{function});\n");
            homes.entry(name).or_insert(subpath);
        }
        let types = format!(
            "import {{ AgentkitError }} from '../../lib/root.js';\n\
             export class {class} extends AgentkitError {{ name: '{class}' }}\n\
             export {{ {} }} from '../../lib/signatures.js';\n",
            functions.join(", ")
        );
        modules.push((subpath, script, types));
    }
    modules.push(root(&homes));
    modules
}

/// `homes` says which subpath has each name.
fn root(homes: &BTreeMap<&str, &str>) -> (&'static str, String, String) {
    let mut script = "'use strict';\nexports.AgentkitError = require('../../lib/errors.js').AgentkitError;\n\
                      exports.run = require('../../lib/node.js').run;\n"
        .to_owned();
    let mut types = "export * from '../../lib/root.js';\n".to_owned();
    for (name, subpath) in homes {
        script += &format!("exports.{name} = require('./{subpath}.js').{name};\n");
        types += &format!("export {{ {name} }} from './{subpath}.js';\n");
    }
    ("index", script, types)
}
