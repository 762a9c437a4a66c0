import { randomUUID } from 'node:crypto';
import { CrowflyError } from '../../core/errors.ts';
import { type JsonObject, mapValues, sameJson } from '../../core/json.ts';
import { FailedCreate } from '../failures.ts';
import { text } from '../parts/shapes.ts';
import type { Attributes, Change, Creation, Existing, Physical, Progress, ResourceContext } from '../provider.ts';
import { recoverFromDenial, retriesAllowed } from './authorization.ts';
import { longestRun } from './delivery.ts';
import { answerIn, exchange, mailboxFor, type Request, type Result, resultOf, timeoutOf } from './exchange.ts';
import type { Response } from './response.ts';

/** CDK's `userPoolClientSecret` comes from a handler that does not say NoEcho. */
const SECRET_ATTRIBUTES = ['UserPoolClient.ClientSecret'];

function attributesOf({ site }: ResourceContext, { data, noEcho }: Response): Attributes {
  // As in CloudFormation, `Fn::GetAtt` gives a string or a list of strings.
  return mapValues(data, (value, name) => {
    if (value === null) return undefined;
    const secret = noEcho || SECRET_ATTRIBUTES.includes(name);
    const convert = (item: unknown) => (secret && item !== '' ? site.seal(text(item)) : text(item));
    return Array.isArray(value) ? value.map(convert) : convert(value);
  });
}

/** Undefined if the create was never sent; `silent` if it was, and no answer has come. */
async function earlierAnswer(creation: Creation<JsonObject>): Promise<Result | 'silent' | undefined> {
  const { aws, properties } = creation;
  const mailbox = mailboxFor(creation, creation.token);
  const letter = await mailbox.read();
  if (!letter) return undefined;
  if (letter.text) return resultOf(letter.text, { RequestType: 'Create' });
  // Only the answer says what a handler made, so one that may still be at work is waited for.
  const grace = Math.min(timeoutOf(properties), await longestRun(aws, text(properties.ServiceToken)));
  const answer = await answerIn(aws, mailbox, aws.clock.now() + grace - letter.age);
  return answer === undefined ? 'silent' : resultOf(answer, { RequestType: 'Create' });
}

export async function create(type: string, creation: Creation<JsonObject>): Promise<Physical & Progress> {
  const { properties, token, site } = creation;
  retriesAllowed(site.env);
  const earlier = creation.resumed ? await earlierAnswer(creation) : undefined;
  const request = {
    RequestType: 'Create',
    RequestId: token,
    ResourceType: type,
    ResourceProperties: properties,
  } as const;
  const result = typeof earlier === 'object' ? earlier : await exchange(creation, request);
  const discard = () => mailboxFor(creation, token).discard();
  if (!result.failure) {
    const { id } = result.response;
    return { id, ref: id, attributes: attributesOf(creation, result.response), ready: true, afterStored: discard };
  }
  await discard();
  // A failed create gets its Delete too, as in CloudFormation; handlers clean up there.
  throw new FailedCreate(result.failure, {
    remnant: result.response?.id ?? token,
    unconfirmed: result.response === undefined,
    retry: (attempt) => recoverFromDenial(creation, text(properties.ServiceToken), result.evidence, attempt),
  });
}

export async function resume(creation: Creation<JsonObject>): Promise<Physical | undefined> {
  const earlier = await earlierAnswer(creation);
  if (earlier === undefined) return undefined;
  await mailboxFor(creation, creation.token).discard();
  const id = (earlier === 'silent' ? undefined : earlier.response?.id) ?? creation.token;
  return { id, ref: id, attributes: {} };
}

async function ask(resource: Existing<JsonObject>, request: Omit<Request, 'RequestId'>) {
  for (let attempt = 1; ; attempt++) {
    const RequestId = randomUUID();
    const result = await exchange(resource, { ...request, RequestId }).finally(() =>
      mailboxFor(resource, RequestId).discard(),
    );
    if (!result.failure) return result.response;
    const again = await recoverFromDenial(resource, text(resource.properties.ServiceToken), result.evidence, attempt);
    if (!again) throw new CrowflyError(result.failure);
  }
}

export async function update(type: string, change: Change<JsonObject>): Promise<Progress> {
  const { id, properties, previous } = change;
  // Only a move changes the token, and that is no change to what the handler made.
  const isOnlyMoved =
    !sameJson(previous.ServiceToken, properties.ServiceToken) &&
    sameJson({ ...previous, ServiceToken: '' }, { ...properties, ServiceToken: '' });
  if (isOnlyMoved) return { ready: true };
  const subject = { ResourceType: type, PhysicalResourceId: id, ResourceProperties: properties };
  const response = await ask(change, {
    RequestType: 'Update',
    ...subject,
    OldResourceProperties: previous as JsonObject,
  });
  // The new Data replaces the old.
  const attributes = { ...mapValues(change.attributes, () => undefined), ...attributesOf(change, response) };
  return { attributes, successor: response.id === id ? undefined : response.id, ready: true };
}

export async function remove(type: string, resource: Existing<JsonObject>): Promise<void> {
  await ask(resource, {
    RequestType: 'Delete',
    ResourceType: type,
    PhysicalResourceId: resource.id,
    ResourceProperties: resource.properties,
  });
}
