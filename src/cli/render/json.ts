import { isObject } from '../../core/json.ts';
import { escapeControls } from '../../core/printable.ts';
import { holdsSealed, maskSealed } from '../../core/secret-text.ts';

function masking(_key: string, value: unknown): unknown {
  if (typeof value === 'string') return maskSealed(value);
  if (!isObject(value) || !Object.keys(value).some(holdsSealed)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [maskSealed(key), item]));
}

/** With its final newline. Without `indent`, it is one line. */
export function jsonText(data: unknown, indent?: number): string {
  return `${JSON.stringify(data, masking, indent).split('\n').map(escapeControls).join('\n')}\n`;
}
