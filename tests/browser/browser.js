// Opens pages in the machine's Chromium, and fails any test whose page errs or asks for anything.
import assert from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import {pathToFileURL} from 'node:url';
import {chromium} from 'playwright-core';

export function launch() {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], {encoding: 'utf8'});
  return chromium.launch({executablePath: executablePath.trim()});
}

/** Runs `steps` on the page at `path`, once it has been drawn. */
export async function visit(browser, path, steps, options = {}) {
  const page = await browser.newPage({viewport: {width: 1280, height: 1000}, ...options});
  const url = pathToFileURL(path).href;
  const trouble = [];
  page.setDefaultTimeout(20_000);
  page.on('request', (request) => request.url() === url || trouble.push(request.url()));
  page.on('console', (message) => trouble.push(message.text()));
  page.on('pageerror', (error) => trouble.push(error.stack));
  try {
    await page.goto(url);
    await page.waitForSelector('#status', {state: 'hidden'});
    await steps(page);
  } finally {
    await page.close();
    assert.deepEqual(trouble, []);
  }
}

/** Drags between two places in the scatter, given as fractions from its top left corner. */
export async function brush(page, from, to) {
  await page.locator('#plot').scrollIntoViewIfNeeded();
  const {x, y, width, height} = await page.locator('#plot').boundingBox();
  await page.mouse.move(x + from[0] * width, y + from[1] * height);
  await page.mouse.down();
  await page.mouse.move(x + to[0] * width, y + to[1] * height, {steps: 2});
  await page.mouse.up();
}

export function frame(page, name) {
  return page.getByRole('treeitem', {name, exact: true});
}

/** The lines of a flame graph box's tooltip. */
export async function tooltipOf(page, box) {
  await box.hover();
  return page.locator('#tooltip > *').allTextContents();
}

/** The text of each cell of a table's body, by row. */
export function cells(page, body) {
  return page.locator(`${body} tr`).evaluateAll(
      (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
}

/** The times in a text, in milliseconds. */
export function millisIn(text) {
  const scales = {ns: 1e-6, us: 1e-3, ms: 1, s: 1e3};
  return [...text.matchAll(/([\d.,]+) (ns|us|ms|s)\b/g)].map(
      ([, digits, unit]) => Number(digits.replaceAll(',', '')) * scales[unit]);
}

/** The default tolerance is that of a figure with three digits. */
export function assertNear(actual, expected, tolerance = 0.006) {
  assert.ok(Math.abs(actual - expected) <= tolerance * expected, `${actual} is not ${expected}`);
}
