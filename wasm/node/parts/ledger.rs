agentkit_node::export!(LEDGER);
