export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** Drops the folder that the session works in from the paths in `text`. */
export function relativeTo(folder: string | null, text: string): string {
  return folder && folder.length > 1 ? text.replaceAll(`${folder}/`, "") : text;
}
