import { Plus } from "lucide-react";
import { overlay } from "../app/overlay";
import { useStore } from "../state/store";
import { mayChange, team } from "../team/requests";

export const newTask = () => overlay.set({ kind: "task" });

export function NewTaskButton({ look = "primary" }: { look?: "primary" | "subtle" }) {
  if (!useStore(team, mayChange)) return null;
  return (
    <button type="button" className={`button ${look}`} title="New task (N)" onClick={newTask}>
      <Plus />
      New task
    </button>
  );
}
