import type { Container } from '../../../core/local-task.ts';
import { invalidTask } from './container-settings.ts';

type Ordered = Pick<Container, 'name' | 'essential' | 'dependsOn' | 'healthCheck'>;

/** Puts each container after those that it depends on. Refuses, as ECS does, an order that can never be met. */
export function inStartOrder<C extends Ordered>(containers: readonly C[], at: string): C[] {
  const refuse = (summary: string) => invalidTask(summary, at);
  const byName = new Map(containers.map((container) => [container.name, container]));
  if (byName.size < containers.length) throw refuse('two containers have the same name');
  if (!containers.some(({ essential }) => essential)) throw refuse('the task has no essential container to run');
  const ordered = new Set<C>();
  const visit = (container: C, waiting: readonly string[]) => {
    const chain = [...waiting, container.name];
    if (waiting.includes(container.name)) throw refuse(`containers wait for each other: ${chain.join(' -> ')}`);
    if (ordered.has(container)) return;
    for (const { container: name, condition } of container.dependsOn) {
      const needed = byName.get(name);
      const wait = `${container.name} waits for ${condition} of ${name}`;
      if (!needed) throw refuse(`${wait}, which is not in the task`);
      if (condition === 'HEALTHY' && !needed.healthCheck) throw refuse(`${wait}, which has no health check`);
      if (needed.essential && (condition === 'COMPLETE' || condition === 'SUCCESS')) {
        throw refuse(`${wait}, whose exit ends the task because it is essential`);
      }
      visit(needed, chain);
    }
    ordered.add(container);
  };
  for (const container of containers) visit(container, []);
  return [...ordered];
}
