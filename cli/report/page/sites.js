// A row for one kind of time in one place, which opens to its stack and the lock's holder.
import {coloured, cssPercent, element, stackList} from './dom.js';
import {formatCount, shortName, splitPackage} from './format.js';

/** @typedef {import('./data.js').NamedStack} NamedStack */
/** @typedef {import('./data.js').Report} Report */
/** @typedef {import('./data.js').Site} Site */

/**
 * @typedef {object} SiteRow
 * @property {string} rank
 * @property {string[]} facts
 * @property {number} fraction Of the meter.
 * @property {string} size
 * @property {string} sizeNote
 * @property {string} stackTitle
 * @property {string} text Above the stacks.
 * @property {HTMLElement} [action] Below them.
 */

const MOST_FRAMES_SHOWN_WHOLE = 10;

/** @type {Record<string, string | undefined>} */
const BLAMELESS_CAUSES = {
  '[gc_pause]': 'Garbage collection pauses',
  '[safepoint]': 'Stopped by the JVM, at a safepoint or for memory',
  '[waiting_for_cpu]': 'Waiting for a CPU',
  '[process_frozen]': 'The whole process got no CPU, as when it is over its quota',
  '[inactive]': 'Active on no thread, as in a queue',
  '[many_methods]': 'Spread over many methods',
  '[unexplained]': 'Time that no sample or event explains',
};

/**
 * @param {Report} report
 * @param {Site} site
 * @param {SiteRow} row
 */
function siteSummary({isApplication, names}, site, row) {
  const blameless = site.frame.startsWith('[') ? BLAMELESS_CAUSES[site.frame] : undefined;
  const [prefix, method] = splitPackage(site.frame);
  const frame = element('div', 'cause-frame clipped',
      element('b', '', blameless ?? method), prefix && ` in ${prefix.slice(0, -1)}`);
  frame.title = site.frame;
  const facts = [...row.facts];
  const inner = site.stack.frames[site.stack.inner];
  if (site.stack.inner > 0 && !isApplication[inner] && names[inner] !== site.frame) {
    facts.push(`at ${shortName(names[inner])}`);
  }
  if (site.callerCount > 0) facts.push(`from ${formatCount(site.callerCount, 'caller')}`);
  if (site.holderThread) {
    const where = site.holderFrame ? ` in ${shortName(site.holderFrame)}` : '';
    facts.push(`held by ${site.holderThread}${where}`);
  }
  const line = element('div', 'muted clipped', facts.join(' · '));
  line.title = line.textContent ?? '';
  const bar = element('div', '');
  bar.style.width = cssPercent(row.fraction);
  return element('summary', '',
      element('span', 'rank muted number', row.rank),
      element('span', 'badge', site.kind),
      element('div', 'cause-what', frame, line),
      element('div', 'meter', bar),
      element('div', 'cause-size number',
          element('div', 'excess', row.size), element('div', 'muted', row.sizeNote)));
}

/**
 * @param {Report} report
 * @param {string} title
 * @param {NamedStack} stack
 * @param {string} parting
 */
function stackPanel({names}, title, {frames, excerpt}, parting) {
  const named = frames.map((name) => names[name]);
  const whole = stackList(named, parting);
  const head = element('div', 'stack-head', element('h3', '', title));
  const panel = element('div', '', head, whole);
  if (frames.length <= MOST_FRAMES_SHOWN_WHOLE) return panel;
  const brief = stackList(named, parting, excerpt);
  whole.replaceWith(brief);
  const toggle = element('button', '', 'Whole stack');
  toggle.addEventListener('click', () => {
    const [shown, other] = brief.isConnected ? [brief, whole] : [whole, brief];
    shown.replaceWith(other);
    toggle.textContent = other === whole ? 'Fewer frames' : 'Whole stack';
  });
  head.append(toggle);
  return panel;
}

/**
 * @param {Report} report
 * @param {Site} site
 * @param {SiteRow} row
 */
function siteBody(report, site, {text, stackTitle, action}) {
  const body = element('div', 'cause-body');
  if (text) body.append(element('p', '', text));
  if (site.callerCount > 0) {
    const more = site.callerCount - site.callers.length;
    const callers = site.callers.map(shortName).join(', ');
    body.append(element('p', '', `Called from ${callers}${more > 0 ? ` and ${more} more` : ''}.`));
  }
  const stacks = element('div', 'stacks');
  /** @type {(title: string, stack: NamedStack, parting: string) => void} */
  const addStack = (title, stack, parting) => {
    if (stack.frames.length === 0) return;
    stacks.append(stackPanel(report, title, stack, parting));
    body.append(stacks);
  };
  addStack(stackTitle, site.stack, site.frame);
  addStack(`Meanwhile the lock's holder, ${site.holderThread}`, site.holder, site.holderFrame);
  if (action) body.append(action);
  return body;
}

/**
 * @param {Report} report
 * @param {Site} site
 * @param {SiteRow} row
 */
export function siteItem(report, site, row) {
  const details = element('details', '', siteSummary(report, site, row));
  details.addEventListener(
      'toggle', () => details.append(siteBody(report, site, row)), {once: true});
  return coloured(element('li', '', details), site.kind);
}
