import { answerHook, type HookAnswer, type HookEvent } from '../migration-hook.ts';
import { sdkPort } from './sdk-port.ts';

const ecs = sdkPort();

export async function handler(event: HookEvent): Promise<HookAnswer> {
  const { answer, reason } = await answerHook(ecs, event);
  console.log(`${event.resourceArn} ${answer.hookStatus}: ${reason}`);
  return answer;
}
