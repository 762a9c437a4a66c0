// An AWS in memory: things that refer to each other, and the state bucket. It notes each breach of order.
import { goesFirst, idIn, KINDS } from './types.js';

export const ACCOUNT = '111122223333';

export const refusal = (name, statusCode = 400) => Object.assign(new Error(name), { name, $response: { statusCode } });

const referencesOf = ({ Parent, Links = [] }) => [...(Parent ? [Parent] : []), ...Links].map(idIn);

export class World {
  things = new Map();
  objects = new Map();
  breaches = [];
  log = [];
  now = 1_000_000_000;
  /** The phase that the running command last announced. */
  phase;
  #serial = 0;

  statusOf({ readyAt, doomed }) {
    if (this.now < readyAt) return 'settling';
    return doomed ? 'failed' : 'ready';
  }

  states() {
    return [...this.objects].filter(([key]) => key.endsWith('.json')).map(([, { text }]) => JSON.parse(text));
  }

  CreateThing({ kind, name, token, properties }, { doomed }) {
    const all = [...this.things.values()];
    const id = name || `${properties.Label}-${String(++this.#serial).padStart(8, '0')}`;
    if (this.things.has(id)) throw refusal('AlreadyExists');
    if (properties.Slot && all.some((other) => other.properties.Slot === properties.Slot)) throw refusal('SlotTaken');
    this.#requireAll(id, referencesOf(properties));
    if (all.some((other) => other.token === token)) this.breaches.push(`${id} duplicates an earlier create`);
    // A rollback puts back what was there, ready or not.
    for (const label of this.phase === 'applying' ? (properties.After ?? []) : []) {
      if (!all.some((other) => other.properties.Label === label && this.statusOf(other) === 'ready'))
        this.breaches.push(`${id} was created before ${label} was ready`);
    }
    const { readyAfter = 0 } = KINDS[kind];
    const readyAt = this.now + readyAfter;
    this.things.set(id, { id, kind, token, properties, readyAt, doomed: doomed && readyAfter > 0 });
    return this.GetThing({ id });
  }

  GetThing({ id, token }) {
    const thing = token ? [...this.things.values()].find((other) => other.token === token) : this.things.get(id);
    if (!thing) throw refusal('NoSuchThing', 404);
    return { id: thing.id, properties: thing.properties, status: this.statusOf(thing) };
  }

  UpdateThing({ id, name, value }) {
    const { properties } = this.GetThing({ id });
    this.#requireAll(id, referencesOf({ [name]: value }));
    this.things.get(id).properties = { ...properties, [name]: value };
    return {};
  }

  DeleteThing({ id }) {
    this.GetThing({ id });
    // Making way for another copy is the one deletion that cannot wait for those who refer to it. What lives on
    // such a thing goes with it.
    const makesWay = this.#goesFirst(id) && ['applying', 'rolling-back'].includes(this.phase);
    const users = [...this.things.values()].filter(({ properties }) => referencesOf(properties).includes(id));
    if (users.length > 0 && !makesWay) this.breaches.push(`${id} was deleted while ${users[0].id} referred to it`);
    this.things.delete(id);
    return {};
  }

  #goesFirst(id) {
    const thing = this.things.get(id);
    if (!thing) return id !== undefined;
    return goesFirst(thing.kind) || this.statusOf(thing) === 'failed' || this.#goesFirst(thing.properties.Parent);
  }

  #requireAll(user, ids) {
    const missing = ids.find((id) => !this.things.has(id));
    if (!missing) return;
    this.breaches.push(`${user} was given ${missing}, which does not exist`);
    throw refusal('InvalidReference');
  }

  GetObject({ Key }) {
    const object = this.objects.get(Key);
    if (!object) throw refusal('NoSuchKey', 404);
    return { ETag: object.version, Body: { transformToString: () => Promise.resolve(object.text) } };
  }

  PutObject({ Key, Body, IfMatch, IfNoneMatch }) {
    if (IfNoneMatch && this.objects.has(Key)) throw refusal('PreconditionFailed', 412);
    if (IfMatch && this.GetObject({ Key }).ETag !== IfMatch) throw refusal('PreconditionFailed', 412);
    const version = `"${++this.#serial}"`;
    this.objects.set(Key, { text: Body, version });
    return { ETag: version };
  }

  DeleteObject({ Key, IfMatch }) {
    if (this.GetObject({ Key }).ETag !== IfMatch) throw refusal('PreconditionFailed', 412);
    this.objects.delete(Key);
    return {};
  }

  ListObjectsV2({ Prefix }) {
    const keys = [...this.objects.keys()].filter((key) => key.startsWith(Prefix));
    const isDeeper = (key) => key.includes('/', Prefix.length);
    const folders = new Set(keys.filter(isDeeper).map((key) => key.slice(0, key.indexOf('/', Prefix.length) + 1)));
    return {
      Contents: keys.filter((key) => !isDeeper(key)).map((Key) => ({ Key })),
      CommonPrefixes: [...folders].map((folder) => ({ Prefix: folder })),
    };
  }
}
