import { maskSealed } from '../../core/secret-text.ts';
import { escapeControls } from './line.ts';

const masking = (_key: string, value: unknown) => (typeof value === 'string' ? maskSealed(value) : value);

/** With its final newline. Without `indent`, it is one line. */
export function jsonText(data: unknown, indent?: number): string {
  return `${JSON.stringify(data, masking, indent).split('\n').map(escapeControls).join('\n')}\n`;
}
