import { Bell, Hash, type LucideIcon, MessageCircle, Monitor, Smartphone, Webhook } from "lucide-react";
import { newUuid } from "../api/client";
import type { Schemas } from "../api/types";

export interface Field {
  key: string;
  label: string;
  /** Only a field that may stay empty has one. */
  placeholder?: string;
  /** Makes up a value. It is shown, since the person must take it to the other side. */
  invent?(): string;
}

const url = { key: "url", label: "Webhook URL" };
const signingSecret = () => `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32))))}`;

export const KINDS: Record<
  Schemas["ChannelKind"],
  { label: string; icon: LucideIcon; about: string; fields: Field[] }
> = {
  ntfy: {
    label: "ntfy",
    icon: Smartphone,
    about: "Subscribe to this topic in the ntfy app. Anyone who knows a public topic can read it.",
    fields: [
      { key: "topic", label: "Topic", invent: () => `andon-${newUuid().replaceAll("-", "").slice(-20)}` },
      { key: "url", label: "Server", placeholder: "https://ntfy.sh" },
      { key: "token", label: "Access token", placeholder: "None" },
    ],
  },
  pushover: {
    label: "Pushover",
    icon: Bell,
    about: "Your key is on Pushover's dashboard. Create an application there to get a token.",
    fields: [
      { key: "user", label: "User key" },
      { key: "token", label: "Application token" },
    ],
  },
  slack: {
    label: "Slack",
    icon: Hash,
    about: "Add an incoming webhook to a Slack app, and paste its URL.",
    fields: [url],
  },
  discord: {
    label: "Discord",
    icon: MessageCircle,
    about: "Create a webhook under a channel's Integrations, and paste its URL.",
    fields: [url],
  },
  webhook: {
    label: "Webhook",
    icon: Webhook,
    about: "JSON, signed as Standard Webhooks. Give the secret to the receiver.",
    fields: [url, { key: "secret", label: "Signing secret", invent: signingSecret }],
  },
  desktop: {
    label: "Desktop",
    icon: Monitor,
    about: "On the machine that runs andon, with no browser open.",
    fields: [],
  },
};
