import { Inbox } from "lucide-react";
import { Placeholder } from "../ui/Placeholder";

export function InboxPage() {
  return <Placeholder icon={Inbox} title="Nothing is waiting for an answer" />;
}
