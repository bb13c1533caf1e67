// A recording with a deadlock, a tag that is always slow, and a span that cannot be joined.
import assert from 'node:assert/strict';
import {after, test} from 'node:test';
import {assertNear, launch, millisIn, visit} from './browser.js';
import {record, report} from './recordings.js';
import {assertSameAsWhy} from './same_as_why.js';

const recording = record('Jam');
const jam = report('jam', recording);
const browser = await launch();
after(() => browser.close());

test('calls a deadlock one, and marks the open requests in it', () =>
  visit(browser, jam, async (page) => {
    assert.equal(await page.textContent('#stuck h2'), 'Deadlock');
    const rows = await page.locator('#stuck .cause-what').allTextContents();
    assert.equal(rows.length, 3);
    assert.ok(rows.some((row) => row.includes('south waits for <b>north</b>')), rows);
    assert.match(rows[2], /late.*behind a deadlock/);
    assert.match(await page.locator('#causes > li').first().textContent(),
        /lock.*held by thread .* in Jam\.cross.*drive: .*open requests?; deadlock/);
    assert.match(await page.textContent('#notes'), /drive: 2 requests were still open.*inferred/);
    assert.match(await page.textContent('#span-note'), /still open/);
  }));

test('says what why says of hangs and of usual spans', () =>
  visit(browser, jam, async (page) => {
    const rows = await assertSameAsWhy(page, recording);
    assert.ok(rows.causes > 0 && rows.stuck === 3 && rows.usual > 0, JSON.stringify(rows));
  }));

test("says where a usual span's time goes", () =>
  visit(browser, jam, async (page) => {
    await page.selectOption('#tag-picker', {label: 'price'});
    const first = page.locator('#usual > li').first();
    assertNear(millisIn(await first.locator('.amount').textContent())[0], 40, 0.1);
    await first.locator('summary').click();
    assert.equal(await first.locator('.marked').textContent(), 'Jam.askPricing');
    await page.selectOption('#tag-picker', {label: 'handed'});
    assert.ok(await page.isHidden('#usual-card'));
    assert.match(await page.textContent('#span-note'), /cannot be joined/);
  }));

test('shows stuck threads where no span is left', () =>
  visit(browser, report('jam-late', recording, '--thread', 'late'), async (page) => {
    assert.equal(await page.textContent('#stuck h2'), 'Stuck');
    assert.match(await page.textContent('#stuck'), /Jam\.cross.*held by.*late/);
  }));
