// Stacks as lists of frames, leaf first.
import {element} from './dom.js';

// In the order of StackLine::Role in render/wording.h.
const LINE_CLASSES = ['', 'marked', 'gap'];

/**
 * @param {string} text
 * @param {string} className
 */
function stackLine(text, className) {
  return element('li', className, className === 'gap' ? text : element('code', '', text));
}

/**
 * @param {string[]} frames
 * @param {string} [marked]
 */
export function wholeStackList(frames, marked) {
  return element('ol', 'stack',
      ...frames.map((frame) => stackLine(frame, frame === marked ? 'marked' : '')));
}

/**
 * An excerpt under a title, with a button for the whole stack.
 * @param {import('./data.js').Report} report
 * @param {HTMLElement} title
 * @param {import('./data.js').Stack} stack
 */
export function stackPanel({names}, title, stack) {
  const [excerpt, whole] = [stack.excerpt, stack.whole].map((lines) => element('ol', 'stack',
      ...lines.map(([name, role]) => stackLine(names[name], LINE_CLASSES[role]))));
  const head = element('div', 'stack-head', title);
  if (!excerpt.isEqualNode(whole)) {
    const toggle = element('button', '', 'Whole stack');
    toggle.addEventListener('click', () => {
      const [shown, other] = excerpt.isConnected ? [excerpt, whole] : [whole, excerpt];
      shown.replaceWith(other);
      toggle.textContent = other === whole ? 'Fewer frames' : 'Whole stack';
    });
    head.append(toggle);
  }
  return element('div', '', head, excerpt);
}
