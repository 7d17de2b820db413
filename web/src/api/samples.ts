// Wire values for unit tests.

import type { Card, Entry, QueuedPrompt } from "./types";

const AT = "2026-05-15T12:00:00Z";

export function sampleCard(id: string, fields: Partial<Card> = {}): Card {
  return {
    id,
    title: id,
    column: "done",
    reason: null,
    detail: null,
    pinned: false,
    machine: "local",
    project: null,
    branch: null,
    worktree: null,
    unread: false,
    tempo: null,
    queued: 0,
    session_ids: [],
    job_id: null,
    first_prompt: null,
    pull_requests: [],
    issue: null,
    tokens: { input: 0, output: 0, cache_write: 0, cache_read: 0 },
    cost: { usd: 0, unpriced_tokens: 0, unpriced_models: [] },
    context: null,
    updated_at: AT,
    created_at: AT,
    since: AT,
    blocked: false,
    needs_you: false,
    outcome: null,
    live: false,
    mounted: false,
    kept: false,
    moved_by_hand: false,
    renamed: false,
    evidence: { text: "", at: AT },
    caveat: null,
    tasks: null,
    subagents_running: 0,
    terminals: [],
    model: null,
    forked_from: null,
    actions: [],
    unavailable: [],
    operation: null,
    task: null,
    order: 0,
    queue: { prompts: [], paused: null, waiting: null },
    goal: null,
    launch_error: null,
    diff: null,
    project_name: null,
    hidden: false,
    move_targets: [],
    asks: [],
    muted: false,
    remote: null,
    seq: 1,
    ...fields,
  };
}

export function sampleEntry(id: string, fields: Partial<Entry> = {}): Entry {
  return {
    id,
    key: null,
    kind: "reply",
    starts_turn: false,
    at: null,
    text: id,
    truncated: false,
    tool: null,
    ...fields,
  };
}

export function samplePrompt(id: string): QueuedPrompt {
  return { id, text: id, images: [], queued_at: AT, held: false, now: false, sending: false };
}
