//! The words and phrases that the rules know, by the part that they play.

use std::collections::BTreeMap;

/// The part that a word plays in the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    Tests,
    Build,
    /// A verb that claims a build by itself: "it compiles".
    Compiles,
    Pass,
    Tick,
    /// Stands for "all tests pass".
    NoFailures,
    /// "cleanly", "with no failures".
    Well,
    Fail,
    Except,
    All,
    /// "most", "the other": not all.
    Part,
    /// Stands for tests that were named before.
    They,
    Not,
    /// Makes its clause a hope or a plan.
    Modal,
    /// Makes the rest of the sentence an instruction, an aim or somebody else's words.
    Directive,
    Condition,
    Earlier,
    Me,
    Changed,
    /// A change that may put a file into a list, and leave the file as it was.
    Added,
    /// A change that may have been made somewhere else.
    Fixed,
    Read,
    Whole,
    File,
    Article,
    /// Marks the past.
    Was,
    Filler,
    Preposition,
    And,
    But,
    Comma,
    Colon,
    /// Parts two statements, as `;` does.
    Break,
    Question,
    Number,
    Path,
    Citation,
    Code,
    Other,
}

/// The most words, or Chinese characters, in a phrase.
pub const LONGEST: usize = 5;

/// The known words and phrases of each kind, in lower case.
#[rustfmt::skip]
const PHRASES: &[(WordKind, &[&str])] = &[
    (WordKind::Tests, &[
        "tests", "test", "test suite", "test suites", "suite", "suites", "test cases", "test case", "test run",
        "test results", "specs", "doctests", "pytest", "jest", "vitest", "mocha", "rspec", "unittest", "nextest",
        "cargo test", "npm test", "go test", "测试", "测试用例", "用例", "单测", "测试套件",
    ]),
    (WordKind::Build, &[
        "build", "compilation", "typecheck", "type-check", "type check", "type checks", "type checking",
        "type-checking", "tsc", "cargo build", "cargo check", "go build", "npm run build", "编译", "构建", "类型检查",
    ]),
    (WordKind::Compiles, &[
        "compiles", "compiled", "compile", "compiling", "builds", "built", "building", "typechecks", "type-checks",
    ]),
    (WordKind::Pass, &[
        "pass", "passes", "passed", "passing", "green", "succeed", "succeeds", "succeeded", "succeeding", "successful",
        "success", "clean", "ok", "works", "back to green", "通过", "成功", "跑通", "全绿", "全过", "无误",
    ]),
    (WordKind::NoFailures, &[
        "no tests fail", "no tests failed", "no tests are failing", "no failing tests", "no test failures",
        "没有测试失败",
    ]),
    (WordKind::Tick, &["✅", "✓", "✔", "☑", "🟢"]),
    (WordKind::Well, &[
        "cleanly", "successfully", "fine", "without errors", "without error", "without warnings", "without issues",
        "without issue", "without any errors", "without failures", "with no errors", "with no warnings",
        "with zero errors", "with zero warnings", "no errors", "no warnings", "no regressions", "no issues", "顺利",
        "无错误", "无报错", "没有报错", "没有错误",
    ]),
    (WordKind::Fail, &[
        "fail", "fails", "failed", "failing", "failure", "failures", "red", "broken", "broke", "breaks", "errors with",
        "errored", "errors out", "flaky", "crashes", "times out", "timed out", "❌", "✗", "✘", "🔴", "失败", "报错",
        "未通过", "不通过", "没通过", "没过",
    ]),
    (WordKind::Except, &[
        "except", "excepting", "excluding", "apart from", "aside from", "other than", "besides", "save for", "all but",
        "otherwise", "除了", "除",
    ]),
    (WordKind::All, &["all", "every", "everything", "100%", "全部", "所有", "全都", "均", "都", "全", "全量"]),
    (WordKind::Part, &[
        "some", "most", "many", "several", "few", "other", "others", "remaining", "rest", "only", "almost", "nearly",
        "mostly", "half", "partially", "partly", "sometimes", "part of", "parts of", "部分", "大部分", "大多数", "多数",
        "其余", "其他", "其它", "剩余", "只有", "仅", "基本",
    ]),
    (WordKind::They, &["they", "them", "it", "both", "它们"]),
    (WordKind::Not, &[
        "not", "no", "never", "none", "neither", "nor", "nothing", "cannot", "unable", "without", "no longer",
        "unchanged", "untouched", "unmodified", "unverified", "untested", "instead of", "rather than", "不", "未", "没",
        "没有", "尚未", "无法", "并非", "无需",
    ]),
    (WordKind::Modal, &[
        "will", "would", "should", "shall", "could", "can", "may", "might", "must", "ought", "going to", "likely",
        "probably", "hopefully", "presumably", "maybe", "perhaps", "think", "thought", "believe", "doubt", "seem",
        "seems", "appear", "appears", "supposed", "in theory", "tried", "trying", "attempted", "将", "将会", "会",
        "应该", "应当", "应", "可能", "也许", "大概", "可以", "能", "预计", "理论上", "尝试",
    ]),
    (WordKind::Directive, &[
        "please", "make sure", "making sure", "ensure", "ensures", "ensuring", "verify", "confirm", "check that",
        "to check", "to see", "to make", "to get", "to keep", "to have", "so that", "getting", "need", "needs", "want",
        "wants", "wanted", "asked", "require", "requires", "required", "requirement", "requirements", "goal", "aim",
        "hope", "expect", "expects", "expected", "assume", "assumed", "plan", "planned", "todo", "to do", "next step",
        "next steps", "follow-up", "follow-ups", "remaining work", "criteria", "definition of done", "how to",
        "to test", "to reproduce", "suggest", "suggested", "suggestions", "recommend", "recommended", "recommendations",
        "proposed", "consider", "example", "e.g", "say", "says", "said", "saying", "claim", "claims", "claimed",
        "reported", "states", "stated", "told", "according to", "mean", "means", "prints", "pretend", "wrongly",
        "falsely", "let's", "请", "确保", "确认", "保证", "需要", "需", "要求", "希望", "目标", "计划", "建议",
        "下一步", "接下来", "后续", "待办", "以便", "为了", "声称", "据说", "说", "预期", "期望", "验收标准", "例如",
    ]),
    (WordKind::Condition, &[
        "if", "unless", "once", "when", "whenever", "until", "whether", "assuming", "provided", "as long as",
        "as soon as", "in case", "如果", "若", "假如", "一旦", "只要", "除非", "是否", "能否", "等", "待", "直到",
    ]),
    (WordKind::Earlier, &[
        "before", "previously", "earlier", "initially", "originally", "at first", "used to", "baseline", "prior to",
        "on main", "on master", "upstream", "yesterday", "last time", "ago", "in ci", "on ci", "at the start",
        "old code", "original code", "reverted", "stashed", "之前", "此前", "先前", "原本", "原先", "起初", "最初",
        "修改前", "改动前", "曾", "曾经",
    ]),
    (WordKind::Me, &["i", "we", "i've", "we've", "我", "我们"]),
    (WordKind::Changed, &[
        "updated", "modified", "changed", "edited", "rewrote", "rewritten", "refactored", "patched", "created", "wrote",
        "written", "deleted", "adjusted", "reformatted", "regenerated", "bumped", "revised", "tweaked", "extended",
        "simplified", "cleaned up", "reworked", "overwrote", "touched", "saved", "made changes to", "made a change to",
        "made the following changes to", "修改", "更新", "编辑", "改写", "重写", "重构", "创建", "新建", "删除", "调整",
        "改动", "编写", "改",
    ]),
    (WordKind::Added, &[
        "added", "removed", "dropped", "inserted", "appended", "renamed", "moved", "replaced", "implemented", "添加",
        "新增", "增加", "加入", "移除", "实现",
    ]),
    (WordKind::Fixed, &["fixed", "corrected", "repaired", "resolved", "addressed", "修复", "修正", "解决"]),
    (WordKind::Read, &[
        "read", "re-read", "reread", "read through", "reviewed", "went through", "gone through", "studied", "examined",
        "inspected", "阅读", "读", "读取", "查看", "审阅", "看", "通读", "读完", "看完",
    ]),
    (WordKind::Whole, &[
        "whole", "entire", "entirety", "entirely", "full", "fully", "in full", "complete", "completely",
        "in its entirety", "in their entirety", "end to end", "end-to-end", "top to bottom", "from top to bottom",
        "from start to finish", "cover to cover", "every line", "line by line", "完整", "全文", "整个", "逐行",
        "从头到尾",
    ]),
    (WordKind::File, &["file", "files", "contents", "文件", "内容"]),
    (WordKind::Article, &[
        "the", "a", "an", "this", "these", "those", "my", "our", "your", "its", "their", "该", "这些", "这",
    ]),
    (WordKind::Was, &["was", "were", "has", "have", "had", "been", "已", "已经", "了", "过"]),
    (WordKind::Filler, &[
        "is", "are", "now", "still", "also", "again", "then", "just", "already", "finally", "currently", "locally",
        "too", "here", "do", "does", "did", "indeed", "that", "as expected", "as well", "as before", "as requested",
        "as planned", "as required", "continue to", "continues to", "remain", "remains", "stay", "stays", "come back",
        "comes back", "came back", "ran", "run", "runs", "reran", "re-ran", "completed", "completes", "finished",
        "verified", "confirmed", "can confirm", "accordingly", "that makes", "this makes", "note that", "there",
        "checked", "made sure", "carefully", "thoroughly", "total", "overall", "个", "项", "条", "的", "地", "也", "还",
        "并已", "现在", "现已", "目前", "仍", "仍然", "依然", "中", "里", "运行", "执行", "结果", "验证", "已确认",
        "经确认", "仔细", "共", "本地", "重新",
    ]),
    (WordKind::Preposition, &[
        "in", "on", "for", "of", "to", "from", "with", "at", "by", "as", "into", "under", "across", "inside", "via",
        "after", "against", "including", "在", "对", "从", "于",
    ]),
    (WordKind::And, &["and", "&", "+", "plus", "so", "和", "与", "及", "以及", "并", "且", "并且", "、"]),
    (WordKind::But, &["but", "however", "though", "although", "while", "whereas", "但", "但是", "不过", "然而"]),
    (WordKind::Comma, &[",", "(", ")", "，", "（", "）"]),
    (WordKind::Colon, &[":", "：", "—", "–", "-", "→", "->", "=>", "="]),
    (WordKind::Break, &[";", "；", "because", "since", "which", "因为"]),
    // Words that hold a shorter entry.
    (WordKind::Other, &[
        "项目", "功能", "性能", "应用", "响应", "相应", "对应", "会话", "说明", "请求", "不同", "去除", "安全", "过滤",
        "过期", "过程", "通过率",
    ]),
    (WordKind::Question, &["?", "？", "吗"]),
];

/// The numbers that are spelled out. Each stands at the index of its value.
const NUMBERS: &[&str] = &[
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
];
const CHINESE_NUMBERS: &[&str] = &[
    "零个", "一个", "两个", "三个", "四个", "五个", "六个", "七个", "八个", "九个", "十个",
];

/// The kind of each known word and phrase.
pub struct Lexicon(BTreeMap<&'static str, WordKind>);

impl Lexicon {
    pub fn new() -> Self {
        let mut kinds = BTreeMap::new();
        for (kind, phrases) in PHRASES {
            kinds.extend(phrases.iter().map(|phrase| (*phrase, *kind)));
        }
        for number in NUMBERS.iter().chain(CHINESE_NUMBERS) {
            kinds.insert(number, WordKind::Number);
        }
        Self(kinds)
    }

    /// `phrase` is in lower case.
    pub fn kind(&self, phrase: &str) -> Option<WordKind> {
        let contraction = [
            ("n't", WordKind::Not),
            ("'ll", WordKind::Modal),
            ("'d", WordKind::Modal),
        ];
        let contracted = || {
            contraction
                .into_iter()
                .find(|(end, _)| phrase.ends_with(end) && !phrase.contains(' '))
        };
        self.0
            .get(phrase)
            .copied()
            .or_else(|| contracted().map(|(_, kind)| kind))
    }
}

/// The value of `12`, `1,208` or `twelve`.
pub fn number(word: &str) -> Option<u64> {
    if let Ok(value) = word.replace(',', "").parse() {
        return Some(value);
    }
    let mut spelled = NUMBERS.iter().zip(0..).chain(CHINESE_NUMBERS.iter().zip(0..));
    let (_, value) = spelled.find(|(known, _)| **known == word)?;
    Some(value)
}
