// The data that the command embeds, as gzipped JSON. Times are in nanoseconds, counted from the
// start of the recording. Long tables have one array per column.
//
// Findings come as finished text, in the words of `spanprof why`. The scripts only lay them out.
import {byId} from './dom.js';

/**
 * @typedef {object} Phrase Words that may lead up to a frame's name.
 * @property {string} words
 * @property {string} frame
 * @property {string} after
 */

/**
 * @typedef {object} Stack Leaf first. See LINE_CLASSES for the roles.
 * @property {[name: number, role: number][]} excerpt
 * @property {[name: number, role: number][]} whole
 */

/**
 * @typedef {object} Trail Where some time comes from.
 * @property {{phrase: Phrase, chain: string, stack: Stack}[]} related Culprits, or a lock's holder.
 * @property {string[]} sentences
 */

/**
 * @typedef {object} Site One kind of time in one place. Any text but its kind may be empty.
 * @property {string} kind
 * @property {Phrase} what
 * @property {number} nanos What the amount says.
 * @property {string} amount
 * @property {string} share
 * @property {string} context Whose time it is.
 * @property {string} remark
 * @property {string[]} paragraphs
 * @property {Phrase | null} innerFrame
 * @property {Stack} stack
 * @property {string[]} callers
 * @property {Trail} trail
 */

/** @typedef {{title: string, summary: string, sites: Site[]}} Section */

/**
 * @typedef {object} Cause
 * @property {number} tag
 * @property {string} frame As the flame graph names it.
 * @property {Site} site
 * @property {string} culprit The first one's frame, or empty.
 * @property {boolean} [shrank] In a comparison.
 * @property {{victim: string, trail: Trail, gain: string}} [lead] If it is its tag's first.
 */

/**
 * @typedef {object} Encounter A wait of a span, beside its culprit's thread. Times within it count
 *     from its start.
 * @property {number} span
 * @property {number} start
 * @property {number} duration
 * @property {{start: number, duration: number, kind: number}} wait
 * @property {string} culprit Its frame.
 * @property {boolean} inferred
 * @property {number} trail A place in trails.
 * @property {{name: number, start: number, duration: number} | null} served By the culprit.
 * @property {{thread: number, bars: LanePiece[]}[]} lanes The span's first, the culprit's last.
 * @property {{kind: number, from: number, to: number, time: number}[]} handovers Between lanes.
 * @property {number} wakersLeftOut
 */

/**
 * @typedef {[start: number, duration: number, kind: number, stack: number, frame: number]}
 *     LanePiece
 */

/**
 * @typedef {object} Answer What stands around the causes of one tag, or of all.
 * @property {string} conclusion
 * @property {string[]} notes
 */

/**
 * @typedef {object} Tag
 * @property {string} name
 * @property {number} count
 * @property {number} countBefore Only in a comparison, which lacks the next two.
 * @property {number} slowCount
 * @property {string} slowFrom The least duration of a slow span, or empty.
 * @property {string[]} cells Its figures in the table of tags.
 * @property {Answer} answer
 * @property {Site[]} usual Where a usual span's time goes.
 * @property {boolean} usualMatters Whether that shows even if the tag is not picked.
 */

/**
 * @typedef {object} Spans Those that the page holds, slowest first.
 * @property {number[]} start
 * @property {number[]} duration
 * @property {number[]} tag
 * @property {number[]} name Its own tag's, which the shared entry does not give.
 * @property {number[]} thread A name, or 0 if it ran on no one thread.
 * @property {number[]} weight How many of the recording's spans it stands for.
 * @property {number[]} role See ROLE.
 * @property {number[]} nesting See NESTING.
 * @property {number[][]} kinds Its time by kind, which sums to its duration.
 * @property {number[]} thinned 1 if its costs or pieces are a sample of those recorded.
 * @property {number[]} followed 1 if its pieces were followed to their culprits.
 * @property {number[]} note A place in spanNotes.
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
 * @property {number[]} trail A place in trails. Unless it is 0, that speaks for the holder.
 */

/**
 * @typedef {object} Report
 * @property {'spans' | 'samples' | 'comparison'} mode
 * @property {string} title
 * @property {string[]} about
 * @property {string} part What the filters leave of the recording; empty if all.
 * @property {number} began The recording's start, in milliseconds since 1970.
 * @property {number} from The time that the page covers.
 * @property {number} to
 * @property {string[]} warnings
 * @property {{label: string, value: string}[]} figures
 * @property {string[]} kinds
 * @property {string[]} names
 * @property {number[]} isApplication By name: 1 for a method of the application's own.
 * @property {{caller: number[], name: number[]}} stacks Entry 0 is the empty stack.
 * @property {Tag[]} tags
 * @property {string[]} tagColumns
 * @property {Cause[]} causes In order of rank.
 * @property {Answer} answer For all tags.
 * @property {string[]} notes These hold for any tag.
 * @property {Section[]} shared The culprits that slow several tags.
 * @property {Section[]} stuck Deadlocks first.
 * @property {string} stuckNote
 * @property {number} spanCount All from here to the children is there only in the mode of spans.
 * @property {{start: number[], duration: number[]}} pauses
 * @property {string[]} spanNotes
 * @property {string} heldByThread The words before a holder's name.
 * @property {number} slowestKept No span slower than the first this many is left out.
 * @property {Spans} spans
 * @property {{kind: number[], stack: number[], amount: number[]}} costs
 *     Samples at their full weight: right over many spans, though not within one.
 * @property {Pieces} pieces
 * @property {Trail[]} trails
 * @property {Encounter[]} encounters By span, then the longest wait first.
 * @property {{start: number[], duration: number[], depth: number[], name: number[]}} children
 *     A start counts from the outer span's.
 * @property {{stack: number[], kind: number[], idle: number[], amount: number[]}} samples
 *     In the mode of samples.
 * @property {boolean} [countsSamples] If their amounts are counts, and not times.
 * @property {{tag: number[], stack: number[], amount: number[]}} [allocations] In bytes. Those of
 *     ALL_TAGS are of all threads, and include the others.
 * @property {{tag: number[], kind: number[], stack: number[], before: number[], after: number[]}}
 *     changes In a comparison, the time per span.
 */

export const ALL_TAGS = -1;
export const ROLE = {neither: 0, normal: 1, slow: 2};
export const NESTING = {outermost: 0, inOtherTag: 1, inSameTag: 2};

/** @returns {Promise<Report>} */
export async function loadReport() {
  const text = atob(byId('data').textContent ?? '');
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  /** @type {Report} */
  const report = await new Response(unpacked).json();
  // Callers come as distances, which are mostly 1 and so take little room.
  report.stacks.caller = report.stacks.caller.map((distance, stack) => stack - distance);
  return report;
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
 * @param {Report} report
 * @param {number} stack
 */
export function namedFramesOf(report, stack) {
  return framesOf(report, stack).map((name) => report.names[name]);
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
