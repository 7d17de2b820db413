import { createChunk } from "../state/chunk";

/** Code shows plain until the grammars have loaded. */
export const highlighter = createChunk(() => import("./highlight"));
