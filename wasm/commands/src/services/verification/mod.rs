//! A verification run, one step at a time: from three inputs, through checks and a review, to Evidence.

pub mod audit;
pub mod drafts;
pub mod preflight;
pub mod readiness;
pub mod reflect;
pub mod review;
pub mod session;
pub mod stages;
pub mod start;
