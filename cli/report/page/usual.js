// Where a usual span's time goes: the answer for a tag that is always slow.
import {byId} from './dom.js';
import {formatDuration, formatShare} from './format.js';
import {ALL_TAGS} from './selection.js';
import {siteItem} from './sites.js';

const USUAL_PARTS_FOR_ALL_TAGS = 6;

/** @param {import('./selection.js').Selection} selection */
export function mountUsual(selection) {
  const {report} = selection;
  /** @type {number | undefined} */
  let drawn;
  selection.on('spans', () => {
    if (drawn === selection.tag) return;
    drawn = selection.tag;
    const tags = drawn !== ALL_TAGS ? [report.tags[drawn]] :
        report.tags.filter(({finding}) => finding?.usualMatters && !finding.summedUp);
    const parts = tags.flatMap(({name, finding}) =>
      finding?.usual.map((part) => ({...part, name, whole: finding.usualMean})) ?? []);
    const shown = parts.sort((left, right) => right.time - left.time)
        .slice(0, USUAL_PARTS_FOR_ALL_TAGS);
    byId('usual-card').hidden = shown.length === 0;
    byId('usual').replaceChildren(...shown.map(({site, time, share, name, whole}) =>
      siteItem(report, site, {
        rank: '',
        facts: [name],
        fraction: time / shown[0].time,
        size: formatDuration(time),
        sizeNote: `${formatShare(share)} of ${formatDuration(whole)}`,
        stackTitle: 'Leaf first',
        text: '',
      })));
  });
}
