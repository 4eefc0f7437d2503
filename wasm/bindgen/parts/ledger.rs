agentkit_bindgen::export!(LEDGER);
