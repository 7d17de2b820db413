import { CardMenu } from "../card/CardMenu";
import { RenameDialog } from "../card/RenameDialog";
import { useStore } from "../state/store";
import { Confirm } from "../ui/Confirm";
import { lazy } from "../ui/lazy";
import { overlay } from "./overlay";

const Palette = lazy(async () => (await import("../commands/Palette")).Palette);
const Help = lazy(async () => (await import("../commands/Help")).Help);
const TaskDialog = lazy(async () => (await import("../task/TaskDialog")).TaskDialog);
const SplitDialog = lazy(async () => (await import("../card/SplitDialog")).SplitDialog);
const CombineDialog = lazy(async () => (await import("../card/CombineDialog")).CombineDialog);
const ForgetDialog = lazy(async () => (await import("../card/ForgetDialog")).ForgetDialog);
const CleanupDialog = lazy(async () => (await import("../cleanup/CleanupDialog")).CleanupDialog);
const CardGateDialog = lazy(async () => (await import("../gates/GateDialog")).CardGateDialog);
const IssueDialog = lazy(async () => (await import("../github/IssueDialog")).IssueDialog);
const PullRequestDialog = lazy(async () => (await import("../github/PullRequestDialog")).PullRequestDialog);
const AssignPicker = lazy(async () => (await import("../team/Pickers")).AssignPicker);
const StartPicker = lazy(async () => (await import("../team/Pickers")).StartPicker);

/** Fetched ahead, or the first letters typed after `n` or Ctrl+K would be lost. */
export function preloadOverlays() {
  TaskDialog.preload();
  Palette.preload();
}

export function Overlays() {
  const open = useStore(overlay);
  switch (open?.kind) {
    case "palette":
      return <Palette />;
    case "help":
      return <Help />;
    case "task":
      return <TaskDialog key={open.card?.id} card={open.card} />;
    case "rename":
      return <RenameDialog card={open.card} />;
    case "split":
      return <SplitDialog card={open.card} />;
    case "combine":
      return <CombineDialog card={open.card} />;
    case "gate":
      return <CardGateDialog card={open.card} />;
    case "cleanup":
      return <CleanupDialog card={open.card} />;
    case "forget":
      return <ForgetDialog card={open.card} />;
    case "issue":
      return <IssueDialog card={open.card} />;
    case "pull-request":
      return <PullRequestDialog {...open} />;
    case "assign":
      return <AssignPicker card={open.card} />;
    case "start-on":
      return <StartPicker card={open.card} />;
    case "confirm":
      return <Confirm {...open} />;
    case "dialog":
      return open.element;
    case "menu":
      return <CardMenu {...open} />;
    default:
      return null;
  }
}
