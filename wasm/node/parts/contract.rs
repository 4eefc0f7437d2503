agentkit_node::export!(CONTRACT);
