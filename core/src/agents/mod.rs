//! The agent products that agentkit can start, set up and find sessions of.

pub mod launch;
pub mod setup;

crate::words! {
    pub enum AgentName { Claude, Codex, Codebuddy, Gemini, Opencode }
}
