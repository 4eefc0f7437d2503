//! `agentkit docs`: the manual, in pieces small enough for an agent to read at the step that needs one.

use agentkit_core::base::terminal::printable;

use crate::cli::{Args, Flag, Member, Reply};
use crate::command;
use crate::failure::{Result, fail};
use crate::platform::system::System;

const DOMAIN: Flag = Flag::positional("DOMAIN", "List its topics [default: list the domains]");
const TOPIC: Flag = Flag::positional("TOPIC", "Print it, as Markdown");

pub const DOCS: Member = command!("docs" => docs,
    about: "Print the manual, one topic at a time",
    example: "verify verification-protocol",
    flags: [DOMAIN, TOPIC],
);

// A page that is added here belongs in `SOURCES` of `wasm/commands/sources.rs`.
static LEDGER: &str = include_str!("../../../../../docs/ledger.md");
static LOOP: &str = include_str!("../../../../../docs/loop.md");
static ORCHESTRATION: &str = include_str!("../../../../../docs/orchestration.md");
static VERIFY: &str = include_str!("../../../../../docs/verify.md");

struct Topic {
    name: &'static str,
    page: &'static str,
    /// Of a section, unless the whole page is meant.
    heading: Option<&'static str>,
}

const fn section(name: &'static str, page: &'static str, heading: &'static str) -> Topic {
    Topic {
        name,
        page,
        heading: Some(heading),
    }
}

/// Sorted, as are the topics.
static DOMAINS: [(&str, &[Topic]); 4] = [
    (
        "loop",
        &[
            section("embedded-review-adapter", LOOP, "The embedded review"),
            section("loop-state-machine", LOOP, "The state machine"),
            section("recovery-and-fuses", LOOP, "Fuses and recovery"),
        ],
    ),
    (
        "orchestrate",
        &[
            section("dispatch-contract", ORCHESTRATION, "What a dispatch states"),
            section("failure-routing-and-recovery", ORCHESTRATION, "After a failure"),
            section("host-capability-cache", ORCHESTRATION, "The host cache"),
            section("isolation-fallback", ORCHESTRATION, "Isolation"),
            section("model-routing-config", ORCHESTRATION, "Model routing"),
            Topic {
                name: "orchestration-runtime",
                page: LEDGER,
                heading: None,
            },
            section("reflections", ORCHESTRATION, "Reflections"),
            section("review-budget", ORCHESTRATION, "The review budget"),
            section("task-playbooks", ORCHESTRATION, "Playbooks"),
            section("user-facing-reporting", ORCHESTRATION, "Reporting to a person"),
        ],
    ),
    (
        "verify",
        &[
            section("evidence-schema", VERIFY, "The Evidence Package"),
            section("input-preparation", VERIFY, "Preparing the inputs"),
            section("verification-protocol", VERIFY, "The protocol"),
        ],
    ),
    ("worktree", &[]),
];

async fn docs(_: &System<'_>, args: &Args) -> Result<Reply> {
    let domains = DOMAINS.each_ref().map(|(name, _)| *name);
    let Some(domain) = args.get(&DOMAIN) else {
        return Ok(Reply::text(domains.join("\n") + "\n"));
    };
    let Some((_, topics)) = DOMAINS.iter().find(|(name, _)| *name == domain) else {
        fail!(
            InvalidInput,
            "there is no domain `{domain}`; the domains are {}",
            domains.join(", ")
        );
    };
    if topics.is_empty() {
        return Ok(Reply::not_built(domain));
    }
    let index = topics.iter().map(|Topic { name, .. }| format!("{name}\n")).collect();
    let Some(wanted) = args.get(&TOPIC) else {
        return Ok(Reply::text(index));
    };
    Ok(
        match topics
            .iter()
            .find(|Topic { name, .. }| *name == wanted)
            .and_then(Topic::text)
        {
            Some(text) => Reply::text(text),
            None => Reply {
                stdout: index,
                ..Reply::error(&printable(&format!("error: {domain} has no topic `{wanted}`")), 2)
            },
        },
    )
}

impl Topic {
    fn text(&self) -> Option<String> {
        let Some(heading) = self.heading else {
            return Some(self.page.to_owned());
        };
        let section = self
            .page
            .split("\n## ")
            .find(|section| section.lines().next() == Some(heading))?;
        Some(format!("# {}\n", section.trim_end()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_topic_is_in_order_and_has_its_text() {
        assert!(DOMAINS.is_sorted_by_key(|(name, _)| name));
        for (_, topics) in &DOMAINS {
            assert!(topics.is_sorted_by_key(|topic| topic.name));
            topics
                .iter()
                .for_each(|topic| assert!(topic.text().is_some(), "no section for {}", topic.name));
        }
    }
}
