import { createHash } from 'node:crypto';
import { type Asset, assetRedirect } from '../../assets/destinations.ts';
import type { Json } from '../../core/json.ts';
import type { World } from '../../plan/inputs.ts';
import { resourceTypesOf } from '../../template/bind.ts';
import type { Answers } from '../lookups/answers.ts';
import type { OpenStack } from '../open-stack.ts';
import type { Run } from '../run.ts';
import { readDocument } from './documents.ts';

export type TemplateSources = Pick<World, 'redirect' | 'document' | 'transform'>;

/** Questions are shown, and these may hold a signature or a secret. */
const digest = (question: unknown) => createHash('sha256').update(JSON.stringify(question)).digest('hex').slice(0, 32);

/** Answers a stack's questions about files and further templates. */
export function templateSources(
  run: Run,
  stack: OpenStack,
  assets: readonly Asset[],
  answers: Answers,
  deployedTemplates?: ReadonlyMap<string, Json>,
): TemplateSources {
  const aws = stack.aws.with({ signal: run.session.signal });
  const atHand = new Map(deployedTemplates);

  /** Planning cannot wait for a type, so a template arrives with its types loaded. So does a snippet of resources. */
  async function withTypes(document: Json): Promise<Json> {
    const readings = [document, { Resources: document }, { Resources: { document } }];
    await run.catalog.load(readings.flatMap(resourceTypesOf));
    return document;
  }

  return {
    redirect: deployedTemplates ? (text) => text : assetRedirect(stack.environment),
    document: (url) =>
      answers.get(`template ${digest([stack.name, url])}`, async () =>
        withTypes(atHand.get(url) ?? (await readDocument(aws, assets, url))),
      ),
    transform: (request) =>
      answers.get(`transforms ${digest(request)}`, async () => {
        const { template, documents } = await (await import('./expansions.ts')).expand(run, stack, assets, request);
        for (const [url, document] of Object.entries(documents)) atHand.set(url, document);
        return withTypes(template);
      }),
  };
}
