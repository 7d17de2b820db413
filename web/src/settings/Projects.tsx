import { BellOff, ChevronRight, EyeOff, Plus } from "lucide-react";
import { type SubmitEvent, useState } from "react";
import { api } from "../api/client";
import type { Project } from "../api/types";
import { SearchField } from "../ui/SearchField";
import { ProjectForm } from "./ProjectForm";
import { Refusal, Section } from "./Rows";
import { requests } from "./requests";
import { useSaving } from "./use-saving";
import { useStored } from "./use-stored";

/** A long history names hundreds, and the rest are found by name. */
const FIRST_SHOWN = 12;

export function Projects() {
  const { data: projects, failure, set } = useStored(api.projects);
  const [open, setOpen] = useState("");
  const [query, setQuery] = useState("");
  const [showsAll, setShowsAll] = useState(false);
  const all = projects ?? [];
  const found = all.filter(({ name, path }) => `${name}\n${path}`.toLowerCase().includes(query.trim().toLowerCase()));
  const shown = found.filter(({ path }, index) => showsAll || index < FIRST_SHOWN || path === open);

  function changed(project: Project) {
    const isSame = ({ path }: Project) => path === project.path;
    set((known = []) => (known.some(isSame) ? known.map((old) => (isSame(old) ? project : old)) : [...known, project]));
  }
  function added(project: Project) {
    changed(project);
    setQuery("");
    setOpen(project.path);
  }
  return (
    <Section title="Projects" about="Each folder that a session has worked in, and what its new tasks start with.">
      {all.length > FIRST_SHOWN && (
        <SearchField className="settings-entry" label="Find a project" value={query} onType={setQuery} />
      )}
      {failure && (
        <div className="setting-notice">
          <Refusal failure={failure} />
        </div>
      )}
      {shown.map((project) => (
        <div key={project.path}>
          <Heading
            project={project}
            isOpen={project.path === open}
            toggle={() => setOpen(project.path === open ? "" : project.path)}
          />
          {project.path === open && <ProjectForm project={project} changed={changed} />}
        </div>
      ))}
      {query && found.length === 0 && <p className="settings-entry quiet">No project matches.</p>}
      {shown.length < found.length && (
        <button type="button" className="settings-entry quiet" onClick={() => setShowsAll(true)}>
          Show {found.length - shown.length} more
        </button>
      )}
      <AddProject added={added} />
    </Section>
  );
}

function Heading({ project, isOpen, toggle }: { project: Project; isOpen: boolean; toggle(): void }) {
  const { name, path, cards, exists, settings } = project;
  return (
    <button type="button" className="settings-entry" aria-expanded={isOpen} onClick={toggle}>
      <ChevronRight />
      <strong className="truncate">{name}</strong>
      <span className="settings-path truncate quiet" title={path}>
        {path}
      </span>
      {!exists && <span className="chip">Folder is gone</span>}
      {settings.hidden && (
        <span className="chip">
          <EyeOff /> Hidden
        </span>
      )}
      {settings.muted && (
        <span className="chip">
          <BellOff /> Muted
        </span>
      )}
      {cards > 0 && <span className="count wide-only">{cards === 1 ? "1 card" : `${cards} cards`}</span>}
    </button>
  );
}

function AddProject({ added }: { added(project: Project): void }) {
  const [path, setPath] = useState("");
  const saving = useSaving();
  async function add(event: SubmitEvent) {
    event.preventDefault();
    if (await saving.attempt(() => requests.setProject({ path }).then(added))) setPath("");
  }
  return (
    <form className="settings-entry" onSubmit={add}>
      <Plus />
      <input
        aria-label="Add a project by its folder"
        placeholder="Add a folder, such as ~/code/shop"
        autoCapitalize="none"
        spellCheck={false}
        value={path}
        onChange={({ target }) => {
          setPath(target.value);
          saving.reset();
        }}
      />
      {path.trim() && (
        <button type="submit" className="button">
          Add
        </button>
      )}
      <Refusal failure={saving.failure} />
    </form>
  );
}
