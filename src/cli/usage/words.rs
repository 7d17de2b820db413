//! Costs, contexts and lengths of time, for people.

use indicatif::HumanCount;

use crate::board::usage::{ContextUse, Cost};

/// A plus marks a sum that leaves out unpriced tokens.
pub fn dollars(cost: &Cost) -> String {
    let Some(usd) = cost.usd else { return "unpriced".to_owned() };
    let more = if cost.unpriced_models.is_empty() { "" } else { "+" };
    let cents = (usd * 100.0).round() as u64;
    if cents == 0 && usd > 0.0 {
        return format!("<$0.01{more}");
    }
    format!("${}.{:02}{more}", HumanCount(cents / 100), cents % 100)
}

pub fn unpriced(cost: &Cost) -> Option<String> {
    let (tokens, models) = (HumanCount(cost.unpriced_tokens), cost.unpriced_models.join(", "));
    (!models.is_empty()).then(|| format!("{tokens} tokens are unpriced: {models}"))
}

pub fn context(context: ContextUse) -> String {
    let tokens = u64::from(context.tokens);
    let share = context.window.map(u64::from).map_or_else(
        || " tokens".to_owned(),
        |window| format!(" of {} tokens ({}%)", HumanCount(window), tokens * 100 / window.max(1)),
    );
    format!("{}{share}{}", HumanCount(tokens), if context.compacted { ", just compacted" } else { "" })
}

pub fn length(seconds: u64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        3600..172_800 => format!("{}h {}m", seconds / 3600, seconds % 3600 / 60),
        _ => format!("{}d {}h", seconds / 86_400, seconds % 86_400 / 3600),
    }
}
