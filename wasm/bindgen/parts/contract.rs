agentkit_bindgen::export!(CONTRACT);
