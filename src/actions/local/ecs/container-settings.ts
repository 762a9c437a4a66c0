// The shape of a container definition once it is evaluated. A parameter gives numbers and booleans as text.
import * as v from 'valibot';
import { SECOND } from '../../../core/clock.ts';
import { CrowflyError } from '../../../core/errors.ts';
import { CONDITIONS } from '../../../core/local-task.ts';

const Text = v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String));
export const Whole = v.pipe(Text, v.regex(/^\d+$/, 'Expected a whole number'), v.transform(Number));
const Seconds = v.pipe(
  Whole,
  v.transform((seconds) => seconds * SECOND),
);
const onOff = (usual: boolean) =>
  v.optional(
    v.pipe(
      Text,
      v.picklist(['true', 'false']),
      v.transform((text) => text === 'true'),
    ),
    usual,
  );
const listOf = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item), []);

const HealthCheck = v.object({
  Command: v.tupleWithRest([v.picklist(['CMD', 'CMD-SHELL']), Text], Text),
  Interval: v.optional(Seconds, 30),
  Timeout: v.optional(Seconds, 5),
  Retries: v.optional(Whole, 3),
  StartPeriod: v.optional(Seconds, 0),
});

export const ContainerSettings = v.object({
  Name: v.pipe(v.string(), v.regex(/^[\w-]+$/, 'Expected letters, digits, hyphens and underscores')),
  Essential: onOff(true),
  EntryPoint: listOf(Text),
  Command: listOf(Text),
  Environment: listOf(v.object({ Name: v.string(), Value: v.optional(Text, '') })),
  Secrets: listOf(v.object({ Name: v.string(), ValueFrom: v.string() })),
  User: v.optional(Text),
  WorkingDirectory: v.optional(v.string()),
  ReadonlyRootFilesystem: onOff(false),
  PortMappings: listOf(
    v.object({
      ContainerPort: v.optional(Whole),
      ContainerPortRange: v.optional(v.string()),
      HostPort: v.optional(Whole),
      Protocol: v.optional(v.picklist(['tcp', 'udp']), 'tcp'),
    }),
  ),
  MountPoints: listOf(v.object({ SourceVolume: v.string(), ContainerPath: v.string(), ReadOnly: onOff(false) })),
  VolumesFrom: listOf(v.object({ SourceContainer: v.string(), ReadOnly: onOff(false) })),
  DependsOn: listOf(v.object({ ContainerName: v.string(), Condition: v.picklist(CONDITIONS) })),
  HealthCheck: v.optional(HealthCheck),
  StartTimeout: v.optional(Seconds),
  StopTimeout: v.optional(Seconds, 30),
  LinuxParameters: v.optional(v.object({ InitProcessEnabled: onOff(false) }), {}),
});
export type ContainerSettings = v.InferOutput<typeof ContainerSettings>;

export const invalidTask = (summary: string, at: string, detail?: string) =>
  new CrowflyError({ code: 'invalid-task', summary, at, detail, next: 'correct it in the app.' });

export function checked<Schema extends v.GenericSchema>(schema: Schema, value: unknown, name: string, at: string) {
  const parsed = v.safeParse(schema, value);
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  throw invalidTask(`${[name, v.getDotPath(issue)].filter(Boolean).join('.')} is not valid`, at, issue.message);
}
