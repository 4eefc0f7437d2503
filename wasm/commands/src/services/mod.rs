//! The work behind the commands. A service takes a typed request, and returns a typed report.
//!
//! A service gathers facts, asks the core and stores the result. It knows neither the parser nor the printed form.

pub mod agent;
pub mod capabilities;
pub mod checkout;
pub mod checks;
pub mod installation_check;
pub mod output;
pub mod reflections;
pub mod state_root;
