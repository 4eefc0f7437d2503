//! Checks a trace against a scope, and takes a folder's inventory.
