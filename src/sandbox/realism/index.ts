// What AWS does over time. It stands before the gap fixes, so the calls that they make among themselves never meet it.
import type { Catalog } from '../api/catalog.ts';
import { pipeline, type Answer, type Stage } from '../front/pipeline.ts';
import type { Host } from '../gaps/gap.ts';
import { gapStages } from '../gaps/stages.ts';
import { conflicts } from './conflicts.ts';
import { functionStates } from './functions.ts';
import { iamLag } from './iam-lag.ts';
import { dependencies } from './network/dependencies.ts';
import { freshIds } from './network/fresh-ids.ts';
import { rateLimits } from './rate-limits.ts';
import { streamStates } from './streams.ts';
import { tableStates } from './tables.ts';

/** `behind` answers as the plain sandbox does. These stages are written as gap fixes are, with it as their `moto`. */
export function realism(catalog: Catalog, behind: Answer, host: Host): Stage {
  const { timing } = host;
  const servicesInUse = new Set<string>();
  const overTime = {
    dynamodb: tableStates,
    ec2: freshIds,
    kinesis: streamStates,
    lambda: functionStates,
  };
  const tables = [iamLag(timing), overTime, dependencies(timing, servicesInUse)];
  const fixes = tables.flatMap((table) => gapStages(table, catalog, behind, host));
  const answer = pipeline([rateLimits(timing), conflicts(timing), ...fixes], behind);
  return (call, forward) => {
    servicesInUse.add(call.service);
    return timing.realistic && call.definition ? answer(call) : forward();
  };
}
