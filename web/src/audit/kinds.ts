import {
  CircleHelp,
  type LucideIcon,
  MessageSquare,
  Play,
  Reply,
  Shield,
  Smartphone,
  TriangleAlert,
} from "lucide-react";
import type { Schemas } from "../api/types";

export const KINDS: Record<Schemas["AuditKind"], { label: string; icon: LucideIcon }> = {
  ask: { label: "Ask", icon: CircleHelp },
  answer: { label: "Answer", icon: Reply },
  gate: { label: "Gate", icon: Shield },
  prompt: { label: "Prompt", icon: MessageSquare },
  launch: { label: "Launch", icon: Play },
  device: { label: "Device", icon: Smartphone },
  gap: { label: "Gap", icon: TriangleAlert },
};
