import {
  CircleHelp,
  Eraser,
  GitMerge,
  Import,
  ListPlus,
  type LucideIcon,
  MessageSquare,
  Play,
  Reply,
  Shield,
  Smartphone,
  TriangleAlert,
  Upload,
} from "lucide-react";
import type { Schemas } from "../api/types";

export const KINDS: Record<Schemas["AuditKind"], { label: string; icon: LucideIcon }> = {
  ask: { label: "Ask", icon: CircleHelp },
  answer: { label: "Answer", icon: Reply },
  gate: { label: "Gate", icon: Shield },
  task: { label: "Task", icon: ListPlus },
  prompt: { label: "Prompt", icon: MessageSquare },
  launch: { label: "Launch", icon: Play },
  push: { label: "Push", icon: Upload },
  merge: { label: "Merge", icon: GitMerge },
  device: { label: "Device", icon: Smartphone },
  forget: { label: "Forget", icon: Eraser },
  import: { label: "Import", icon: Import },
  gap: { label: "Gap", icon: TriangleAlert },
};
