import { ScrollText } from "lucide-react";
import { Placeholder } from "../ui/Placeholder";

export function AuditPage() {
  return <Placeholder icon={ScrollText} title="Nothing is recorded yet" />;
}
