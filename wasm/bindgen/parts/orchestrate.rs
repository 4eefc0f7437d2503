agentkit_bindgen::export!(ORCHESTRATE);
