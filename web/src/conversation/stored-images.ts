/** andon sends each image of a prompt as a line that names its file. */
const MENTION = /^@"\/.*\/images\/([0-9a-f]{32}\.(?:png|jpg|gif|webp))"\s*$/;

export function splitImages(prompt: string): { text: string; ids: string[] } {
  const lines = prompt.split("\n");
  const ids = new Set(lines.flatMap((line) => MENTION.exec(line)?.[1] ?? []));
  return { text: lines.filter((line) => !MENTION.test(line)).join("\n"), ids: [...ids] };
}
