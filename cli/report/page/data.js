// The data that the command embeds, as gzipped JSON. Times are in nanoseconds, counted from the
// start of the recording. Long tables have one array per column.
import {byId} from './dom.js';

/**
 * @typedef {object} Finding What the analysis made of a tag.
 * @property {number} slowCount
 * @property {number | null} threshold Spans at least this long are slow.
 * @property {number} slowMean
 * @property {number} normalMean
 * @property {string} hung What there is to say of its spans that never ended.
 * @property {number} usualMean
 * @property {{site: Site, time: number, share: number}[]} usual Where a usual span's time goes.
 * @property {boolean} usualMatters It has no cause, or its usual spans are long too.
 * @property {string} note Why it has no cause.
 * @property {boolean} summedUp One of the remarks says the same of it and many others.
 */

/**
 * @typedef {object} Tag All its figures are exact.
 * @property {string} name
 * @property {number} count
 * @property {number | null} p50 Null for the entry that stands for all the rarer tags.
 * @property {number | null} p99
 * @property {number} max
 * @property {Finding} [finding]
 */

/**
 * @typedef {object} NamedStack
 * @property {number[]} frames Names, leaf first.
 * @property {number[]} excerpt The places of the few frames that sum it up.
 * @property {number} inner The place of the innermost frame outside the JDK, or 0.
 */

/**
 * @typedef {object} Site One kind of time in one place.
 * @property {string} kind
 * @property {string} frame
 * @property {NamedStack} stack
 * @property {string[]} callers The first few, if the frame is one callee of many.
 * @property {number} callerCount
 * @property {NamedStack} holder
 * @property {string} holderFrame
 * @property {string} holderThread
 */

/**
 * @typedef {object} Stuck Threads that wait in one place, for one holder.
 * @property {Site} site
 * @property {string[]} threads The first few.
 * @property {number} threadCount
 * @property {number} duration
 * @property {number} cycle The number of threads in the deadlock that this one is in, or 0.
 * @property {boolean} deadlock They are in one, or wait for one.
 */

/**
 * @typedef {object} Cause
 * @property {number} tag
 * @property {Site} site
 * @property {number} excess Per slow span.
 * @property {number} totalExcess
 * @property {number} normal Per normal span.
 * @property {number} share Of the difference between the tag's slow and normal spans.
 * @property {number} requests The slow spans in which it was seen.
 * @property {boolean} open Those had not ended.
 * @property {boolean} deadlock
 */

/**
 * @typedef {object} Spans Those that the page holds, slowest first.
 * @property {number[]} start
 * @property {number[]} duration
 * @property {number[]} tag
 * @property {number[]} name Its own tag's, which the shared entry does not give.
 * @property {number[]} thread A name.
 * @property {number[]} weight How many of the recording's spans it stands for.
 * @property {number[]} role See ROLE.
 * @property {number[]} nesting See NESTING.
 * @property {number[][]} kinds Its time by kind, which sums to its duration.
 * @property {number[]} thinned 1 if its costs or pieces are a sample of those recorded.
 * @property {number[]} ending See ENDING.
 * @property {number[]} childCount Its nested spans, with those that the page leaves out.
 * @property {number[]} costsEnd Where its rows in another table end; see rowsOf().
 * @property {number[]} piecesEnd
 * @property {number[]} childrenEnd
 */

/**
 * @typedef {object} Pieces A span's follow one another from its start to its end.
 * @property {number[]} kind
 * @property {number[]} stack
 * @property {number[]} frame The name of the stack's most telling frame, or 0.
 * @property {number[]} duration
 * @property {number[]} holder The name of the thread that held the lock, or 0.
 * @property {number[]} holderStack
 */

/**
 * @typedef {object} Report
 * @property {string} title
 * @property {string[]} about
 * @property {number} began The recording's start, in milliseconds since 1970.
 * @property {number} from The time that the page covers.
 * @property {number} to
 * @property {string[]} warnings
 * @property {string[]} remarks What the analysis says besides its causes.
 * @property {string[]} kinds
 * @property {string[]} names
 * @property {number[]} isApplication By name: 1 for a method of the application's own.
 * @property {{caller: number[], name: number[]}} stacks Entry 0 is the empty stack.
 * @property {Tag[]} tags
 * @property {Cause[]} causes In order of rank.
 * @property {number} [causeCount] With those that the page leaves out.
 * @property {Stuck[]} stuck Those in deadlocks first.
 * @property {number} [stuckCount] With those that the page leaves out.
 * @property {{count: number, total: number, start: number[], duration: number[]}} pauses
 * @property {number} spanCount If 0, the samples stand in place of all from here to them.
 * @property {number} slowCount
 * @property {number} slowestKept No span slower than the first this many is left out.
 * @property {Spans} spans
 * @property {{kind: number[], stack: number[], amount: number[]}} costs
 *     Samples at their full weight: right over many spans, though not within one.
 * @property {Pieces} pieces
 * @property {{start: number[], duration: number[], depth: number[], name: number[]}} children
 *     A start counts from the outer span's.
 * @property {{stack: number[], amount: number[], timed: boolean}} samples Counts unless timed.
 */

export const ROLE = {neither: 0, normal: 1, slow: 2};
export const ENDING = {onItsThread: 0, elsewhere: 1, stillOpen: 2};
export const NESTING = {outermost: 0, inOtherTag: 1, inSameTag: 2};

/** @returns {Promise<Report>} */
export function loadReport() {
  const text = atob(byId('data').textContent ?? '');
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')))
      .json();
}

/**
 * @param {Report} report
 * @param {number} stack
 * @returns {number[]} Its frames' names, leaf first.
 */
export function framesOf({stacks}, stack) {
  const frames = [];
  for (let at = stack; at !== 0; at = stacks.caller[at]) frames.push(stacks.name[at]);
  return frames;
}

/**
 * @param {number[]} ends One of the columns of Spans that end in End.
 * @param {number} span
 */
export function* rowsOf(ends, span) {
  for (let row = span === 0 ? 0 : ends[span - 1]; row < ends[span]; row++) yield row;
}

/**
 * @param {Report} report
 * @param {number[]} times By kind.
 */
export function mainKind(report, times) {
  return report.kinds[times.indexOf(Math.max(...times))];
}
