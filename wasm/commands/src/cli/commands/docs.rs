//! `agentkit docs`: the manual, in pieces small enough for an agent to read at the step that needs one.

use agentkit_core::base::terminal::printable;

use crate::cli::{Command, Reply};
use crate::failure::{Result, fail};
use crate::installation;
use crate::platform::system::System;

/// Print the manual, one topic at a time.
#[derive(clap::Args)]
pub struct Docs {
    /// List its topics [default: list the domains].
    #[arg(value_name = "DOMAIN")]
    domain: Option<String>,

    /// Print it, as Markdown.
    #[arg(value_name = "TOPIC")]
    topic: Option<String>,
}

impl Command for Docs {
    const NAME: &str = "docs";
    const EXAMPLE: &str = "verify verification-protocol";

    async fn run(self, system: &System<'_>) -> Result<Reply> {
        let domain_names: Vec<_> = DOMAINS.iter().map(|domain| domain.name).collect();
        let Some(domain_name) = self.domain else {
            return Ok(Reply::text(domain_names.join("\n") + "\n"));
        };
        let Some(domain) = DOMAINS.iter().find(|domain| domain.name == domain_name) else {
            fail!(
                InvalidInput,
                "there is no domain `{domain_name}`; the domains are {}",
                domain_names.join(", ")
            );
        };
        if domain.topics.is_empty() {
            return Ok(Reply::not_built(domain.name));
        }

        let topic_list = domain.topics.iter().map(|topic| format!("{}\n", topic.name)).collect();
        let Some(topic_name) = self.topic else {
            return Ok(Reply::text(topic_list));
        };
        if let Some(topic) = domain.topics.iter().find(|topic| topic.name == topic_name) {
            let page = installation::page(system.host, topic.page)?;
            if let Some(text) = topic.text_in(&page) {
                return Ok(Reply::text(text));
            }
        }
        let complaint = format!("error: {domain_name} has no topic `{topic_name}`");
        Ok(Reply {
            stdout: topic_list,
            ..Reply::error(&printable(&complaint), 2)
        })
    }
}

/// The topics about one tool.
struct Domain {
    name: &'static str,
    topics: &'static [Topic],
}

/// A page of the manual, or one section of it.
struct Topic {
    name: &'static str,
    page: &'static str,
    /// The heading of the section, unless the whole page is meant.
    heading: Option<&'static str>,
}

// A page that is added here belongs in `PAGES` of `wasm/assets/build.rs`.
const LEDGER: &str = "docs/ledger.md";
const LOOP: &str = "docs/loop.md";
const ORCHESTRATION: &str = "docs/orchestration.md";
const VERIFY: &str = "docs/verify.md";

/// The domains and their topics, each sorted by name.
static DOMAINS: &[Domain] = &[
    Domain {
        name: "loop",
        topics: &[
            Topic::section("embedded-review-adapter", LOOP, "The embedded review"),
            Topic::section("loop-state-machine", LOOP, "The state machine"),
            Topic::section("recovery-and-fuses", LOOP, "Fuses and recovery"),
        ],
    },
    Domain {
        name: "orchestrate",
        topics: &[
            Topic::section("dispatch-contract", ORCHESTRATION, "What a dispatch states"),
            Topic::section("failure-routing-and-recovery", ORCHESTRATION, "After a failure"),
            Topic::section("host-capability-cache", ORCHESTRATION, "The host cache"),
            Topic::section("isolation-fallback", ORCHESTRATION, "Isolation"),
            Topic::section("model-routing-config", ORCHESTRATION, "Model routing"),
            Topic::whole_page("orchestration-runtime", LEDGER),
            Topic::section("reflections", ORCHESTRATION, "Reflections"),
            Topic::section("review-budget", ORCHESTRATION, "The review budget"),
            Topic::section("task-playbooks", ORCHESTRATION, "Playbooks"),
            Topic::section("user-facing-reporting", ORCHESTRATION, "Reporting to a person"),
        ],
    },
    Domain {
        name: "verify",
        topics: &[
            Topic::section("evidence-schema", VERIFY, "The Evidence Package"),
            Topic::section("input-preparation", VERIFY, "Preparing the inputs"),
            Topic::section("verification-protocol", VERIFY, "The protocol"),
        ],
    },
    Domain {
        name: "worktree",
        topics: &[],
    },
];

impl Topic {
    const fn section(name: &'static str, page: &'static str, heading: &'static str) -> Self {
        Self {
            name,
            page,
            heading: Some(heading),
        }
    }

    const fn whole_page(name: &'static str, page: &'static str) -> Self {
        Self {
            name,
            page,
            heading: None,
        }
    }

    /// The topic's Markdown, cut from the text of its page.
    fn text_in(&self, page: &str) -> Option<String> {
        let Some(heading) = self.heading else {
            return Some(page.to_owned());
        };
        let mut sections = page.split("\n## ");
        let section = sections.find(|section| section.lines().next() == Some(heading))?;
        Some(format!("# {}\n", section.trim_end()))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    #[test]
    fn every_topic_is_in_order_and_has_its_text() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        assert!(DOMAINS.is_sorted_by_key(|domain| domain.name));
        for domain in DOMAINS {
            assert!(domain.topics.is_sorted_by_key(|topic| topic.name));
            for topic in domain.topics {
                let page = fs::read_to_string(root.join(topic.page)).unwrap();
                assert!(topic.text_in(&page).is_some(), "no section for {}", topic.name);
            }
        }
    }
}
