import { CircleDashed } from "lucide-react";
import { CopyButton } from "../ui/CopyButton";

/** How to give the server an address that a phone can reach. */
export function Guide() {
  return (
    <div className="setting-notice">
      <CircleDashed data-tone="neutral" />
      <div className="setting-words">
        <strong>Only this machine can reach the board</strong>
        <p>A phone needs an https address. With Tailscale on both, that takes three steps.</p>
        <ol className="device-guide">
          <li>
            Share the board with your own devices.
            <Line text={`tailscale serve --bg ${location.port}`} label="Copy the command" />
          </li>
          <li>
            Put the address that it prints at the top of <code>config.toml</code>.
            <Line text={'public_url = "https://NAME.TAILNET.ts.net"'} label="Copy the setting" />
          </li>
          <li>Start andon again, and pair here.</li>
        </ol>
        <p>
          Caddy and nginx work the same way. With a certificate of your own, set <code>listen</code>,{" "}
          <code>tls_cert</code> and <code>tls_key</code> instead.
        </p>
      </div>
    </div>
  );
}

function Line({ text, label }: { text: string; label: string }) {
  return (
    <span className="device-line">
      <code>{text}</code>
      <CopyButton text={text} label={label} />
    </span>
  );
}
