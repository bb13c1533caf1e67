// Deadlocks, and the threads that are stuck outside any known span.
import {byId, element} from './dom.js';
import {siteItems} from './sites.js';

/** @param {import('./data.js').Report} report */
export function drawStuck(report) {
  byId('stuck-card').hidden = report.stuck.length === 0;
  byId('stuck').replaceChildren(...report.stuck.map(({title, summary, sites}) =>
    element('div', '',
        element('div', 'card-head',
            element('div', '', element('h2', '', title), element('p', 'muted', summary))),
        element('ul', 'causes', ...siteItems(report, sites)))));
  byId('stuck-note').textContent = report.stuckNote;
}
