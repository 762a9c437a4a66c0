import { addressOf, type Asset } from '../assets/destinations.ts';
import { Publisher } from '../assets/publisher.ts';
import { entryOf } from '../core/collections.ts';
import { Slots } from '../core/slots.ts';
import type { PlannedResource, PlannedStack } from '../plan/planned.ts';
import { Activity, type Stop } from './activity.ts';
import type { Deployment } from './deployment.ts';
import type { Task } from './walker.ts';

const DEFAULT_CONCURRENCY = 8;
const LIKELY_DURATION = 1000;

export function unpublished(deployment: Deployment, { stack }: PlannedStack): Asset[] {
  return deployment.assets(stack).filter((asset) => !stack.state.settings.assets.includes(addressOf(asset)));
}

/** One task for each file, however many stacks and resources need it. */
export class AssetTasks {
  readonly activities: Activity[] = [];
  readonly #tasks = new Map<string, Task>();
  readonly #publisher: Publisher;
  readonly #slots: Slots;

  constructor(
    private readonly deployment: Deployment,
    private readonly stop: Stop,
  ) {
    const { env, limits } = deployment.run.session;
    this.#publisher = new Publisher({ env, signal: stop.signal });
    this.#slots = new Slots(limits.assetPublishConcurrency ?? DEFAULT_CONCURRENCY);
  }

  /** Checked even when state says that they are published: someone may have emptied the bucket. */
  neededBy({ stack, resource }: PlannedResource): Task[] {
    const assets = this.deployment.assets(stack);
    const text = assets.length > 0 ? JSON.stringify(resource.source ?? {}) : '';
    return assets
      .filter(({ id, key }) => text.includes(id) || text.includes(key))
      .map((asset) => this.#task(stack.name.stack, asset));
  }

  ofStack(planned: PlannedStack, { all }: { all: boolean }): Task[] {
    const assets = all ? this.deployment.assets(planned.stack) : unpublished(this.deployment, planned);
    return assets.map((asset) => this.#task(planned.stack.name.stack, asset));
  }

  #task(stack: string, asset: Asset): Task {
    return entryOf(this.#tasks, addressOf(asset), () => {
      const { run } = this.deployment;
      const activity = new Activity(
        run,
        { action: 'publish', stack, path: `${stack}/${asset.displayName}`, type: 'Asset' },
        this.stop,
      );
      this.activities.push(activity);
      const task = activity.task(run.session.access.aws(), LIKELY_DURATION, async (aws) => {
        const uploaded = await this.#publisher.publish(aws, asset);
        activity.end(uploaded ? { status: 'done', id: `s3://${addressOf(asset)}` } : { status: 'unneeded' });
      });
      const publish = async (priority: number) => !this.stop.signal.aborted && (await task.run?.(priority)) === true;
      return { ...task, run: (priority) => this.#slots.run(() => publish(priority), { priority }) };
    });
  }
}
