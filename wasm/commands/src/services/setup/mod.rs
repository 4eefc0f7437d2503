//! Installs the skills and the stop hook for an agent product.
