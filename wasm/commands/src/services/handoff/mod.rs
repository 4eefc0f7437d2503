//! Hands a task to an agent, and has its work reviewed.
