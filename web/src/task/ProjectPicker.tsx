import { Folder, FolderGit2, FolderPlus } from "lucide-react";
import { useState } from "react";
import type { Project } from "../api/types";
import { Picker } from "../commands/Picker";
import { wordMatcher } from "../filters/match";
import { isHub } from "../team/hub";
import { isOffered } from "./form";

const MOST_SHOWN = 50;

export function ProjectPicker({
  projects,
  onPick,
  onClose,
}: {
  projects: Project[];
  onPick(path: string): void;
  onClose(): void;
}) {
  const [typed, setTyped] = useState("");
  const q = typed.trim();
  const fits = wordMatcher(q);
  const known = projects
    .filter((project) => (isOffered(project) || project.path === q) && fits(`${project.name} ${project.path}`))
    .sort((a, b) => Number(b.path === q) - Number(a.path === q))
    .slice(0, MOST_SHOWN)
    .map(({ path, name, is_repository }) => ({
      id: path,
      icon: is_repository ? <FolderGit2 /> : <Folder />,
      label: name,
      note: path,
      run: () => onPick(path),
    }));
  const isNewPath = (isHub ? q.includes("/") : /^[/~]/.test(q)) && known[0]?.id !== q;
  const other = isNewPath
    ? [{ id: q, icon: <FolderPlus />, label: `Use the ${isHub ? "repository" : "folder"} ${q}`, run: () => onPick(q) }]
    : [];
  return (
    <Picker
      title="Project"
      placeholder={isHub ? "Search repositories, or type one…" : "Search projects, or type a folder's path…"}
      groups={[{ id: "projects", items: [...other, ...known] }]}
      note={
        known.length + other.length === 0 &&
        (isHub ? "Type a repository, such as github.com/acme/shop." : "Type the path of a folder, such as ~/code/shop.")
      }
      typed={typed}
      onType={setTyped}
      onClose={onClose}
    />
  );
}
