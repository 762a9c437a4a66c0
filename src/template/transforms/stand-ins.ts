import { entryOf } from '../../core/collections.ts';
import { isObject, type Json, mapValues } from '../../core/json.ts';
import { soleEntry } from '../evaluation.ts';
import { fault } from '../faults.ts';

const LOOKUPS = ['Fn::ImportValue', 'Fn::GetStackOutput'];
const REFERENCE = '{{resolve:';
const INERT_REFERENCE = '{{crowfly-resolve:';
const MARK = /crowflystandin(\d+)x/;

/**
 * Keeps from CloudFormation what it must not evaluate while it transforms a template: it would not find the exports of
 * crowfly's stacks, or an SSM parameter that this deploy makes. Each goes as a mark, and is put back afterwards.
 */
export class StandIns {
  /** The parameters to add to the template, with their values. */
  readonly parameters = new Map<string, string>();
  readonly #originals: Json[] = [];
  readonly #names = new Map<string, string>();

  /** The text that stands for an expression. */
  mark(original: Json): string {
    return `crowflystandin${this.#originals.push(original) - 1}x`;
  }

  hideText(text: string): string {
    return text.replaceAll(REFERENCE, INERT_REFERENCE);
  }

  hide(node: Json): Json {
    if (typeof node === 'string') return this.hideText(node);
    if (Array.isArray(node)) return node.map((item) => this.hide(item));
    if (!isObject(node)) return node;
    if (!LOOKUPS.includes(soleEntry(node)?.[0] ?? '')) return mapValues(node, (child) => this.hide(child));
    const declare = () => {
      // The parameter's name is its mark, so a Ref to it and its value are both found again.
      const mark = this.mark(node);
      this.parameters.set(mark, mark);
      return mark;
    };
    return { Ref: entryOf(this.#names, JSON.stringify(node), declare) };
  }

  restore(node: Json): Json {
    if (typeof node === 'string') return this.#restoreText(node.replaceAll(INERT_REFERENCE, REFERENCE));
    if (Array.isArray(node)) return node.map((item) => this.restore(item));
    if (!isObject(node)) return node;
    const [name, argument] = soleEntry(node) ?? [];
    if (name === 'Ref' && typeof argument === 'string' && this.parameters.has(argument)) return this.restore(argument);
    const [text] = name === 'Fn::Sub' ? [argument].flat() : [];
    for (const literal of [...Object.keys(node), text]) if (typeof literal === 'string') this.#refuseMarked(literal);
    return mapValues(node, (child) => this.restore(child));
  }

  #restoreText(text: string): Json {
    const pieces = text
      .split(MARK)
      .map((piece, i) => (i % 2 === 1 ? (this.#originals[Number(piece)] ?? piece) : piece));
    if (pieces.length === 1) return text;
    const parts = pieces.filter((piece) => piece !== '');
    return parts.length === 1 ? (parts[0] ?? text) : { 'Fn::Join': ['', parts] };
  }

  #refuseMarked(text: string): void {
    const [, index] = MARK.exec(text) ?? [];
    if (index === undefined) return;
    throw fault(
      'needed-by-transform',
      `a transform needs the value of ${JSON.stringify(this.#originals[Number(index)])}, which it cannot be given`,
      'Write a literal there, or a parameter without NoEcho that comes from no resource or other stack.',
    );
  }
}
