agentkit_bindgen::export!(TRACE);
