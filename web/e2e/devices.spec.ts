import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer, request } from "node:http";
import { createServer } from "node:https";
import { type AddressInfo, connect, type Server } from "node:net";
import { join } from "node:path";
import type { Browser, BrowserContext, Page } from "@playwright/test";
import { seriousFindings } from "./support/axe.ts";
import { BoardPage } from "./support/board.ts";
import { post } from "./support/server.ts";
import { expect, test } from "./support/test.ts";

function certify(root: string) {
  test.skip(!process.env.CI && spawnSync("openssl", ["version"]).status !== 0, "openssl is not installed");
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -out cert -keyout key";
  const name = ["-addext", "subjectAltName=DNS:laptop.localhost"];
  execFileSync("openssl", [...words.split(" "), ...name], { cwd: root, stdio: "ignore" });
  return { cert: readFileSync(join(root, "cert")), key: readFileSync(join(root, "key")) };
}

function configure(root: string, text: string) {
  mkdirSync(join(root, "andon"), { recursive: true });
  writeFileSync(join(root, "andon/config.toml"), text);
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return (server.address() as AddressInfo).port;
}

/** Ends TLS, keeps the Host and adds X-Forwarded-For, as Tailscale Serve and Caddy do. */
function proxy(root: string, target: () => number): Server {
  const server = createServer(certify(root), (incoming, outgoing) => {
    const { method, url: path } = incoming;
    const headers = { ...incoming.headers, "x-forwarded-for": "100.64.0.7" };
    const onward = request({ host: "127.0.0.1", port: target(), method, path, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  return server.on("upgrade", ({ url, headers }, client) => {
    const onward = connect(target(), "127.0.0.1");
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    onward.write(`GET ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    client.on("error", () => onward.destroy()).pipe(onward);
    onward.on("error", () => client.destroy()).pipe(client);
  });
}

const phones: BrowserContext[] = [];
test.afterEach(() => Promise.all(phones.splice(0).map((phone) => phone.close())));

async function newPhone(browser: Browser): Promise<Page> {
  const viewport = { width: 390, height: 844 };
  const phone = await browser.newContext({ viewport, isMobile: true, hasTouch: true, ignoreHTTPSErrors: true });
  phones.push(phone);
  return phone.newPage();
}

/** As from a notification app: the navigation comes from another site. */
async function followFromElsewhere(page: Page, link: string) {
  const inbox = createHttpServer((_, answer) =>
    answer.setHeader("content-type", "text/html").end(`<link rel="icon" href="data:,"><a href="${link}">Open</a>`),
  );
  await page.goto(`http://inbox.localhost:${await listen(inbox)}`);
  await page.getByRole("link").click();
}

test("a phone pairs through a proxy, follows a link to a card, and is revoked", async ({
  root,
  start,
  page,
  browser,
}) => {
  let port = 0;
  const address = `https://laptop.localhost:${await listen(proxy(root, () => port))}`;
  configure(root, `public_url = "${address}"`);
  const server = await start("/settings");
  port = Number(new URL(server.url).port);
  const card = await post(server, "/api/cards", { task: { prompt: "Fix the login" }, project: root });

  const offered = page.waitForResponse("**/api/pairing/codes");
  await page.getByRole("button", { name: "Pair a device…" }).click();
  const { url, code } = await (await offered).json();
  await expect(page.getByRole("dialog")).toContainText(code);
  await expect(page.getByRole("img", { name: "QR code" })).not.toHaveJSProperty("naturalWidth", 0);
  expect(await seriousFindings(page)).toEqual([]);

  const [preview, phone] = [await newPhone(browser), await newPhone(browser)];
  await preview.goto(url);
  await expect(preview.getByLabel("Code")).toHaveValue(code);
  await phone.goto(url);
  await phone.getByLabel("Name of this device").fill("Work phone");
  expect(await seriousFindings(phone)).toEqual([]);
  await phone.getByRole("button", { name: "Pair" }).tap();
  await expect(phone).toHaveURL(`${address}/`);
  await expect(page.getByText("Paired Work phone")).toBeVisible();
  await preview.getByRole("button", { name: "Pair" }).tap();
  await expect(preview.getByRole("alert")).toContainText("That code is wrong, used or too old");

  await followFromElsewhere(phone, `${address}/cards/${card.id}`);
  const { detail } = new BoardPage(phone);
  await expect(detail).toContainText("Fix the login");
  await post(server, `/api/cards/${card.id}/edits`, { type: "rename", title: "Pushed to the phone" });
  await expect(detail).toContainText("Pushed to the phone");

  await page.getByRole("button", { name: "Rename Work phone" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill("Lost phone");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Revoke Lost phone" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(phone.getByText("Signed out.")).toBeAttached();
  await expect(page.getByText("Lost phone")).toBeHidden();
});

test("over the server's own TLS, a typed code leads on to the card that was asked for", async ({
  root,
  serve,
  browser,
}) => {
  certify(root);
  configure(root, 'tls_cert = "../cert"\ntls_key = "../key"');
  const server = await serve();
  const card = await post(server, "/api/cards", { task: { prompt: "Fix the login" }, project: root });
  const { url, code } = await post(server, "/api/pairing/codes", {});

  const phone = await newPhone(browser);
  await phone.goto(new URL(`/cards/${card.id}`, url).href);
  await phone.getByLabel("Code").fill(code.toLowerCase().replace("-", " "));
  await phone.getByRole("button", { name: "Pair" }).tap();
  await expect(new BoardPage(phone).detail).toContainText("Fix the login");

  await phone.goto(new URL("/settings", url).href);
  await expect(phone.getByRole("region", { name: "Devices" })).toContainText("this device");
  await expect(phone.getByRole("button", { name: "Pair a device…" })).toBeHidden();
});

test("on this machine, a link from another site lands signed in too", async ({ serve, page, expectedErrors }) => {
  expectedErrors.push(/401/);
  const server = await serve();
  await followFromElsewhere(page, `${server.url}/settings`);
  await expect(page.getByRole("heading", { name: "This browser is not signed in" })).toBeVisible();

  await page.goto(`${server.url}/?token=${server.token}`);
  await followFromElsewhere(page, `${server.url}/settings`);
  await expect(page.getByRole("region", { name: "Devices" })).toContainText("tailscale serve --bg");
});
