// The title, the headline figures and the warnings.
import {byId, element, messageItem} from './dom.js';

/** @param {import('./data.js').Report} report */
export function drawSummary(report) {
  document.title = `${report.title} · spanprof`;
  byId('title').textContent = report.title;
  const began =
      new Date(report.began).toLocaleString(undefined, {dateStyle: 'medium', timeStyle: 'long'});
  byId('subtitle').textContent = [began, ...report.about].join(' · ');
  byId('figures').replaceChildren(...report.figures.map(
      ({label, value}) => element('div', '', element('dt', '', label), element('dd', '', value))));
  byId('warnings').replaceChildren(...report.warnings.map(messageItem));
}
