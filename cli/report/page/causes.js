// The ranked causes. They are the command's, for the whole recording: a brush does not change them.
import {byId, coloured, cssPercent, element, messageItem, stackList} from './dom.js';
import {formatCount, formatDuration, formatShare, shortName, splitPackage} from './format.js';
import {ALL_TAGS} from './selection.js';

/** @typedef {import('./data.js').Cause} Cause */
/** @typedef {import('./data.js').NamedStack} NamedStack */
/** @typedef {import('./data.js').Report} Report */
/** @typedef {import('./selection.js').Selection} Selection */

const CAUSES_AT_FIRST = 6;
const NOTES_FOR_ALL_TAGS = 3;
const MOST_FRAMES_SHOWN_WHOLE = 10;

/** @type {Record<string, string | undefined>} */
const BLAMELESS_CAUSES = {
  '[gc_pause]': 'Garbage collection pauses',
  '[safepoint]': 'Stopped by the JVM, at a safepoint or for memory',
  '[waiting_for_cpu]': 'Waiting for a CPU',
  '[process_frozen]': 'The whole process got no CPU, as when it is over its quota',
  '[inactive]': 'Active on no thread, as in a queue',
  '[unexplained]': 'Time that no sample or event explains',
};

/**
 * @param {Report} report
 * @param {Cause} cause
 */
function causeSummary({causes, isApplication, kinds, names, tags}, cause) {
  const kind = kinds[cause.kind];
  const blameless = cause.frame.startsWith('[') ? BLAMELESS_CAUSES[cause.frame] : undefined;
  const [prefix, method] = splitPackage(cause.frame);
  const frame = element('div', 'cause-frame clipped',
      element('b', '', blameless ?? method), prefix && ` in ${prefix.slice(0, -1)}`);
  frame.title = cause.frame;
  const {name, count, finding} = tags[cause.tag];
  const facts = [name, `${formatCount(finding?.slowCount ?? 0)} of ${formatCount(count)} slow`];
  const inner = cause.stack.frames[cause.stack.inner];
  if (cause.stack.inner > 0 && !isApplication[inner] && names[inner] !== cause.frame) {
    facts.push(`at ${shortName(names[inner])}`);
  }
  if (cause.holderThread) facts.push(`held by ${cause.holderThread}`);
  const bar = element('div', '');
  bar.style.width = cssPercent(cause.excess / Math.max(...causes.map(({excess}) => excess)));
  return element('summary', '',
      element('span', 'rank muted number', String(causes.indexOf(cause) + 1)),
      element('span', 'badge', kind),
      element('div', 'cause-what', frame, element('div', 'muted clipped', facts.join(' · '))),
      element('div', 'meter', bar),
      element('div', 'cause-size number',
          element('div', 'excess', `+${formatDuration(cause.excess)}`),
          element('div', 'muted', `${formatDuration(cause.totalExcess)} in all`)));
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
 * @param {Selection} selection
 * @param {Cause} cause
 */
function causeBody(selection, cause) {
  const {finding} = selection.report.tags[cause.tag];
  const body = element('div', 'cause-body');
  if (finding) {
    body.append(element('p', '',
        `Slow spans take ${formatDuration(finding.slowMean)} on average and normal ones ` +
        `${formatDuration(finding.normalMean)}. This is ${formatShare(cause.share)} of the ` +
        `difference, and was seen in ${formatCount(cause.requests, 'slow span')}.`));
  }
  const stacks = element('div', 'stacks');
  /** @type {(title: string, stack: NamedStack, parting: string) => void} */
  const addStack = (title, stack, parting) => {
    if (stack.frames.length === 0) return;
    stacks.append(stackPanel(selection.report, title, stack, parting));
    body.append(stacks);
  };
  addStack('Leaf first; slow spans part from normal ones at the mark', cause.stack, cause.frame);
  addStack(`Meanwhile the lock's holder, ${cause.holderThread}`, cause.holder, cause.holderFrame);
  const button = element('button', '', 'Show in the flame graph');
  button.addEventListener('click', () => selection.showCause(cause));
  body.append(button);
  return body;
}

/**
 * @param {Selection} selection
 * @param {number} count Of the causes listed.
 */
function describeCauses({report, tag, brush}, count) {
  if (report.spanCount === 0) {
    return 'This recording has no spans. Mark requests with one.profiler.Span to rank causes.';
  }
  if (count === 0 && report.causeCount !== report.causes.length) {
    return 'None of the causes that the page holds is of this tag.';
  }
  if (count === 0) return `No cause found${tag === ALL_TAGS ? '' : ' for this tag'}.`;
  return 'Ranked by how much more time a slow span spends there than a normal one of the same tag' +
      (brush ? ', over the whole recording: the brush does not apply here.' : '.');
}

/**
 * Why tags have no cause, and what limits the analysis.
 * @param {Selection} selection
 */
function remarksFor({report, tag}) {
  const tags =
      tag === ALL_TAGS ? report.tags.filter(({finding}) => !finding?.summedUp) : [report.tags[tag]];
  const notes =
      tags.flatMap(({name, finding}) => finding?.note ? [`${name}: ${finding.note}`] : []);
  const more = notes.splice(NOTES_FOR_ALL_TAGS).length;
  if (more > 0) notes.push(`No cause for ${formatCount(more, 'more tag')}; pick one to see why.`);
  return [...notes, ...report.remarks];
}

/** @param {Selection} selection */
export function mountCauses(selection) {
  const {report} = selection;
  const items = report.causes.map((cause) => {
    const details = element('details', '', causeSummary(report, cause));
    details.addEventListener(
        'toggle', () => details.append(causeBody(selection, cause)), {once: true});
    return coloured(element('li', '', details), report.kinds[cause.kind]);
  });
  byId('causes').append(...items);

  const more = byId('more-causes');
  let expanded = false;
  const draw = () => {
    let count = 0;
    report.causes.forEach((cause, i) => {
      const wanted = selection.tag === ALL_TAGS || selection.tag === cause.tag;
      if (wanted) count++;
      items[i].hidden = !wanted || (!expanded && count > CAUSES_AT_FIRST);
    });
    more.hidden = count <= CAUSES_AT_FIRST;
    more.textContent = expanded ? 'Show fewer' : `Show ${count - CAUSES_AT_FIRST} more`;
    byId('causes-note').textContent = describeCauses(selection, count);
    byId('remarks').replaceChildren(...remarksFor(selection).map(messageItem));
  };
  more.addEventListener('click', () => {
    expanded = !expanded;
    draw();
  });
  selection.on('spans', draw);
}
