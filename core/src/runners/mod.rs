//! What is known of each test runner and build tool.
