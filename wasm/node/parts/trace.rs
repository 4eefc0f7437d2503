agentkit_node::export!(TRACE);
