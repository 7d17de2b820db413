import { Ban, CircleDashed, Hand } from "lucide-react";
import { useState } from "react";
import { counted } from "../format/numbers";
import { Age } from "../ui/Age";
import type { Gate, TestResult } from "./requests";
import { useTest } from "./use-test";

/** What the rule would have caught, and what it does with a command that the person tries. */
export function Preview({ gate }: { gate: Gate | null }) {
  const [command, setCommand] = useState("");
  return (
    <section className="gate-preview" aria-label="What it catches">
      <h3>In your history</h3>
      {gate ? (
        <History gate={gate} />
      ) : (
        <p className="gate-history quiet">As you write the rule, the calls that it would have caught show here.</p>
      )}
      <input
        className="setting-field"
        data-code
        aria-label="Try a command"
        placeholder="Try a command. It is not run."
        autoCapitalize="none"
        autoComplete="off"
        spellCheck={false}
        value={command}
        onChange={({ target }) => setCommand(target.value)}
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
      <p className="gate-tried" role="status">
        {gate && command.trim() && <Attempt gate={gate} command={command} />}
      </p>
    </section>
  );
}

function History({ gate }: { gate: Gate }) {
  const { result, failure, isStale } = useTest({ gate });
  return (
    <div className="gate-history" aria-busy={isStale}>
      <p className="quiet" role="status">
        {failure ? `${failure.message}.` : result ? summary(result) : "Reading…"}
      </p>
      {result && result.hits.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <ul aria-label="Caught calls" tabIndex={0}>
          {result.hits.map(({ detail, why, card_title, at }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: the list is replaced whole
            <li key={index}>
              <code>{detail.replace(/^Bash: /, "")}</code>
              <span className="quiet">
                <span className="truncate" title={why}>
                  {card_title} · {why}
                </span>
                {at && <Age at={at} />}
              </span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function summary({ calls, caught, unsure, complete }: TestResult): string {
  if (calls === 0) return "There are no tool calls to test it on yet.";
  const all = `${complete ? "" : "the newest "}${counted(calls, "tool call")}`;
  const doubts = unsure ? `, ${unsure.toLocaleString("en")} only because it could not be sure` : "";
  return `It would have caught ${caught ? caught.toLocaleString("en") : "none"} of ${all}${doubts}.`;
}

function Attempt({ gate, command }: { gate: Gate; command: string }) {
  const { result, isStale } = useTest({ gate, command });
  if (!result || isStale) return null;
  const [hit] = result.hits;
  if (!hit) {
    return (
      <>
        <CircleDashed data-tone="neutral" /> Not caught.
      </>
    );
  }
  const denies = hit.decision === "deny";
  return (
    <>
      {denies ? <Ban data-tone="wrong" /> : <Hand data-tone="attention" />}
      {denies ? "Denied." : "Asks you."} {hit.why}
    </>
  );
}
