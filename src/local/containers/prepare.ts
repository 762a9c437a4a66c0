import { CrowflyError, problemsOf, throwIfAny } from '../../core/errors.ts';
import type { ContainerImage } from '../../core/local-code.ts';
import type { Task } from '../../core/local-task.ts';
import { buildImage, imageName, pullImage } from '../docker-images.ts';
import { NETWORK_IMAGE, variablesOf } from './engine-task.ts';
import type { Runner } from './runner.ts';

/** Finds what would stop the tasks halfway, such as an image that does not build, before any container starts. */
export async function prepareTasks(runner: Runner, tasks: readonly Task[], signal: AbortSignal): Promise<void> {
  const { docker, emit, hostNetwork } = runner;
  const say = (message: string) => emit({ event: 'notice', level: 'info', message });
  const ready = new Set<string>();
  async function obtain(image: ContainerImage, user: string): Promise<void> {
    const name = imageName(image);
    if (ready.has(name)) return;
    ready.add(name);
    if (image.kind === 'registry') return pullImage(docker, name, signal, () => say(`pulling ${name}`));
    say(`building the image of ${user}`);
    await buildImage(docker, image, signal);
  }
  await docker.requireEngine(signal);
  for (const { path, containers } of tasks) {
    try {
      for (const container of containers) variablesOf(container);
      for (const { image, name } of containers) await obtain(image, name);
    } catch (error) {
      if (error instanceof CrowflyError) throwIfAny(problemsOf(error, path));
      throw error;
    }
  }
  if (!hostNetwork) await obtain({ kind: 'registry', uri: NETWORK_IMAGE }, 'the network');
}
