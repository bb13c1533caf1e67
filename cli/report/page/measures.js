// What the flame graph and the table of methods add up, and what they compare it with.
import {ALL_TAGS} from './data.js';
import {fillChoices} from './dom.js';
import {
  hasNormalSpans, NO_WEIGHTS, weighAllocations, weighChanges, weighSamples, weighSpans,
} from './flame_weights.js';
import {formatBytes, formatCount, formatDuration} from './format.js';

/** @type {import('./selection.js').Aspect[]} All that the weights depend on. */
export const WEIGHED = ['tag', 'brush', 'measure', 'colours', 'before'];

/**
 * @param {import('./data.js').Report} report
 * @returns {[value: string, label: string][]} The first is the usual one.
 */
function measuresOf({mode, samples, kinds, allocations}) {
  const ofThreads = mode === 'samples';
  const hasKinds = kinds.length > 1;
  /** @type {[isThere: boolean, value: string, label: string][]} */
  const all = [
    [!ofThreads || !hasKinds, 'time', 'All time'],
    [hasKinds && (!ofThreads || samples.kind.includes(kinds.indexOf('cpu'))), 'cpu', 'CPU'],
    [ofThreads && hasKinds && samples.idle.includes(0), 'work', 'With waits'],
    [ofThreads && samples.idle.includes(1), 'idle', 'With idle threads'],
    [allocations !== undefined, 'alloc', 'Allocations'],
  ];
  return all.filter(([isThere]) => isThere).map(([, value, label]) => [value, label]);
}

const RECENT_WEIGHTS = 4;

export class Measures {
  /** @type {Map<string, import('./flame_weights.js').Weights>} Readers often go back. */
  #recent = new Map();
  weights = NO_WEIGHTS;
  measure = '';
  /** Whether the weights have something to be compared with. */
  compare = false;

  /** @param {import('./selection.js').Selection} selection */
  constructor(selection) {
    this.selection = selection;
    const report = this.report = selection.report;
    this.choices = measuresOf(report);
    this.comparesAtFirst =
        report.mode === 'comparison' || report.causes.some(({tag}) => hasNormalSpans(report, tag));
    selection.on(WEIGHED, () => this.#weigh());
  }

  /** What the amounts are, after "50% of". */
  get subject() {
    const [kind] = this.report.kinds;
    if (this.report.kinds.length === 1) return `the ${kind} samples`;
    return {cpu: 'the CPU time', alloc: 'the bytes allocated'}[this.measure] ?? 'the time';
  }

  /** Whether `amount` is the earlier side of a comparison, and `normal` the later. */
  get isReversed() {
    return this.report.mode === 'comparison' && this.selection.view.before;
  }

  /** @param {number} amount */
  format(amount) {
    if (this.measure === 'alloc') return formatBytes(amount);
    return this.report.countsSamples ? formatCount(amount, 'sample') : formatDuration(amount);
  }

  /** Says what is added up, and what that is compared with. */
  describe() {
    const {report: {mode, tags}, selection: {tag, brush}} = this;
    const {stacks, count, estimated, skipsNested} = this.weights;
    const total = this.format(stacks.reduce((sum, {amount}) => sum + amount, 0));
    if (this.measure === 'alloc') {
      const whose = tag === ALL_TAGS ? 'by all threads' : `in the spans of ${tags[tag].name}`;
      const aside = brush ? ' The brush does not apply here.' : '';
      return `${total} allocated ${whose}, estimated from samples.${aside}`;
    }
    if (mode === 'samples') return `${total}${this.#describeThreads()}`;
    const which = brush ? 'brushed ' : this.compare && mode === 'spans' ? 'slow ' : '';
    const side = mode === 'spans' ? '' : this.isReversed ? ' before' : ' after';
    const sort = this.measure === 'cpu' ? 'of CPU time' : 'sampled';
    return [
      `${total} ${sort} in ${formatCount(count, `${which}span`)}${side}.`,
      this.compare && count > 0 ? this.#describeComparison() : '',
      skipsNested ? 'Nested spans count through the spans around them.' : '',
      estimated ? 'Estimated from a weighted sample.' : '',
    ].filter(Boolean).join(' ');
  }

  #describeThreads() {
    return {
      cpu: ' of CPU time, on all threads. Waiting threads are left out.',
      work: ' in which threads ran, or waited in the middle of work. Idle threads are left out.',
      idle: ' of all threads, the idle ones too.',
    }[this.measure] ?? ` in ${this.subject}.`;
  }

  #describeComparison() {
    const {normalCount, tags} = this.weights;
    const others = formatCount(normalCount);
    if (this.report.mode === 'comparison') {
      const side = this.isReversed ? 'after' : 'before';
      return `They are compared with the ${others} ${side}, span for span and tag by tag.`;
    }
    const mostNamed = 3;
    const limits = tags.map((tag) => this.report.tags[tag]).filter(({slowFrom}) => slowFrom)
        .map(({name, slowFrom}) => `${slowFrom} or more for ${name}`);
    const named =
        limits.slice(0, mostNamed).join(', ') + (limits.length > mostNamed ? ' and so on' : '');
    return `They are compared, span for span, with the ${others} normal ones of the same ` +
        `${tags.length === 1 ? 'tag' : 'tags'}.${named && ` Slow means ${named}.`}`;
  }

  #weighAnew() {
    const {selection, report, measure} = this;
    if (measure === 'alloc') return weighAllocations(selection);
    const weights = report.mode === 'samples' ? weighSamples(report, measure === 'idle') :
        report.mode === 'spans' ? weighSpans(selection, this.compare) : weighChanges(selection);
    const cpu = report.kinds.indexOf('cpu');
    if (measure === 'cpu') weights.stacks = weights.stacks.filter(({kind}) => kind === cpu);
    return weights;
  }

  #weigh() {
    const {selection, report} = this;
    const {view} = selection;
    const [measure] = this.choices.find(([value]) => value === view.measure) ?? this.choices[0];
    const canCompare = report.mode !== 'samples' && measure !== 'alloc';
    this.measure = measure;
    this.compare = canCompare && (view.colours ? view.colours === 'excess' : this.comparesAtFirst);
    const key = String([selection.tag, view.brush, measure, this.compare, view.before]);
    this.weights = this.#recent.get(key) ?? this.#weighAnew();
    this.#recent.delete(key);
    this.#recent.set(key, this.weights);
    if (this.#recent.size > RECENT_WEIGHTS) this.#recent.delete([...this.#recent.keys()][0]);

    fillChoices('measure', this.choices, measure, (value) => selection.change({measure: value}));
    const against = report.mode === 'spans' ? 'Slow against normal' : 'After against before';
    fillChoices('colour', canCompare ? [['kinds', 'Kind of time'], ['excess', against]] : [],
        this.compare ? 'excess' : 'kinds', (colours) => selection.change({colours}));
    fillChoices(
        'side', report.mode === 'comparison' ? [['before', 'Before'], ['after', 'After']] : [],
        view.before ? 'before' : 'after', (side) => selection.change({before: side === 'before'}));
  }
}
