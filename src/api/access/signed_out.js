// The page for a browser that has no token. It is not in the bundle, which only a signed-in browser may fetch.

const element = (id) => document.getElementById(id);

/** A link from another site arrives without the strict cookie. A second step, from this page, brings it along. */
async function retryFromHere() {
  const here = location.origin + location.pathname + location.search;
  const isFirstStep = !document.referrer.startsWith(`${location.origin}/`);
  const status = isFirstStep ? await fetch("/api/status").catch(() => null) : null;
  if (status?.ok) location.replace(here);
  else element("local").hidden = false;
}

function guessName() {
  const agent = navigator.userAgent;
  // An iPad calls itself a Mac.
  if (agent.includes("Macintosh")) return navigator.maxTouchPoints > 1 ? "iPad" : "Mac";
  return ["iPhone", "iPad", "Android", "Windows", "Linux"].find((name) => agent.includes(name)) ?? "Phone";
}

function takeCodeFromLink() {
  if (location.pathname !== "/pair" || !location.hash) return;
  element("code").value = location.hash.slice(1);
  element("about").textContent = "It will see your sessions, answer them and use their terminals, until you revoke it.";
}

async function pair() {
  const body = JSON.stringify({ code: element("code").value, name: element("name").value });
  const answer = await fetch("/api/devices", { method: "POST", headers: { "Content-Type": "application/json" }, body });
  if (!answer.ok) return refuse(await answer.json());
  location.replace(location.pathname === "/pair" ? "/" : location.pathname + location.search);
}

function refuse({ message, hint }) {
  const tagged = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const parts = hint.split("`").map((part, index) => (index % 2 ? tagged("code", part) : part));
  element("refusal").replaceChildren(tagged("strong", `${message}. `), ...parts);
  document.querySelector("button").disabled = false;
}

function offerPairing() {
  element("pairing").hidden = false;
  element("name").value = guessName();
  takeCodeFromLink();
  addEventListener("hashchange", takeCodeFromLink);
  element("pairing").addEventListener("submit", (event) => {
    event.preventDefault();
    document.querySelector("button").disabled = true;
    pair().catch(() => refuse({ message: "andon did not answer", hint: "Check that it is still running." }));
  });
}

if (location.protocol === "https:") offerPairing();
else retryFromHere();
