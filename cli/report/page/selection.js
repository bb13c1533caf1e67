// What the reader has picked. Every view draws from this, and none knows of another.

/** @typedef {{from: number, to: number, shortest: number, longest: number}} Brush */
/** @typedef {'spans' | 'picked' | 'cause'} Change */

export const ALL_TAGS = -1;

export class Selection {
  /** @type {[Change, () => void][]} */
  #listeners = [];

  /** @param {import('./data.js').Report} report */
  constructor(report) {
    this.report = report;
    this.tag = ALL_TAGS;
    /** @type {Brush | null} */
    this.brush = null;
    /** @type {number[]} The spans with the tag, slowest first. */
    this.tagged = [];
    /** @type {number[]} Those of them in the brush. */
    this.spans = [];
    /** @type {number | undefined} The span in the waterfall. */
    this.picked = undefined;
    /** @type {import('./data.js').Cause | null} The cause last asked for in the flame graph. */
    this.cause = null;
  }

  /**
   * @param {Change} change
   * @param {() => void} listener
   */
  on(change, listener) {
    this.#listeners.push([change, listener]);
  }

  /** @param {number} tag */
  setTag(tag) {
    const tags = this.report.spanCount > 0 ? this.report.spans.tag : [];
    this.tag = tag;
    this.tagged = [...tags.keys()].filter((span) => tag === ALL_TAGS || tags[span] === tag);
    this.setBrush(this.brush);
  }

  /** @param {Brush | null} brush */
  setBrush(brush) {
    const {spans} = this.report;
    this.brush = brush;
    this.spans = !brush ? this.tagged : this.tagged.filter((span) =>
      spans.start[span] >= brush.from && spans.start[span] <= brush.to &&
      spans.duration[span] >= brush.shortest && spans.duration[span] <= brush.longest);
    this.#announce('spans');
    const stays = this.picked !== undefined && this.spans.includes(this.picked);
    this.pick(stays ? this.picked : this.spans[0]);
  }

  /** @param {number | undefined} span */
  pick(span) {
    this.picked = span;
    this.#announce('picked');
  }

  /** @param {import('./data.js').Cause} cause */
  showCause(cause) {
    this.brush = null;
    this.cause = cause;
    this.setTag(cause.tag);
    this.#announce('cause');
  }

  /** How many of the recording's spans have the tag. */
  get taggedCount() {
    return this.tag === ALL_TAGS ? this.report.spanCount : this.report.tags[this.tag].count;
  }

  /**
   * How many of the recording's spans these stand for.
   * @param {number[]} spans
   */
  weigh(spans) {
    return spans.reduce((sum, span) => sum + this.report.spans.weight[span], 0);
  }

  /** @param {number[]} spans */
  isSample(spans) {
    return spans.some((span) => this.report.spans.weight[span] !== 1);
  }

  /** @param {Change} change */
  #announce(change) {
    for (const [wanted, listener] of this.#listeners) {
      if (wanted === change) listener();
    }
  }
}
