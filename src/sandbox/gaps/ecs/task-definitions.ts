import type {
  DescribeTaskDefinitionRequest,
  DescribeTaskDefinitionResponse,
  RegisterTaskDefinitionRequest,
  RegisterTaskDefinitionResponse,
  TaskDefinition,
} from '@aws-sdk/client-ecs';
import type { GapCall } from '../gap.ts';

export function taskDefinitionGaps() {
  // What moto drops, by ARN.
  const kept = new Map<string | undefined, TaskDefinition>();
  const whole = ({ taskDefinition, tags }: DescribeTaskDefinitionResponse) => ({
    taskDefinition: { ...taskDefinition, ...kept.get(taskDefinition?.taskDefinitionArn) },
    tags,
  });
  return {
    async RegisterTaskDefinition(call: GapCall<RegisterTaskDefinitionRequest, RegisterTaskDefinitionResponse>) {
      const output = await call.forward();
      const { tags, containerDefinitions: _, ...settings } = call.input;
      kept.set(output.taskDefinition?.taskDefinitionArn, { ...settings, registeredAt: new Date() });
      return whole({ ...output, tags });
    },
    DescribeTaskDefinition: ({ forward }: GapCall<DescribeTaskDefinitionRequest, DescribeTaskDefinitionResponse>) =>
      forward().then(whole),
  };
}
