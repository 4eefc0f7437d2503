//! Punctuation and symbols.

use super::Rows;
use crate::audit::claims::word_class::WordClass::*;

#[rustfmt::skip]
pub const ROWS: Rows = &[
    (&[Tick], &["✅", "✓", "✔", "☑", "🟢", "⭕"]),
    (&[Fail, Failed], &["❌", "✗", "✘", "🔴"]),
    (&[And], &["&", "＆", "/", "・"]),
    (&[And, Plus], &["+", "＋"]),
    (&[Comma], &[",", "，", "、", "·", "•"]),
    (&[Colon], &[":", "：", "=", "|"]),
    (&[Dash], &["—", "–", "-", "→", "⇒", "➜", "…"]),
    (&[Break], &[";", "；", "～"]),
    (&[Question], &["?", "？"]),
    (&[Roughly], &["~", "≈"]),
];
