//! The agent products that agentkit can start, set up and find the sessions of.
//!
//! Each product is one [`AgentSpec`], in its own file under [`products`], which says how to add one. The other modules
//! hold what the products share, and name none of them.

mod choice;
pub mod folders;
pub mod launch;
pub mod products;
pub mod sessions;
pub mod setup;
mod spec;

pub use choice::AgentChoice;
pub use products::AgentName;
pub use spec::AgentSpec;
