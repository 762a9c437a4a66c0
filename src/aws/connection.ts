import type { Clock } from '../core/clock.ts';
import { entryOf } from '../core/collections.ts';
import { Slots } from '../core/slots.ts';
import type { Stopwatch } from '../core/stopwatch.ts';
import { Batcher } from './batcher.ts';
import { IamPropagation } from './iam-propagation.ts';
import { Pacer } from './pacer.ts';
import type { ClientSettings, Request, SdkClient, Service } from './service.ts';

export interface ClientSource {
  /** In place of the SDK's clients, for a simulated AWS. */
  readonly clientFor?: (service: Service, region: string) => SdkClient;
}

export interface ConnectionSettings extends ClientSource, Pick<ClientSettings, 'credentials' | 'profile' | 'endpoint'> {
  readonly customEndpoint: boolean;
  readonly clock: Clock;
  readonly stopwatch?: Stopwatch;
  /** Options for a new client's HTTP handler. */
  transport(): object;
}

/** What all calls made as one identity share: clients, quotas, locks and what is known of IAM's lag. */
export class Connection {
  readonly clock: Clock;
  readonly stopwatch: Stopwatch | undefined;
  readonly iam: IamPropagation;
  readonly #settings: ConnectionSettings;
  readonly #clients = new Map<string, SdkClient>();
  readonly #pacers = new Map<string, Pacer>();
  readonly #batchers = new Map<string, unknown>();
  readonly #locks = new Map<string, Slots>();

  constructor(settings: ConnectionSettings) {
    this.#settings = settings;
    this.clock = settings.clock;
    this.stopwatch = settings.stopwatch;
    this.iam = new IamPropagation(settings.clock);
  }

  /** What a client that is not ours needs, to call as the same identity. */
  get identity(): Pick<ConnectionSettings, 'credentials' | 'endpoint'> {
    const { credentials, endpoint } = this.#settings;
    return { credentials, endpoint };
  }

  client(service: Service, region: string): SdkClient {
    const { credentials, profile, endpoint, customEndpoint, clientFor } = this.#settings;
    return entryOf(this.#clients, `${service.name} ${region}`, () => {
      if (clientFor) return clientFor(service, region);
      // Retries are ours: the SDK would send an ambiguous create again.
      const settings = { region, credentials, profile, endpoint, maxAttempts: 1 };
      return service.createClient({ ...settings, requestHandler: this.#settings.transport() }, customEndpoint);
    });
  }

  pacer(service: Service, region: string, request: Request): Pacer | undefined {
    const limit = service.rateLimit?.(request);
    const scope = `${service.name} ${service.global ? '' : region}`;
    return limit && entryOf(this.#pacers, `${scope} ${limit.pool}`, () => new Pacer(limit, this.clock));
  }

  lock(service: Service, region: string, request: Request): Slots | undefined {
    const key = request.writes ? service.locks?.(request) : undefined;
    return key === undefined ? undefined : this.mutex(`${service.name} ${region} ${key}`);
  }

  batcher<Item>(key: string): Batcher<Item> {
    return entryOf(this.#batchers, key, () => new Batcher(this.clock)) as Batcher<Item>;
  }

  mutex(key: string): Slots {
    return entryOf(this.#locks, key, () => new Slots(1));
  }

  close(): void {
    for (const client of this.#clients.values()) client.destroy();
  }
}
