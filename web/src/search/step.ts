/** Moves through the results page's links. An open card follows. */
export function stepThroughResults(by: 1 | -1) {
  const links = [...document.querySelectorAll<HTMLElement>(".results a")];
  const open = links.find((link) => link.ariaCurrent === "true");
  const focused = links.find((link) => link === document.activeElement);
  const here = open ?? focused;
  const next = links[here ? links.indexOf(here) + by : 0];
  next?.focus();
  if (open) next?.click();
}
