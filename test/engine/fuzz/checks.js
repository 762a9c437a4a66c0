// What must hold of the world and the stored state. Both are read directly, not through the engine.
import assert from 'node:assert/strict';
import { logicalIdOf, propertiesOf, STACKS } from './app.js';

const plain = (value) => JSON.parse(JSON.stringify(value));

/** At any moment, a crash included. */
export function checkNothingLost(world) {
  assert.deepEqual(world.breaches, [], 'order was broken, or a create was repeated');
  const entries = world.states().flatMap((state) => [state.resources, state.retired, state.retained, state.intents]);
  for (const { id, token } of world.things.values()) {
    const known = entries.flat().some((entry) => entry.id === id || entry.token === token);
    assert.ok(known, `${id} has leaked: no record or intent names it`);
  }
}

/** The app, the state and the world all say the same. */
export function checkConverged(world, nodes) {
  const states = world.states();
  const recordOf = (node) => {
    const state = states.find(({ stackName }) => stackName === STACKS[node.stack]);
    const record = state?.resources.find(({ logicalId }) => logicalId === logicalIdOf(node));
    assert.ok(record, `${node.label} has no record`);
    return record;
  };
  const refer = (label, attribute) => {
    const { id } = recordOf(nodes.find((node) => node.label === label));
    return attribute === 'Ref' ? id : `${id}@${attribute.toLowerCase()}`;
  };
  const ids = nodes.map((node) => recordOf(node).id);
  assert.deepEqual(new Set(world.things.keys()), new Set(ids), 'the world holds other things than the app');
  const recorded = states.flatMap(({ resources }) => resources.map(({ id }) => id));
  assert.equal(recorded.length, world.things.size, 'state holds other records than the app');
  for (const node of nodes) {
    const { id, properties, attempts, settling, deleting, failed } = recordOf(node);
    const thing = world.things.get(id);
    assert.deepEqual(plain(thing.properties), propertiesOf(node, refer), `${id} is not as the app says`);
    assert.deepEqual(properties, plain(thing.properties), `${id} is not as its record says`);
    assert.equal(world.statusOf(thing), 'ready', `${id} is not ready`);
    assert.deepEqual(plain({ attempts, settling, deleting, failed }), {}, `${id} is on record as unfinished`);
  }
  for (const { stackName, lease, retired, intents } of states) {
    assert.deepEqual([...retired, ...intents], [], `${stackName} has loose ends`);
    assert.ok(!lease || lease.expiresAt <= world.now, `${stackName} is still locked`);
  }
}
