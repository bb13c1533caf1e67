// A row for one kind of time in one place, which opens to its stacks.
import {coloured, cssPercent, element} from './dom.js';
import {splitPackage} from './format.js';
import {stackPanel} from './stacks.js';

/** @typedef {import('./data.js').Report} Report */
/** @typedef {import('./data.js').Site} Site */

/**
 * @typedef {object} SiteRow
 * @property {number} longest The nanoseconds that fill the meter.
 * @property {string} [rank]
 * @property {HTMLElement} [action] Below the stacks.
 */

/**
 * Sets the frame's package off, which the style sheet dims or hides.
 * @param {import('./data.js').Phrase} phrase
 * @param {'b' | 'span'} name The element for its class and method.
 */
function phraseElement({words, frame}, name) {
  const [prefix, method] = splitPackage(frame);
  const made = element('span', '',
      words, element('span', 'package', prefix), element('wbr', ''), element(name, '', method));
  made.title = words + frame;
  return made;
}

/**
 * @param {Site} site
 * @param {SiteRow} row
 */
function siteSummary(site, {longest, rank = ''}) {
  const phrases = site.related.map(({phrase}) => phrase);
  if (site.innerFrame) phrases.unshift(site.innerFrame);
  const what = element('div', 'cause-what',
      element('div', 'cause-headline', phraseElement(site.what, 'b')),
      element('div', 'facts muted', ...phrases.map((phrase) => phraseElement(phrase, 'span'))),
      element('div', 'facts muted', element('span', 'context', site.context),
          site.remark && element('span', 'remark', site.remark)));
  const bar = element('div', '');
  bar.style.width = cssPercent(site.nanos / longest);
  return element('summary', '',
      element('span', 'rank muted number', rank),
      element('span', 'badge', site.kind),
      what,
      site.amount ? element('div', 'meter', bar) : element('div', 'no-meter'),
      element('div', 'cause-size number',
          element('div', 'amount', site.amount), element('div', 'share muted', site.share)));
}

/**
 * @param {Report} report
 * @param {Site} site
 * @param {SiteRow} row
 */
function siteBody(report, {paragraphs, stack, callers, related}, {action}) {
  const stacks = element('div', 'stacks');
  if (stack.whole.length > 0) {
    stacks.append(stackPanel(report, element('h3', '', 'Leaf first'), stack));
  }
  for (const thread of related) {
    const title = element('h3', 'related', phraseElement(thread.phrase, 'span'));
    stacks.append(stackPanel(report, title, thread.stack));
  }
  return element('div', 'cause-body',
      ...paragraphs.map((text) => element('p', '', text)),
      stacks,
      element('ul', 'callers muted', ...callers.map((text) => element('li', '', text))),
      action ?? '');
}

/**
 * @param {Report} report
 * @param {Site} site
 * @param {SiteRow} row
 */
export function siteItem(report, site, row) {
  const details = element('details', '', siteSummary(site, row));
  details.addEventListener(
      'toggle', () => details.append(siteBody(report, site, row)), {once: true});
  return coloured(element('li', '', details), site.kind);
}

/**
 * Rows whose meters are to one scale.
 * @param {Report} report
 * @param {Site[]} sites
 */
export function siteItems(report, sites) {
  const longest = Math.max(...sites.map(({nanos}) => nanos));
  return sites.map((site) => siteItem(report, site, {longest}));
}
