// The ranked causes. They are the command's, for the whole recording: a brush does not change them.
import {byId, element, messageItem} from './dom.js';
import {formatCount, formatDuration, formatShare} from './format.js';
import {ALL_TAGS} from './selection.js';
import {siteItem} from './sites.js';

/** @typedef {import('./data.js').Cause} Cause */
/** @typedef {import('./selection.js').Selection} Selection */

const CAUSES_AT_FIRST = 6;
const NOTES_FOR_ALL_TAGS = 3;

/**
 * @param {Selection} selection
 * @param {Cause} cause
 * @param {number} place
 */
function causeItem(selection, cause, place) {
  const {causes, tags} = selection.report;
  const {name, count, finding} = tags[cause.tag];
  const facts = cause.open ? [`${name} (inferred)`, 'still open at the end'] :
      [name, `${formatCount(finding?.slowCount ?? 0)} of ${formatCount(count)} slow`];
  if (cause.deadlock) facts.push('deadlock');
  const action = element('button', '', 'Show in the flame graph');
  action.addEventListener('click', () => selection.showCause(cause));
  const means = !finding?.normalMean ? '' :
      `Slow spans take ${formatDuration(finding.slowMean)} on average and normal ones ` +
      `${formatDuration(finding.normalMean)}. This is ${formatShare(cause.share)} of the ` +
      `difference, and was seen in ${formatCount(cause.requests, 'slow span')}.`;
  return siteItem(selection.report, cause.site, {
    rank: String(place + 1),
    facts,
    fraction: cause.excess / causes[0].excess,
    size: `+${formatDuration(cause.excess)}`,
    sizeNote: `${formatDuration(cause.totalExcess)} in all`,
    stackTitle: 'Leaf first; slow spans part from normal ones at the mark',
    text: cause.open ? `${finding?.hung} ${means}` : means,
    action,
  });
}

/**
 * @param {Selection} selection
 * @param {number} count Of the causes listed.
 */
function describeCauses({report, tag, brush}, count) {
  if (report.spanCount === 0) {
    return 'This recording has no spans. Mark requests with one.profiler.Span to rank causes.';
  }
  if (tag !== ALL_TAGS && !report.tags[tag].finding) {
    return 'This tag was not judged by itself. A report made with --tag does that.';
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
  const notesOf = (/** @type {'hung' | 'note'} */ key) =>
    tags.flatMap(({name, finding}) => finding?.[key] ? [`${name}: ${finding[key]}`] : []);
  const notes = notesOf('note');
  const more = notes.splice(NOTES_FOR_ALL_TAGS).length;
  if (more > 0) notes.push(`No cause for ${formatCount(more, 'more tag')}; pick one to see why.`);
  return [...notesOf('hung').slice(0, NOTES_FOR_ALL_TAGS), ...notes, ...report.remarks];
}

/** @param {Selection} selection */
export function mountCauses(selection) {
  const {report} = selection;
  const items = report.causes.map((cause, i) => causeItem(selection, cause, i));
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
