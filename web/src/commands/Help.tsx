import "./help.css";
import { X } from "lucide-react";
import { closeOverlay } from "../app/overlay";
import { keysBySection } from "../card/actions";
import { IconButton } from "../ui/IconButton";
import { Keys } from "../ui/Keys";
import { Modal } from "../ui/Modal";
import { COMMANDS } from "./commands";

export function Help() {
  const inGroup = (name: string) => COMMANDS.filter(({ group }) => group === name);
  const { Answer = [], ...others } = keysBySection();
  const sections = {
    "Move around": inGroup("Move around"),
    Answer,
    Writing: [
      { label: "Send or queue a prompt", keys: ["Enter"] },
      { label: "Send now, or start the task", keys: ["Mod+Enter"] },
      { label: "Save the task", keys: ["Mod+s"] },
      { label: "Choose its project", keys: ["Mod+p"] },
    ],
    Anywhere: inGroup("Anywhere"),
    Card: inGroup("Card"),
    ...others,
  };
  return (
    <Modal title="Keyboard shortcuts" className="help" onClose={closeOverlay}>
      <IconButton className="modal-close" icon={X} label="Close" onClick={closeOverlay} />
      <div className="help-sections">
        {Object.entries(sections).map(([name, rows]) => (
          <section key={name}>
            <h3>{name}</h3>
            <dl>
              {rows.map(({ label, keys }) => (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd>
                    {keys.map((binding) => (
                      <Keys key={binding} binding={binding} />
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Modal>
  );
}
