// A recording whose stacks are mostly other people's frames.
import assert from 'node:assert/strict';
import {after, test} from 'node:test';
import {frame, launch, visit} from './browser.js';
import {record, report, spanprofJson} from './recordings.js';
import {assertSameAsWhy} from './same_as_why.js';

const recording = record('Framework');
const framework = report('framework', recording);
const browser = await launch();
after(() => browser.close());

const check = (name, steps) => test(name, () => visit(browser, framework, steps));

check("sums up a cause's stack, and gives the whole on request", async (page) => {
  const {stack, frame: marked} =
      spanprofJson('why', recording).causes.find(({tag}) => tag === 'GET /left');
  const cause = page.locator('#causes > li', {hasText: 'GET /left'}).first();
  await cause.locator('summary').click();
  assert.equal(await cause.locator('.marked').textContent(), marked);
  const frames = () => cause.locator('.stack code').allTextContents();
  const excerpt = await frames();
  assert.ok(excerpt.includes('java.util.concurrent.SynchronousQueue.poll'));
  assert.ok(excerpt.length <= 7 && stack.length > 20);
  assert.match(await cause.locator('.stack .gap').first().textContent(), /^\.\.\. \d+ more$/);
  await cause.getByRole('button', {name: 'Whole stack'}).click();
  assert.deepEqual(await frames(), stack);
});

check('says what why says', async (page) => {
  assert.ok((await assertSameAsWhy(page, recording)).causes >= 2);
});

check('folds library frames up to where they fork, but not those of a wait', async (page) => {
  assert.ok(await frame(page, 'Framework.dispatch').isVisible());
  assert.equal(await frame(page, 'java.util.stream.AbstractPipeline.copyInto').count(), 0);
  assert.equal(await frame(page, 'java.util.concurrent.SynchronousQueue.poll').count(), 2);
});

check('sums up the tags that have too few requests', async (page) => {
  assert.match(await page.textContent('#notes'), /20 tags have too few requests/);
  assert.doesNotMatch(await page.textContent('#notes'), /GET \/rare\/\d/);
});
