//! The protocol's writes: each takes one JSON input, and makes one change.

use agentkit_core::base::json;
use serde::de::DeserializeOwned;

use super::flags::{BATCH, NODE, REFLECTION_ID, TYPE};
use super::is_everyday;
use super::session::write;
use crate::cli::commands::INPUT;
use crate::cli::{Args, Reply};
use crate::failure::Result;
use crate::platform::system::System;

pub async fn add_node(system: &System<'_>, args: &Args) -> Result<Reply> {
    let node = input(system, args)?;
    write(system, args, |draft| draft.add_node(node)).await
}

pub async fn add_edge(system: &System<'_>, args: &Args) -> Result<Reply> {
    let edge = input(system, args)?;
    write(system, args, |draft| draft.add_edge(edge)).await
}

pub async fn dispatch(system: &System<'_>, args: &Args) -> Result<Reply> {
    let dispatch = input(system, args)?;
    write(system, args, |draft| draft.dispatch(args.text(&NODE)?, dispatch)).await
}

pub async fn attach(system: &System<'_>, args: &Args) -> Result<Reply> {
    let (kind, value) = (args.choice(&TYPE)?, system.input(args.text(&INPUT)?, json::parse)?);
    write(system, args, |draft| {
        draft.attach(args.text(&NODE)?, kind, &value).map(drop)
    })
    .await
}

pub async fn update(system: &System<'_>, args: &Args) -> Result<Reply> {
    let transition = input(system, args)?;
    write(system, args, |draft| draft.update(args.text(&NODE)?, transition)).await
}

pub async fn begin_batch(system: &System<'_>, args: &Args) -> Result<Reply> {
    let batch = input(system, args)?;
    write(system, args, |draft| draft.begin_batch(batch)).await
}

pub async fn record_loop(system: &System<'_>, args: &Args) -> Result<Reply> {
    let result = input(system, args)?;
    write(system, args, |draft| draft.record_loop(args.text(&BATCH)?, result)).await
}

pub async fn reflect(system: &System<'_>, args: &Args) -> Result<Reply> {
    let input = system.input_object(args.text(&INPUT)?)?;
    write(system, args, |draft| draft.reflect(input)).await
}

pub async fn propose(system: &System<'_>, args: &Args) -> Result<Reply> {
    let input = system.input_object(args.text(&INPUT)?)?;
    write(system, args, |draft| draft.propose(args.text(&REFLECTION_ID)?, input)).await
}

fn input<T: DeserializeOwned>(system: &System<'_>, args: &Args) -> Result<T> {
    let decode = if is_everyday(args) {
        json::decode_exactly
    } else {
        json::decode
    };
    Ok(decode(&system.input_object(args.text(&INPUT)?)?).map_err(|problem| problem.within(INPUT))?)
}
