agentkit_node::export!(ORCHESTRATE);
