// A recording in which some stacks have the JVM's frames between their Java ones, and some do not.
import assert from 'node:assert/strict';
import {after, test} from 'node:test';
import {frame, launch, visit} from './browser.js';
import {record, report} from './recordings.js';

const initializer = report('initializer', record('Initializer'));
const browser = await launch();
after(() => browser.close());

test('gives a method one box for all its kinds of time', () =>
  visit(browser, initializer, async (page) => {
    for (const name of ['Initializer.lock', 'Initializer.compute', 'Initializer$Lazy.<clinit>']) {
      assert.equal(await frame(page, name).count(), 1, name);
    }
  }));
