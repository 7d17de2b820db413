import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-react";
import { baseName } from "../format/paths";
import { spelledOut } from "./Code";
import type { ChangedFile } from "./lines";

const ICONS = { added: SquarePlus, modified: SquareDot, renamed: SquareArrowRight, deleted: SquareMinus };

export function FileName({ file }: { file: ChangedFile }) {
  const [Icon, name] = [ICONS[file.status], baseName(file.path)];
  const folder = file.path.slice(0, -name.length).replace(/\/$/, "");
  return (
    <span className="diff-name" title={file.old_path ? `${file.old_path} → ${file.path}` : file.path}>
      <Icon role="img" aria-hidden={false} aria-label={file.status} data-status={file.status} />
      <span className="truncate">
        <b>{spelledOut(name)}</b> <span className="quiet">{spelledOut(folder)}</span>
      </span>
    </span>
  );
}

export function Counts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="diff-counts">
      {added > 0 && <span data-status="added">+{added.toLocaleString("en")}</span>}{" "}
      {removed > 0 && <span data-status="deleted">−{removed.toLocaleString("en")}</span>}
    </span>
  );
}
