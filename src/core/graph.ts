/** The nodes that `roots` lead to, each after everything that it needs. `cycle` is the first one found, if any. */
export function dependenciesFirst<Node>(roots: Iterable<Node>, needs: (node: Node) => Iterable<Node>) {
  const order = new Set<Node>();
  const open = new Map<Node, Iterator<Node>>();
  const trail: Node[] = [];
  let cycle: Node[] | undefined;

  function enter(node: Node): void {
    if (open.has(node)) cycle ??= [...trail.slice(trail.indexOf(node)), node];
    if (open.has(node) || order.has(node)) return;
    open.set(node, needs(node)[Symbol.iterator]());
    trail.push(node);
  }

  // Without recursion, so that a long chain cannot overflow the stack.
  for (const root of roots) {
    enter(root);
    for (let node = trail.at(-1); node !== undefined; node = trail.at(-1)) {
      const next = open.get(node)?.next();
      if (next && !next.done) {
        enter(next.value);
      } else {
        open.delete(node);
        order.add(node);
        trail.pop();
      }
    }
  }
  return { order: [...order], cycle };
}

/** `from` and everything that it leads to. */
export function reachable<Node>(from: Iterable<Node>, next: (node: Node) => Iterable<Node>): Set<Node> {
  const found = new Set(from);
  for (const node of found) for (const other of next(node)) found.add(other);
  return found;
}
