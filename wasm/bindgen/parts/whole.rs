agentkit_bindgen::export!(WHOLE);
