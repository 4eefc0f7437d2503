agentkit_bindgen::export!(LOOP);
