import type { components } from "./schema";

export type Schemas = components["schemas"];

export type BoardStatus = Schemas["BoardStatus"];
export type Card = Schemas["Card"];
export type CardAction = Schemas["CardAction"];
export type Column = Schemas["Column"];
export type Command = Schemas["Command"];
export type ConversationPage = Schemas["ConversationPage"];
export type Edit = Schemas["Edit"];
export type Dependency = Schemas["Dependency"];
export type Entry = Schemas["Entry"];
export type ErrorBody = Schemas["ErrorBody"];
export type LiveMessage = Schemas["LiveMessage"];
export type Operation = Schemas["Operation"];
export type PermissionMode = Schemas["PermissionMode"];
export type Project = Schemas["Project"];
export type PullRequest = Schemas["PullRequest"];
export type QueuedPrompt = Schemas["QueuedPrompt"];
export type QueueEdit = Schemas["QueueEdit"];
export type Reason = Schemas["Reason"];
export type SourceStatus = Schemas["SourceStatus"];
export type Subagent = Schemas["Subagent"];
export type Task = Schemas["Task"];
export type TimelineEntry = Schemas["TimelineEntry"];
export type Unavailable = Schemas["Unavailable"];
