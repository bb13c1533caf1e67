// Deadlocks, and the threads that are stuck outside any known span.
import {byId} from './dom.js';
import {formatCount, formatDuration} from './format.js';
import {siteItem} from './sites.js';

/** @param {import('./data.js').Stuck} stuck */
function stuckFacts({threads, threadCount, cycle, deadlock}) {
  if (cycle > 0) return [`deadlock of ${cycle} threads`, threads[0]];
  return [threadCount === 1 ? threads[0] : formatCount(threadCount, 'thread'),
    ...(deadlock ? ['behind a deadlock'] : [])];
}

/** @param {import('./data.js').Report} report */
export function drawStuck(report) {
  const {stuck, stuckCount = 0} = report;
  if (stuck.length === 0) return;
  byId('stuck-card').hidden = false;
  const deadlocked = stuck[0].cycle > 0;
  byId('stuck-title').textContent = deadlocked ? 'Deadlock' : 'Stuck threads';
  byId('stuck-note').textContent = (deadlocked ?
      'Each thread of a deadlock waits for a lock that the next one holds.' :
      'These are in no known span, and were still waiting when the recording ended.') +
      (stuckCount > stuck.length ? ` ${stuck.length} of ${formatCount(stuckCount)} shown.` : '');
  const longest = Math.max(...stuck.map(({duration}) => duration));
  byId('stuck').replaceChildren(...stuck.map((group) => {
    const more = group.threadCount - group.threads.length;
    return siteItem(report, group.site, {
      rank: '',
      facts: stuckFacts(group),
      fraction: group.duration / longest,
      size: formatDuration(group.duration),
      sizeNote: 'or longer',
      stackTitle: 'Leaf first',
      text: group.threadCount === 1 ? '' :
          `${group.threads.join(', ')}${more > 0 ? ` and ${formatCount(more)} more` : ''}`,
    });
  }));
}
