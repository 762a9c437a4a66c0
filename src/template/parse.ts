import { CrowflyError, messageOf } from '../core/errors.ts';
import type { Json } from '../core/json.ts';

const UNPREFIXED = ['Ref', 'Condition'];

/** CloudFormation's YAML, in which `!Sub x` is short for `{"Fn::Sub": "x"}`. */
async function parseYaml(text: string): Promise<Json> {
  const { isNode, parseDocument, visit } = await import('yaml');
  // YAML takes a lone CR for a line break, and the library does not.
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), { merge: true, logLevel: 'silent' });
  const [error] = document.errors;
  if (error) throw error;
  if (document.contents === null) throw new Error('It is empty.');
  visit(document, (_, node) => {
    if (!isNode(node) || !node.tag?.startsWith('!') || node.tag === '!') return undefined;
    const name = node.tag.slice(1);
    node.tag = undefined;
    const call = document.createNode({ [UNPREFIXED.includes(name) ? name : `Fn::${name}`]: node });
    [call.anchor, node.anchor] = [node.anchor, undefined];
    return call;
  });
  return document.toJS() as Json;
}

/** A template, or a part of one, in JSON or YAML. */
export async function parseTemplate(text: string, source: string): Promise<Json> {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return parseYaml(text).catch((error: unknown) => {
      throw new CrowflyError({
        code: 'bad-template',
        summary: `${source} is neither JSON nor YAML`,
        detail: messageOf(error).split('\n')[0],
        next: 'correct that file.',
      });
    });
  }
}
