// Documents that are nearly right, which get further into a reader than arbitrary JSON does.
import fc from 'fast-check';

/** JSON that JSON.stringify cannot write. */
const RAW = { '<huge>': '1e999', '<deep>': `${'['.repeat(20_000)}${']'.repeat(20_000)}` };
const AWKWARD = ['', '__proto__', 'constructor', '\ud800', '${', '{{resolve:', -1, 0.5, 2 ** 53, null, true, [], {}];

const isContainer = (node) => typeof node === 'object' && node !== null;

/** Every `[container, key]` in it. */
const slotsOf = (node) =>
  isContainer(node) ? Object.keys(node).flatMap((key) => [[node, key], ...slotsOf(node[key])]) : [];

const put = (container, key, value) =>
  Object.defineProperty(container, key, { value, enumerable: true, writable: true, configurable: true });

function apply(document, { place, how, value, name }) {
  const slots = slotsOf(document);
  if (slots.length === 0) return;
  const [container, key] = slots[place % slots.length];
  const old = container[key];
  if (how === 'replace') put(container, key, structuredClone(value));
  else if (Array.isArray(container)) container.splice(Number(key), 1, ...(how === 'rename' ? [old, old] : []));
  else {
    delete container[key];
    if (how === 'rename') put(container, name, old);
  }
}

/** The text of `sound` after a few of its parts were removed, renamed, or replaced by other parts or by junk. */
export function damaged(sound) {
  const slots = slotsOf(sound);
  const edit = fc.record({
    place: fc.noBias(fc.nat()),
    how: fc.constantFrom('replace', 'replace', 'remove', 'rename'),
    value: fc.oneof(
      fc.constantFrom(...slots.map(([container, key]) => container[key])),
      fc.constantFrom(...AWKWARD, ...Object.keys(RAW)),
      fc.jsonValue({ maxDepth: 2 }),
    ),
    name: fc.constantFrom('', '__proto__', 'constructor', ...slots.map(([, key]) => key)),
  });
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => {
    const document = structuredClone(sound);
    for (const each of edits) apply(document, each);
    return JSON.stringify(document).replace(/"(<huge>|<deep>)"/g, (_, name) => RAW[name]);
  });
}
