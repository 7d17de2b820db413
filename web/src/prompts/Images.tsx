import "./prompts.css";
import { ImagePlus, LoaderCircle, X } from "lucide-react";
import { type ClipboardEvent, type DragEvent, useRef, useState } from "react";
import { api } from "../api/client";
import { asFailure } from "../api/failure";
import { isHub } from "../team/hub";
import { IconButton } from "../ui/IconButton";
import { toast } from "../ui/toasts";

const TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MOST_BYTES = 10 << 20;

function objection(file: File): string | undefined {
  if (isHub) return "The hub takes no images.";
  if (!TYPES.includes(file.type))
    return "Only PNG, JPEG, GIF and WebP images can go with a prompt. For another file, write its path.";
  if (file.size > MOST_BYTES) return "An image can have 10 MiB at most.";
}

/** Takes images that are pasted, dropped or picked. `keep` gets each one's id, even after the form has closed. */
export function useImageIntake(keep: (id: string) => void) {
  const [uploading, setUploading] = useState(0);
  const [hovered, setHovered] = useState(false);

  async function add(files: File[]) {
    setUploading((count) => count + files.length);
    // One at a time, so that they keep their order.
    for (const file of files) {
      const refuse = (hint: string) => toast({ text: `“${file.name}” was not attached.`, hint, failed: true });
      const why = objection(file);
      if (why) refuse(why);
      else
        await api.addImage(file).then(
          ({ id }) => keep(id),
          (error) => refuse(asFailure(error).message),
        );
      setUploading((count) => count - 1);
    }
  }

  const zone = {
    "data-dropping": hovered,
    onPaste(event: ClipboardEvent) {
      const { files, types } = event.clipboardData;
      // Text from a word processor or a spreadsheet comes with a picture of itself.
      if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
      event.preventDefault();
      void add([...files]);
    },
    onDragOver(event: DragEvent) {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      setHovered(true);
    },
    onDragLeave: () => setHovered(false),
    onDrop(event: DragEvent) {
      setHovered(false);
      if (event.dataTransfer.files.length === 0) return;
      event.preventDefault();
      void add([...event.dataTransfer.files]);
    },
  };
  return { add, uploading, zone };
}

export function AttachButton({ onPick }: { onPick(files: File[]): void }) {
  const input = useRef<HTMLInputElement>(null);
  if (isHub) return null;
  return (
    <>
      <IconButton icon={ImagePlus} label="Attach images" onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        accept={TYPES.join()}
        multiple
        hidden
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}

export function Images({
  ids,
  uploading = 0,
  onChange,
}: {
  ids: string[];
  uploading?: number;
  onChange?(ids: string[]): void;
}) {
  // They stay on the machine that they were attached on.
  if (isHub || ids.length + uploading === 0) return null;
  return (
    <ul className="images" aria-label="Images">
      {ids.map((id, index) => {
        const address = `/api/images/${encodeURIComponent(id)}`;
        return (
          <li key={id}>
            <a href={address} target="_blank" rel="noreferrer">
              <img src={address} alt={`Attachment ${index + 1}`} />
            </a>
            {onChange && (
              <IconButton
                icon={X}
                label={`Remove attachment ${index + 1}`}
                onClick={() => onChange(ids.filter((other) => other !== id))}
              />
            )}
          </li>
        );
      })}
      {uploading > 0 && (
        <li>
          <LoaderCircle className="spin" role="img" aria-label="Uploading" />
        </li>
      )}
    </ul>
  );
}
