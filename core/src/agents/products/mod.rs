//! The list of agent products. Each is described by one [`AgentSpec`], in its own file.
//!
//! # Adding a product
//!
//! 1. Add the format of its trace, as [`crate::trace::formats`] describes.
//! 2. Make a file here, and declare it with a `mod` line below. `codebuddy.rs` is a short one to copy.
//! 3. In it, write `pub static SPEC: AgentSpec`. The compiler asks for each field, and [`AgentSpec`] explains them.
//!    Its `next_step` must leave the agent able only to read, and have it load no instructions, hooks, skills or
//!    servers from the project, whose author may be hostile. Without one, as in `pi.rs`, it is only audited.
//! 4. Add a row to the `products!` list below. The variant's name is the spec's `name` in camel case.
//!
//! The flags, `agentkit.toml` and `setup` then know the product.
//!
//! # Testing it
//!
//! Give it an arm in `plain_launch` in `tests.rs`, which does not compile until you do, and test its launch there:
//!
//! ```sh
//! cargo test -p agentkit-core --lib agents
//! ```
//!
//! Those tests pin what is asked of the agent. Only a run of the real program shows that it obeys, so try one in a
//! project that has instructions and a hook. Its name also goes into the help and the schemas, so run `make schemas`.

mod claude;
mod codebuddy;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod pi;
#[cfg(test)]
mod tests;

use std::str::FromStr;

use super::spec::AgentSpec;
use crate::base::error::Invalid;
use crate::invalid;

/// Declares [`AgentName`], with one variant for each row.
macro_rules! products {
    ($($variant:ident => $spec:path,)+) => {
        crate::words! {
            /// An agent product, by the name of its program.
            pub enum AgentName { $($variant),+ }
        }

        impl AgentName {
            /// Every product, with the most used first.
            pub const ALL: [Self; [$(Self::$variant),+].len()] = [$(Self::$variant),+];

            /// All that is known of the product.
            pub fn spec(self) -> &'static AgentSpec {
                match self {
                    $(Self::$variant => &$spec,)+
                }
            }
        }
    };
}

products! {
    Claude => claude::SPEC,
    Codex => codex::SPEC,
    Codebuddy => codebuddy::SPEC,
    Gemini => gemini::SPEC,
    Opencode => opencode::SPEC,
    Copilot => copilot::SPEC,
    Cursor => cursor::SPEC,
    Pi => pi::SPEC,
}

impl AgentName {
    /// What a user calls the product, which is also the name of its program.
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// The products that agentkit can start, with the most used first.
    pub fn startable() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|agent| agent.spec().next_step.is_some())
    }

    /// Every product, in the order of their names.
    pub fn alphabetical() -> Vec<Self> {
        let mut all = Self::ALL.to_vec();
        all.sort_by_key(|agent| agent.name());
        all
    }
}

impl FromStr for AgentName {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let found = Self::ALL.into_iter().find(|agent| agent.name() == text);
        found.ok_or_else(|| {
            let names = Self::ALL.map(|agent| format!("`{}`", agent.name())).join(" or ");
            invalid!("must be {names}, not `{text}`")
        })
    }
}
