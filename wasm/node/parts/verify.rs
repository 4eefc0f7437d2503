agentkit_node::export!(VERIFY);
