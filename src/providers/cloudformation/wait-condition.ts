import { HOUR, MINUTE, SECOND } from '../../core/clock.ts';
import { CrowflyError } from '../../core/errors.ts';
import type { WaitCondition, WaitConditionAttribute } from '../../schema/generated/aws-cloudformation.ts';
import { defineProvider } from '../define.ts';
import type { ResourceContext } from '../provider.ts';
import { SignalBucket } from './signal-bucket.ts';
import { Signals } from './signals.ts';

const FOLDER = 'conditions/';
const LONGEST_WAIT = 12 * HOUR;

const identify = (id: string) => ({ id, ref: id, attributes: { Id: id } });
const refusal = (summary: string, next: string) => new CrowflyError({ code: 'bad-property', summary, next });

function termsOf(context: ResourceContext & { readonly properties: WaitCondition }) {
  const { Handle, Count: count = 1, Timeout = String(LONGEST_WAIT / SECOND) } = context.properties;
  const timeout = /^\d+$/.test(Timeout) ? Number(Timeout) * SECOND : NaN;
  if (!(timeout <= LONGEST_WAIT))
    throw refusal(`its Timeout is ${JSON.stringify(Timeout)}`, `give whole seconds, up to ${LONGEST_WAIT / SECOND}.`);
  // Without a handle it only orders other resources, or awaits cfn-signal, which the plan has warned of.
  if (Handle === undefined) return { count, timeout };
  const bucket = new SignalBucket(context);
  const key = bucket.keyOf(Handle);
  if (!key)
    throw refusal(
      'its Handle is not one that crowfly made here',
      'give it the Ref of a WaitConditionHandle in the same account and region.',
    );
  return { count, timeout, signals: new Signals(bucket, key, (message) => context.site.warn(message)) };
}

const dataOf = (signals: Signals | undefined) => JSON.stringify(Object.fromEntries(signals?.successes ?? []));

export const waitCondition = defineProvider<WaitCondition, WaitConditionAttribute>({
  type: 'AWS::CloudFormation::WaitCondition',
  identity: { by: 'assignment', repeats: 'safely' },
  ref: 'ready',
  attributes: { Id: { from: 'ready' }, Data: { from: 'ready' } },
  readyAfter: MINUTE,
  // Its own Timeout comes first.
  timeout: LONGEST_WAIT + MINUTE,
  reading: { unread: ['Count', 'Handle', 'Timeout'] },
  createdWith: ['Handle', 'Count', 'Timeout'],
  immutable: ['Handle', 'Count', 'Timeout'],
  defaults: { Count: 1 },
  facets: [],

  /** The object's date starts the clock, for this run and any that carries on. */
  async create(creation) {
    termsOf(creation);
    const id = FOLDER + creation.token;
    await new SignalBucket(creation).mark(id);
    return identify(id);
  },

  async settle(resource) {
    const { aws, id } = resource;
    const { count, timeout, signals } = termsOf(resource);
    if (!signals) return { Data: dataOf(signals) };
    // S3 rounds dates down to the second.
    const deadline = ((await new SignalBucket(resource).get(id))?.writtenAt ?? aws.clock.now()) + SECOND + timeout;
    await aws.until({ waitingFor: count === 1 ? 'a signal' : `${count} signals`, expected: 0 }, async () => {
      const late = aws.clock.now() > deadline;
      const reached = await signals.reach(count);
      if (reached || !late) return reached;
      throw new CrowflyError({
        code: 'signal-timeout',
        summary: `${signals.successes.size} of ${count} signals came within ${timeout / SECOND} seconds`,
        next: "check what is to send them, or raise the Timeout. A handle's URL ends with the credentials that made it.",
      });
    });
    return { Data: dataOf(signals) };
  },

  /** Its terms and result are on record only. */
  async read(resource) {
    const { id, attributes } = resource;
    return (await new SignalBucket(resource).get(id)) && { id, ref: id, attributes, properties: {} };
  },

  async find(creation) {
    const id = FOLDER + creation.token;
    return (await new SignalBucket(creation).get(id)) && identify(id);
  },

  list: (context) => new SignalBucket(context).keys(FOLDER),
  delete: (resource) => new SignalBucket(resource).erase(resource.id),
});
