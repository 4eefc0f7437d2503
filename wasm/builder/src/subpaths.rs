//! The npm library's entry points, such as `agentkit/contract`.
//!
//! One function throws different classes in different modules. Node finds a CommonJS module's names only where they are
//! spelled out, and so does TypeScript, so each module is written out from the table here.

use std::collections::BTreeMap;

use Export::{Function, Renamed};

/// A generated module of `npm/dist/modules`.
pub struct EntryPoint {
    pub name: &'static str,
    pub script: String,
    pub types: String,
}

/// What `agentkit/NAME` exports.
struct Subpath {
    name: &'static str,
    /// The class that its functions throw.
    error_class: &'static str,
    exports: &'static [Export],
}

/// A function of `npm/lib/functions.js`.
#[derive(Clone, Copy)]
enum Export {
    Function(&'static str),
    Renamed { from: &'static str, to: &'static str },
}

/// Where two subpaths export one name, the package's root has that of the first.
const SUBPATHS: &[Subpath] = &[
    Subpath {
        name: "contract",
        error_class: "ContractError",
        exports: &[
            Function("parseJsonStrict"),
            Function("canonicalJson"),
            Function("sha256"),
            Renamed {
                from: "contractDigest",
                to: "envelopeDigest",
            },
            Function("acceptanceItemDigest"),
            Function("validateContract"),
            Function("normalizeContract"),
            Function("projectContract"),
            Function("contractDiff"),
        ],
    },
    Subpath {
        name: "digest",
        error_class: "DigestError",
        exports: &[
            Function("sha256"),
            Renamed {
                from: "sha256",
                to: "digestBytes",
            },
            Function("digestJsonText"),
            Function("createDigestKit"),
        ],
    },
    Subpath {
        name: "verify",
        error_class: "ValidationError",
        exports: &[
            Function("parseJsonStrict"),
            Function("canonicalJson"),
            Function("envelopeDigest"),
        ],
    },
    Subpath {
        name: "loop",
        error_class: "LoopValidationError",
        exports: &[
            Function("parseJsonStrict"),
            Function("canonicalJson"),
            Function("envelopeDigest"),
            Function("failureSignature"),
        ],
    },
    Subpath {
        name: "ledger",
        error_class: "LedgerError",
        exports: &[Function("evaluateBatchFuse")],
    },
    Subpath {
        name: "review-budget",
        error_class: "ReviewBudgetError",
        exports: &[Function("evaluateReviewBudget"), Function("validateReviewPolicy")],
    },
    Subpath {
        name: "preflight",
        error_class: "WorkerCapabilityError",
        exports: &[
            Function("normalizeEffective"),
            Function("normalizeRequirements"),
            Function("checkCapabilities"),
        ],
    },
    Subpath {
        name: "host",
        error_class: "CapabilityCacheError",
        exports: &[
            Function("normalizeObserved"),
            Function("capabilityFingerprint"),
            Function("parseTime"),
        ],
    },
    Subpath {
        name: "trace",
        error_class: "TraceError",
        exports: &[Function("auditTrace")],
    },
    Subpath {
        name: "proof",
        error_class: "ProofError",
        exports: &[Function("verifyProof")],
    },
];

/// Each subpath's module, and the package's root, `index`.
pub fn entry_points() -> Vec<EntryPoint> {
    let mut entry_points: Vec<_> = SUBPATHS.iter().map(Subpath::entry_point).collect();
    entry_points.push(root());
    entry_points
}

impl Subpath {
    fn entry_point(&self) -> EntryPoint {
        let class = self.error_class;

        let mut script = format!(
            "'use strict';\n\
             const {{ errorClass, throwing }} = require('../../lib/errors.js');\n\
             const functions = require('../../lib/functions.js');\n\
             exports.{class} = errorClass('{class}');\n"
        );
        for export in self.exports {
            script += &format!(
                "exports.{} = throwing(exports.{class}, functions.{});\n",
                export.name(),
                export.function()
            );
        }

        let specifiers: Vec<_> = self.exports.iter().map(|export| export.specifier()).collect();
        let types = format!(
            "import {{ AgentkitError }} from '../../lib/root.js';\n\
             export class {class} extends AgentkitError {{ name: '{class}' }}\n\
             export {{ {} }} from '../../lib/signatures.js';\n",
            specifiers.join(", ")
        );
        EntryPoint {
            name: self.name,
            script,
            types,
        }
    }
}

impl Export {
    /// Its name in `npm/lib/functions.js`.
    fn function(self) -> &'static str {
        match self {
            Function(name) | Renamed { from: name, .. } => name,
        }
    }

    /// The name that users import.
    fn name(self) -> &'static str {
        match self {
            Function(name) | Renamed { to: name, .. } => name,
        }
    }

    /// How an `export { … }` statement lists it.
    fn specifier(self) -> String {
        match self {
            Function(name) => name.to_owned(),
            Renamed { from, to } => format!("{from} as {to}"),
        }
    }
}

/// The package's root, which exports everything that a subpath does.
fn root() -> EntryPoint {
    let mut subpath_by_export = BTreeMap::new();
    for subpath in SUBPATHS {
        subpath_by_export.insert(subpath.error_class, subpath.name);
        for export in subpath.exports {
            subpath_by_export.entry(export.name()).or_insert(subpath.name);
        }
    }

    let mut script = String::from(
        "'use strict';\n\
         exports.AgentkitError = require('../../lib/errors.js').AgentkitError;\n\
         exports.run = require('../../lib/node.js').run;\n",
    );
    let mut types = String::from("export * from '../../lib/root.js';\n");
    for (name, subpath) in subpath_by_export {
        script += &format!("exports.{name} = require('./{subpath}.js').{name};\n");
        types += &format!("export {{ {name} }} from './{subpath}.js';\n");
    }
    EntryPoint {
        name: "index",
        script,
        types,
    }
}
