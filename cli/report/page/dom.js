// Builds elements. Strings only ever become text nodes, so a recording's names cannot be markup.

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} name A colour of the theme, or a kind of sample, which may have none. */
export function cssColour(name) {
  return /^[a-z]+$/.test(name) ? `var(--${name}, var(--accent))` : 'var(--accent)';
}

/**
 * Sets the colour that the style sheets use for an element and all within it.
 * @template {HTMLElement} Target
 * @param {Target} target
 * @param {string} name
 */
export function coloured(target, name) {
  target.style.setProperty('--colour', cssColour(name));
  return target;
}

/** @param {string} colour */
export function swatch(colour) {
  return coloured(element('span', 'swatch'), colour);
}

/**
 * @param {string} id
 * @param {[colour: string, label: string][]} entries
 */
export function fillLegend(id, entries) {
  byId(id).replaceChildren(
      ...entries.map(([colour, label]) => element('li', '', swatch(colour), label)));
}

/**
 * A line of the command's own, in which commands stand between backticks.
 * @param {string} text
 */
export function messageItem(text) {
  const parts = text.split(/`(spanprof [^`]*)`/);
  return element('li', '', ...parts.map((part, i) => i % 2 ? element('code', '', part) : part));
}

/** @param {number} fraction */
export function cssPercent(fraction) {
  return `${100 * fraction}%`;
}

/**
 * True for a key that the browser's own shortcuts need.
 * @param {KeyboardEvent} event
 */
export function isShortcut(event) {
  return event.altKey || event.ctrlKey || event.metaKey;
}
