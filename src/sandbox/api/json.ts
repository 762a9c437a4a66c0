import { isObject, mapValues, own } from '../../core/json.ts';
import { ANYTHING, fieldsOf, type Shape } from './shape.ts';
import { decodeText, encodeText } from './text.ts';

// Both directions keep what the model does not know, and values of the wrong type, as they are.

export function decodeJson(shape: Shape, json: unknown): unknown {
  if (shape.document) return json;
  if (shape.type === 'list' && Array.isArray(json)) return json.map((item) => decodeJson(shape.item(), item));
  if (shape.type === 'map' && isObject(json)) return mapValues(json, (item) => decodeJson(shape.item(), item));
  if (shape.type === 'structure' && isObject(json)) {
    const members = Object.entries(shape.members());
    return fieldsOf(
      Object.entries(json).map(([key, value]) => {
        const found = members.find(([name, member]) => !member.location && (member.locationName ?? name) === key);
        return found ? [found[0], decodeJson(found[1], value)] : [key, value];
      }),
    );
  }
  const isEncoded =
    (shape.type === 'blob' && typeof json === 'string') ||
    (shape.type === 'timestamp' && (typeof json === 'string' || typeof json === 'number'));
  return isEncoded ? decodeText(shape, String(json)) : json;
}

export function encodeJson(shape: Shape, value: unknown): unknown {
  if (value instanceof Uint8Array) return encodeText(shape, value);
  if (value instanceof Date) {
    const isText = (shape.timestampFormat ?? 'unixTimestamp') !== 'unixTimestamp';
    return isText ? encodeText(shape, value) : value.getTime() / 1000;
  }
  if (Array.isArray(value)) return value.map((item) => encodeJson(shape.item(), item));
  if (!isObject(value)) return value;
  if (shape.type !== 'structure' || shape.document) return mapValues(value, (item) => encodeJson(shape.item(), item));
  return fieldsOf(
    Object.entries(value).map(([name, item]) => {
      const member = own(shape.members(), name) ?? ANYTHING;
      return [member.locationName ?? name, encodeJson(member, item)];
    }),
  );
}
