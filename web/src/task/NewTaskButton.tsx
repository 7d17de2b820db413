import { Plus } from "lucide-react";
import { overlay } from "../app/overlay";

export const newTask = () => overlay.set({ kind: "task" });

export function NewTaskButton({ className = "" }: { className?: string }) {
  return (
    <button type="button" className={`button primary ${className}`} title="New task (N)" onClick={newTask}>
      <Plus />
      New task
    </button>
  );
}
