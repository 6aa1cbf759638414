// Serves target/site on a loopback port, and gives each test a fresh page of headless Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import sirv from "sirv";

const server = createServer(sirv(fileURLToPath(new URL("../target/site", import.meta.url))));
let browser;

before(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"],
  });
});

after(async () => {
  server.close();
  await browser?.close();
});

// Runs in the page. It counts the app's frames and listeners, and adds a wait that is not counted.
function instrument() {
  const counts = (window.counts = { frames: 0, listeners: 0 });
  const request = window.requestAnimationFrame;
  window.requestAnimationFrame = (callback) => (counts.frames++, request(callback));
  window.displayFrame = () => new Promise((done) => request(done));
  for (const [method, step] of [["addEventListener", 1], ["removeEventListener", -1]]) {
    Element.prototype[method] = function (...args) {
      counts.listeners += step;
      EventTarget.prototype[method].apply(this, args);
    };
  }
}

// Waits until the app has had the frames that it asked for.
export async function settle(page) {
  await page.evaluate(async () => {
    for (let before; before !== counts.frames; ) {
      before = counts.frames;
      await displayFrame();
    }
  });
}

// A test on the to-do page. It fails if it leaves any error or warning in `errors`.
export function pageTest(name, body) {
  test(name, async (t) => {
    const page = await browser.newPage({ viewport: { width: 720, height: 420 } });
    t.after(() => page.close());
    const errors = [];
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on("console", (message) => errors.push(message.text()));
    await page.addInitScript(instrument);
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    await page.getByLabel("New to-do").waitFor();
    await body(page, errors);
    assert.deepEqual(errors, []);
  });
}
