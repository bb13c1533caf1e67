// Figures and names as a person reads them. The command formats all figures that it knows in
// advance. These are for single spans, axes and selections, and a test holds them to the command's.

const wholeNumbers = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});

/** @type {[nanos: number, unit: string][]} */
const TIME_UNITS = [[1, 'ns'], [1e3, 'us'], [1e6, 'ms'], [1e9, 's'], [3600e9, 'h']];

/**
 * Rounds an exact half to even, as printf does. toFixed() alone rounds it up.
 * @param {number} value
 * @param {number} decimals
 */
function fixedPoint(value, decimals) {
  const isHalf = value * 2 ** (decimals + 1) % 2 === 1;
  const scale = 10 ** decimals;
  return (isHalf ? 2 * Math.round(value * scale / 2) / scale : value).toFixed(decimals);
}

/**
 * @param {number} count
 * @param {string} [noun]
 */
export function formatCount(count, noun) {
  const digits = wholeNumbers.format(count);
  return noun ? `${digits} ${noun}${digits === '1' ? '' : 's'}` : digits;
}

/**
 * The largest that the time reaches, once it is rounded to three digits.
 * @param {number} nanos
 */
function timeUnit(nanos) {
  return TIME_UNITS.findLast(([size]) => nanos >= size * 0.9995) ?? TIME_UNITS[0];
}

/** @param {number} nanos */
export function formatDuration(nanos) {
  if (nanos === 0) return '0';
  const [size, unit] = timeUnit(nanos);
  const scaled = nanos / size;
  const decimals = size === 1 || scaled >= 99.95 ? 0 : scaled < 9.995 ? 2 : 1;
  return `${fixedPoint(scaled, decimals)} ${unit}`;
}

/**
 * A round time on an axis, without trailing zeros. In hours it would not be round.
 * @param {number} nanos
 */
export function formatTick(nanos) {
  const [size, unit] = timeUnit(Math.min(nanos, 1e9));
  return nanos === 0 ? '0' : `${Number((nanos / size).toPrecision(6))} ${unit}`;
}

/** @param {number} nanos Since the recording began. */
export function formatOffset(nanos) {
  return `${(nanos / 1e9).toFixed(3)} s`;
}

/** @param {number} fraction */
export function formatPercent(fraction) {
  return `${fixedPoint(100 * fraction, 1)}%`;
}

/**
 * A frame's name where room is short: without its package, or the address of a lambda's class.
 * @param {string} frame
 */
export function shortName(frame) {
  return splitPackage(frame.replace(/(\$\$Lambda)[$+/.0-9a-fx]*(?=\.[^.]+$)/, '$1'))[1];
}

/**
 * Splits a Java method's package from its class and name. Other frames have none.
 * @param {string} frame
 * @returns {[prefix: string, rest: string]}
 */
export function splitPackage(frame) {
  const prefix = /^(?:[a-z_][a-z0-9_]*\.)+(?=[A-Z][^.]*\.)/.exec(frame)?.[0] ?? '';
  return [prefix, frame.slice(prefix.length)];
}
