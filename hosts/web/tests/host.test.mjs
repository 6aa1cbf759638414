// The host itself, through the compositions of examples/checks.

import assert from "node:assert/strict";
import { pageTest, settle } from "./browser.mjs";

// Calls an export with a new root element, and keeps the result as `window.mounted`.
async function run(page, name) {
  await page.evaluate(async (name) => {
    const checks = await import("./checks.js");
    await checks.default();
    window.mounted = checks[name](document.body.appendChild(document.createElement("aside")));
  }, name);
  return page.locator("aside");
}

pageTest("the applier conforms", async (page) => {
  const root = await run(page, "conformance");
  assert.equal(await root.innerHTML(), "");
});

pageTest("a sleep takes a timer, and an animation takes frames until it ends", async (page) => {
  const before = await page.evaluate(() => counts.frames);
  const root = await run(page, "sleep_then_animate");
  await root.getByText("10").waitFor();
  await settle(page);
  // Beside the animation's ten: the mount, the task's start, and the timer, which may be early.
  const frames = (await page.evaluate(() => counts.frames)) - before;
  assert(frames >= 12 && frames <= 15, `${frames} frames`);
});

pageTest("an attribute and a handler that are left out are taken off", async (page) => {
  const root = await run(page, "one_shot_button");
  await settle(page);
  assert.equal(await root.innerHTML(), `<button title="unused" id="last">0</button>`);
  for (const _ of ["handled", "not handled"]) {
    await root.getByRole("button").click();
    await settle(page);
    assert.equal(await root.innerHTML(), `<button id="last">1</button>`);
  }
});

pageTest("a handler hears an event that it sets off itself", async (page) => {
  const root = await run(page, "forwarded_click");
  await settle(page);
  await root.locator("p").dispatchEvent("click");
  await settle(page);
  assert.equal(await root.textContent(), "2");
});

pageTest("dropping a composition removes its nodes and listeners", async (page) => {
  const before = await page.evaluate(() => counts.listeners);
  const root = await run(page, "one_shot_button");
  await settle(page);
  assert.equal(await page.evaluate(() => counts.listeners), before + 1);
  await page.evaluate(() => mounted.free());
  await settle(page);
  assert.equal(await root.innerHTML(), "");
  assert.equal(await page.evaluate(() => counts.listeners), before);
});

pageTest("edits go on around nodes that another script has removed", async (page) => {
  const root = await run(page, "recent_counts");
  await settle(page);
  assert.equal(await root.textContent(), "+210");
  await root.evaluate((root) => [root.children[1], root.children[3]].forEach((it) => it.remove()));
  await root.getByRole("button").click();
  await settle(page);
  assert.equal(await root.textContent(), "+31");
});

pageTest("a failure reaches its boundary, or else the console", async (page, errors) => {
  const root = await run(page, "caught_failure");
  await settle(page);
  assert.equal(await root.textContent(), "caught: no data");
  await run(page, "uncaught_failure");
  await settle(page);
  assert.match(errors.pop(), /^no data\n +in failing at /);
});
