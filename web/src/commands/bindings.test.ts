import { expect, test } from "vitest";
import { bindingOf } from "./bindings";

const plain = { keyCode: 0, isComposing: false, ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };

test.each([
  [{ key: "J" }, "j"],
  [{ key: "J", shiftKey: true }, "Shift+j"],
  [{ key: "?", shiftKey: true }, "?"],
  [{ key: "k", metaKey: true }, "Mod+k"],
  [{ key: "r", ctrlKey: true }, "Mod+r"],
  [{ key: "ArrowLeft", altKey: true }, null],
  [{ key: "e", isComposing: true }, null],
  [{ key: "Enter", keyCode: 229 }, null],
])("%j is %s", (press, binding) => {
  expect(bindingOf({ ...plain, ...press })).toBe(binding);
});
