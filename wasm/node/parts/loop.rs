agentkit_node::export!(LOOP);
