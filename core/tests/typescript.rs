//! TypeScript types are generated from the core's. `make schemas` writes them anew.
#![cfg(test)]

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use agentkit_core::orchestrate::{ledger, worker};
use agentkit_core::protocol::{check, contract, review, review_budget};
use agentkit_core::verify::proof;
use agentkit_core::{audit, view};
use ts_rs::{Config, TS, TypeVisitor};

#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::new().with_large_int("number");
        if T::output_path().is_some() && self.0.insert(T::ident(&config), T::decl(&config)).is_none() {
            T::visit_dependencies(self);
        }
    }
}

/// The declarations of these types, and of all that they are made of.
macro_rules! declare {
    ($($type:ty),+) => {{
        let mut declarations = Declarations::default();
        $(declarations.visit::<$type>();)+
        declarations.0.values().map(|declaration| format!("\nexport {declaration}\n")).collect::<String>()
    }};
}

fn assert_current(file: &str, types: &str) {
    let generated = format!(
        "// Generated from core/src by `make schemas`. Do not edit.\n{}",
        types.replace(" \n", "\n")
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../npm").join(file);
    if env::var_os("UPDATE_SCHEMAS").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(
        fs::read_to_string(&path).is_ok_and(|stored| stored == generated),
        "{file} is stale; run `make schemas`"
    );
}

#[test]
fn the_types_of_the_library_are_current() {
    use worker::preflight;
    let namespaces = [
        ("contract", declare!(contract::ContractTerms, contract::ContractDiff)),
        (
            "budget",
            declare!(
                review_budget::BudgetRequest,
                review_budget::PastReview,
                review_budget::BudgetDecision
            ),
        ),
        (
            "preflight",
            declare!(
                preflight::CapabilityRequirements,
                preflight::EffectiveCapabilities,
                preflight::PreflightDecision
            ),
        ),
        ("host", declare!(worker::descriptor::Descriptor)),
        ("ledger", declare!(ledger::Batch)),
        ("loop", declare!(check::CheckResult, review::ReviewFinding)),
        ("trace", declare!(audit::Audit)),
        ("proof", declare!(proof::ProofVerdict)),
    ];
    let namespaces = namespaces.map(|(name, types)| format!("\nexport namespace {name} {{{types}}}\n"));
    assert_current("lib/documents.d.ts", &namespaces.concat());
}

#[test]
fn the_types_of_the_viewer_are_current() {
    assert_current(
        "viewer/generated/models.ts",
        &declare!(view::View, view::CallRow, view::CallFilter),
    );
}
