// The ranked causes. They are the command's, for the whole recording: a brush does not change them.
import {byId, element, messageItem} from './dom.js';
import {ALL_TAGS} from './selection.js';
import {siteItem} from './sites.js';

/** @typedef {import('./data.js').Cause} Cause */
/** @typedef {import('./selection.js').Selection} Selection */

const CAUSES_AT_FIRST = 6;

/**
 * @param {Selection} selection
 * @param {Cause} cause
 * @param {number} place
 */
function causeItem(selection, cause, place) {
  const {report} = selection;
  const action = element('button', '', 'Show in the flame graph');
  action.addEventListener('click', () => selection.showCause(cause));
  return siteItem(
      report, cause.site, {longest: report.causes[0].site.nanos, rank: String(place + 1), action});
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
    const {answer} = selection.tag === ALL_TAGS ? report : report.tags[selection.tag];
    byId('causes-note').textContent = answer.conclusion;
    byId('causes-unbrushed').hidden = !selection.brush || count === 0;
    byId('notes').replaceChildren(...[...answer.notes, ...report.notes].map(messageItem));
  };
  more.addEventListener('click', () => {
    expanded = !expanded;
    draw();
  });
  selection.on('spans', draw);
}
