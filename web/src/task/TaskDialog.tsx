import "./task.css";
import { ChevronDown, ChevronRight, Folder, LoaderCircle, Play, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { api, newUuid } from "../api/client";
import { asFailure, Failure } from "../api/failure";
import type { Card, Project } from "../api/types";
import { closeOverlay, overlay } from "../app/overlay";
import { bindingOf } from "../commands/bindings";
import { baseName } from "../format/paths";
import { IssueSource } from "../github/IssuePrompt";
import { boardStatus } from "../live/cards";
import { route } from "../navigation/navigate";
import { AttachButton, Images, useImageIntake } from "../prompts/Images";
import { savedStore } from "../state/saved";
import { createStore, useStore } from "../state/store";
import { Hint } from "../ui/Hint";
import { IconButton } from "../ui/IconButton";
import { Keys } from "../ui/Keys";
import { Modal } from "../ui/Modal";
import { TextArea } from "../ui/TextArea";
import { toast } from "../ui/toasts";
import { type Draft, editForm, isEmpty, needs, newForm } from "./form";
import { Options } from "./Options";
import { ProjectPicker } from "./ProjectPicker";
import { changeTask, createTask, habits } from "./save";

/** The last answer, so that the dialog is whole as it opens. */
const knownProjects = createStore<Project[]>([]);
let loading: Promise<unknown> = Promise.resolve();

/** Writes down a new task, or edits that of `card`. Closing it keeps the draft. */
export function TaskDialog({ card }: { card?: Card }) {
  const saved = savedStore<Draft>(`task:${card?.id ?? "new"}`, {});
  const draft = useStore(saved);
  const projects = useStore(knownProjects);
  const missing = useStore(boardStatus)?.missing ?? [];
  const [picking, setPicking] = useState(false);
  const [saving, setSaving] = useState<"save" | "start">();
  const [failure, setFailure] = useState<Failure>();
  const prompt = useRef<HTMLTextAreaElement>(null);
  /** Stays the same until the draft changes, so that trying again cannot make a second card. */
  const key = useRef(newUuid());

  useEffect(() => {
    loading = api.projects().then(knownProjects.set, (error) => setFailure(asFailure(error)));
  }, []);

  const currentForm = () =>
    card
      ? editForm(saved.get(), knownProjects.get(), card)
      : newForm(saved.get(), knownProjects.get(), habits.get(), route.get().project);
  const form = currentForm();
  const project = projects.find(({ path }) => path === form.project);
  const intake = useImageIntake((id) => change({ images: [...new Set([...currentForm().images, id])] }));

  function change(fields: Draft) {
    saved.set({ ...saved.get(), ...fields });
    key.current = newUuid();
    setFailure(undefined);
  }

  async function save(how: "save" | "start") {
    if (saving || intake.uploading > 0) return;
    const opened = overlay.get();
    setSaving(how);
    try {
      await loading;
      const whole = currentForm();
      if (isEmpty(whole)) throw new Failure("The task is empty", "Give it a prompt, a goal or a title.");
      if (!whole.project) return setPicking(true);
      await (card ? changeTask(card, whole, how === "start") : createTask(whole, how === "start", key.current));
      if (!card && draft.worktree !== undefined) habits.set({ ...habits.get(), worktree: draft.worktree });
      if (overlay.get() === opened) closeOverlay();
      saved.set({});
    } catch (error) {
      const { message, hint } = asFailure(error);
      if (overlay.get() === opened) setFailure(asFailure(error));
      else toast({ text: `The task was not saved: ${message}`, hint, failed: true });
    } finally {
      setSaving(undefined);
    }
  }

  function discard() {
    saved.set({});
    closeOverlay();
    toast({
      text: "Discarded the draft.",
      undo() {
        saved.set(draft);
        overlay.set({ kind: "task", card });
      },
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    const binding = bindingOf(event.nativeEvent);
    if (binding === "Mod+Enter") void save("start");
    else if (binding === "Mod+s") void save("save");
    else if (binding === "Mod+p") setPicking(true);
    else if (binding === "Enter" && event.target instanceof HTMLInputElement) prompt.current?.focus();
    else return;
    // Or a button that has the focus would take the key as well.
    event.preventDefault();
    event.stopPropagation();
  }

  const title = card ? "Edit task" : "New task";
  const waits = saving !== undefined || intake.uploading > 0;
  return (
    <Modal title={title} hideTitle className="task-dialog" onClose={closeOverlay}>
      <div className="task-form" onKeyDownCapture={onKeyDown} {...intake.zone}>
        <div className="task-head">
          <button
            type="button"
            className="button option"
            data-chosen
            title={form.project}
            aria-label={`Project: ${project?.name ?? (baseName(form.project) || "none")}`}
            onClick={() => setPicking(true)}
          >
            <Folder />
            <span className="truncate">{project?.name ?? (form.project || "Choose a project")}</span>
            <ChevronDown />
          </button>
          <ChevronRight />
          <span aria-hidden>{title}</span>
          <IconButton icon={X} label="Close" shortcut="Esc" onClick={closeOverlay} />
        </div>
        <div className="task-body">
          <input
            className="task-title"
            aria-label="Title"
            placeholder="Title (optional)"
            dir="auto"
            maxLength={300}
            value={form.title}
            onChange={({ target }) => change({ title: target.value })}
          />
          {card?.issue && <IssueSource issue={card.issue} />}
          <TextArea
            ref={prompt}
            className="task-prompt"
            aria-label="Prompt"
            placeholder="What should Claude do?"
            data-autofocus
            value={form.prompt}
            onChange={({ target }) => change({ prompt: target.value })}
          />
          <Images ids={form.images} uploading={intake.uploading} onChange={(images) => change({ images })} />
          <Options form={form} project={project} isNew={!card} change={change} />
          {project?.settings.template && <p className="task-note">The project's template goes around this prompt.</p>}
          {missing
            .filter(({ program }) => needs(form, program))
            .map(({ program, message, hint }) => (
              <p key={program} className="task-note">
                <span data-tone="attention">{message}, so the task cannot start yet.</span> <Hint text={hint} />
              </p>
            ))}
        </div>
        {failure && (
          <p className="callout" data-callout="wrong" role="alert">
            <strong data-tone="wrong">{failure.message}</strong>
            <span>
              <Hint text={failure.hint} />
            </span>
          </p>
        )}
        <div className="task-foot">
          <AttachButton onPick={intake.add} />
          {Object.keys(draft).length > 0 && (
            <button type="button" className="button subtle" onClick={discard}>
              Discard
            </button>
          )}
          <button type="button" className="button task-save" aria-disabled={waits} onClick={() => save("save")}>
            {card ? "Save" : "Add to Backlog"}
            <span aria-hidden>
              <Keys binding="Mod+s" />
            </span>
          </button>
          <button type="button" className="button primary" aria-disabled={waits} onClick={() => save("start")}>
            {saving === "start" ? <LoaderCircle className="spin" /> : <Play />}
            Start
            <span aria-hidden>
              <Keys binding="Mod+Enter" />
            </span>
          </button>
        </div>
      </div>
      {picking && (
        <ProjectPicker
          projects={projects}
          onPick={(path) => change({ project: path, ...(path !== form.project && { remote: null, machine: null }) })}
          onClose={() => setPicking(false)}
        />
      )}
    </Modal>
  );
}
