agentkit_bindgen::export!(VERIFY);
