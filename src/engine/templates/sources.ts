import { type Asset, assetRedirect } from '../../assets/destinations.ts';
import type { Json } from '../../core/json.ts';
import type { World } from '../../plan/inputs.ts';
import { resourceTypesOf } from '../../template/bind.ts';
import type { Answers } from '../lookups/answers.ts';
import type { OpenStack } from '../open-stack.ts';
import type { Run } from '../run.ts';
import { readDocument } from './documents.ts';

/** Answers a stack's questions about files and further templates. */
export function templateSources(
  run: Run,
  stack: OpenStack,
  assets: readonly Asset[],
  answers: Answers,
): Pick<World, 'redirect' | 'document'> {
  const aws = stack.aws.with({ signal: run.session.signal });
  /** Planning cannot wait for a type, so a template arrives with its types loaded. */
  const withTypes = async (document: Json) => {
    await run.catalog.load(resourceTypesOf(document));
    return document;
  };
  return {
    redirect: assetRedirect(stack.environment),
    document: (url) =>
      answers.get(`${url} for ${stack.name.stack}`, async () => withTypes(await readDocument(aws, assets, url))),
  };
}
