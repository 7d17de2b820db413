import { X } from "lucide-react";
import { closeOverlay } from "../app/overlay";
import { controlsByKey } from "../card/actions";
import { IconButton } from "../ui/IconButton";
import { Keys } from "../ui/Keys";
import { Modal } from "../ui/Modal";
import { COMMANDS } from "./commands";

export function Help() {
  const inGroup = (name: string) => COMMANDS.filter(({ group }) => group === name);
  const edits = [...controlsByKey()].map(([key, label]) => ({ label, keys: [key] }));
  const sections = {
    "Move around": inGroup("Move around"),
    Anywhere: inGroup("Anywhere"),
    Card: inGroup("Card"),
    Edit: edits,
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
