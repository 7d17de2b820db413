import { useRef } from "react";
import type { Schemas } from "../api/types";
import { SwitchSetting } from "../settings/Rows";
import { requests } from "./requests";

type Settings = Schemas["NotificationSettings"];
type Kind = Settings["pull_requests"][number];

const WORDS: Record<Kind, { label: string; about: string }> = {
  checks_failed: { label: "Failed checks", about: "When a check fails on a card's pull request." },
  changes_requested: { label: "Requested changes", about: "When a reviewer asks for changes." },
  merged: { label: "Merges", about: "When a pull request is merged elsewhere." },
};

export function PullRequestRows({ kinds, changed }: { kinds: Kind[]; changed(settings: Settings): void }) {
  const last = useRef<Promise<unknown>>(Promise.resolve());
  /** The switches share one list, so each change starts from the one before. */
  function save(kind: Kind, isOn: boolean) {
    const saving = last.current.then(requests.settings).then(({ pull_requests: now }) => {
      const others = now.filter((other) => other !== kind);
      return requests.change({ pull_requests: isOn ? [...others, kind] : others }).then(changed);
    });
    last.current = saving.catch(() => {});
    return saving;
  }
  return (Object.keys(WORDS) as Kind[]).map((kind) => (
    <SwitchSetting key={kind} {...WORDS[kind]} value={kinds.includes(kind)} save={(isOn) => save(kind, isOn)} />
  ));
}
