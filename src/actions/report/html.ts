import { escapeControls } from '../../core/printable.ts';
import { maskSealed } from '../../core/secret-text.ts';

/** Text that is already HTML. Anything else that goes into `markup` is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

type Content = string | number | false | undefined | Markup | readonly Content[];

function sourceOf(content: Content): string {
  if (content === false || content === undefined) return '';
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return escapeControls(maskSealed(String(content))).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

export const markup = (parts: TemplateStringsArray, ...contents: Content[]) =>
  new Markup(parts.map((part, i) => part + sourceOf(contents[i])).join(''));
