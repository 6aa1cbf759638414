// The to-do app, used through the keyboard and the mouse.

import assert from "node:assert/strict";
import { pageTest, settle } from "./browser.mjs";

async function add(page, ...titles) {
  for (const title of titles) {
    await page.getByLabel("New to-do").fill(title);
    await press(page, "Enter");
  }
}

async function press(page, key) {
  await page.keyboard.press(key);
  await settle(page);
}

async function click(page, locator) {
  await locator.click();
  await settle(page);
}

const button = (scope, name) => scope.getByRole("button", { name, exact: true });
const row = (page, index) => page.locator("li").nth(index);
const titles = (page) => page.locator("li span").allTextContents();
const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);
const counts = (page) => page.evaluate(() => counts);

pageTest("Enter adds a row, and the field keeps the focus", async (page) => {
  assert(await hasFocus(page.getByLabel("New to-do")));
  await add(page, "  wash ", "   ", "cook");
  assert.deepEqual(await titles(page), ["wash", "cook"]);
  assert.equal(await page.getByLabel("New to-do").inputValue(), "");
  assert(await hasFocus(page.getByLabel("New to-do")));
});

pageTest("filters show their rows, and done rows can be cleared", async (page) => {
  await add(page, "wash", "cook", "rest");
  await click(page, page.getByRole("checkbox", { name: "cook" }));
  assert.equal(await page.locator("output").textContent(), "2 left");
  await page.screenshot({ path: "target/todo.png" });
  const expected = { Active: ["wash", "rest"], Done: ["cook"], All: ["wash", "cook", "rest"] };
  for (const [filter, shown] of Object.entries(expected)) {
    await click(page, button(page, filter));
    assert.deepEqual(await titles(page), shown);
    assert.deepEqual(await page.locator("[aria-pressed=true]").allTextContents(), [filter]);
  }
  await click(page, button(page, "Clear done"));
  assert.deepEqual(await titles(page), ["wash", "rest"]);
  assert.equal(await button(page, "Clear done").count(), 0);
});

pageTest("Enter saves an edit, Escape drops it, and both return the focus", async (page) => {
  await add(page, "wash");
  await click(page, button(page, "Edit"));
  for (const [typed, key] of [["dry", "Enter"], ["iron", "Escape"], [" ", "Enter"]]) {
    await page.keyboard.type(typed);
    await press(page, key);
    assert.deepEqual(await titles(page), ["dry"]);
    assert(await hasFocus(button(page, "Edit")));
    await press(page, "Enter");
  }
});

pageTest("leaving the field saves an edit, and leaves the focus where it went", async (page) => {
  await add(page, "wash");
  await page.locator("li span").dblclick();
  await settle(page);
  await page.keyboard.type("dry");
  await click(page, page.getByLabel("New to-do"));
  assert.deepEqual(await titles(page), ["dry"]);
  assert(await hasFocus(page.getByLabel("New to-do")));
});

pageTest("a row that moves keeps its elements and the focus", async (page) => {
  await add(page, "wash", "cook", "rest");
  const moved = await button(row(page, 2), "To top").elementHandle();
  await moved.press("Enter");
  await settle(page);
  assert.deepEqual(await titles(page), ["rest", "wash", "cook"]);
  assert(await hasFocus(moved));
});

pageTest("an edit goes on, with its caret, while its row moves", async (page) => {
  await add(page, "wash", "cook", "rest");
  await click(page, button(row(page, 0), "Edit"));
  await page.keyboard.type("dy");
  await press(page, "ArrowLeft");
  // Both other rows pass it in one frame, so it is the one that the fewest moves take out.
  await button(page, "To top").evaluateAll((all) => all.reverse().forEach((it) => it.click()));
  await settle(page);
  await page.keyboard.type("r");
  await press(page, "Enter");
  assert.deepEqual(await titles(page), ["cook", "rest", "dry"]);
});

pageTest("markup in a title stays text", async (page) => {
  const title = `"><b>bold</b> &amp; <img src="data:," onerror="console.error('ran')"> 日本語 🦀`;
  await add(page, title);
  assert.deepEqual(await titles(page), [title]);
  assert.equal(await page.getByRole("checkbox").getAttribute("aria-label"), title);
  await click(page, button(page, "Edit"));
  assert.equal(await page.getByLabel("Title", { exact: true }).inputValue(), title);
  assert.equal(await page.locator("b, img").count(), 0);
});

pageTest("a toggle edits only what differs", async (page) => {
  await add(page, "wash", "cook");
  await click(page, page.getByRole("checkbox", { name: "wash" }));
  const edits = await page.evaluate(async () => {
    const edits = [];
    const observer = new MutationObserver((all) => edits.push(...all));
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    document.querySelector("[aria-label=cook]").click();
    await displayFrame();
    return edits.map((edit) => edit.attributeName ?? edit.target.data);
  });
  assert.deepEqual(edits.sort(), ["0 left", "aria-checked"]);
});

pageTest("an idle page asks for no frame, and a burst of events for one", async (page) => {
  await add(page, "wash", "cook", "rest");
  const { frames } = await counts(page);
  await page.keyboard.type("not entered");
  await page.waitForTimeout(200);
  assert.equal((await counts(page)).frames, frames);
  await page.getByRole("checkbox").evaluateAll((all) => all.forEach((it) => it.click()));
  await settle(page);
  assert.equal((await counts(page)).frames, frames + 1);
});

pageTest("listeners leave with their nodes", async (page) => {
  const { listeners } = await counts(page);
  await add(page, "wash", "cook");
  assert((await counts(page)).listeners > listeners);
  await click(page, button(row(page, 0), "Edit"));
  await press(page, "Escape");
  await click(page, page.getByRole("checkbox", { name: "cook" }));
  await click(page, button(page, "Clear done"));
  // The second click reaches a row that is already deleted.
  await button(page, "Delete").evaluate((it) => (it.click(), it.click()));
  await settle(page);
  assert.deepEqual(await titles(page), []);
  assert.equal((await counts(page)).listeners, listeners);
});
