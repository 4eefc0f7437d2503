agentkit_node::export!(WHOLE);
