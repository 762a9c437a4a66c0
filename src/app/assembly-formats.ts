// The files of a cloud assembly, as far as we use them. Versions are not checked and unknown keys are passed over,
// because the schema's version rises on mere additions.
import * as v from 'valibot';
import { anyObject, dictionary, type JsonFormat } from './json-file.ts';

export const MANIFEST_FILE = 'manifest.json';
export const VALIDATION_REPORT_FILE = 'validation-report.json';

export const SYNTHESIZE_AGAIN = 'Synthesize the app again, or point --app at a complete cloud assembly.';

const format = <T>(name: string, schema: v.GenericSchema<unknown, T>): JsonFormat<T> => ({
  name,
  schema,
  next: SYNTHESIZE_AGAIN,
});

const text = v.optional(v.string());
const textMap = v.optional(dictionary(v.string()));

const metadata = dictionary(v.array(v.object({ type: v.string(), data: v.optional(v.unknown()) })));

const artifact = v.object({
  type: v.string(),
  displayName: text,
  environment: v.optional(v.pipe(v.string(), v.regex(/^aws:\/\/[^/]+\/[^/]+$/, 'Expected aws://<account>/<region>'))),
  dependencies: v.optional(v.array(v.string()), []),
  properties: v.optional(anyObject, {}),
  metadata: v.optional(metadata, {}),
  additionalMetadataFile: text,
});

export type Artifact = v.InferOutput<typeof artifact>;
export type Metadata = v.InferOutput<typeof metadata>;

export const MANIFEST = format(
  'the assembly manifest',
  v.object({
    version: v.string(),
    artifacts: v.optional(dictionary(artifact), {}),
    missing: v.optional(
      v.array(v.object({ key: v.string(), provider: v.string(), props: v.optional(anyObject, {}) })),
      [],
    ),
  }),
);

export const STAGE_PROPERTIES = format(MANIFEST.name, v.object({ directoryName: v.string() }));

export const ASSET_MANIFEST_PROPERTIES = format(MANIFEST.name, v.object({ file: v.string() }));

export const FLAG_REPORT_PROPERTIES = format(MANIFEST.name, v.object({ flags: v.optional(anyObject, {}) }));

export const STACK_PROPERTIES = format(
  MANIFEST.name,
  v.object({
    templateFile: v.string(),
    stackName: text,
    parameters: textMap,
    tags: textMap,
    terminationProtection: v.optional(v.boolean(), false),
    notificationArns: v.optional(v.array(v.string()), []),
  }),
);

export const LEGACY_TAGS = format(
  "the stack's tag metadata",
  v.object({
    data: v.array(
      v.union([
        v.object({ Key: v.string(), Value: v.string() }),
        v.pipe(
          v.object({ key: v.string(), value: v.string() }),
          v.transform(({ key, value }) => ({ Key: key, Value: value })),
        ),
      ]),
    ),
  }),
);

export const METADATA = format("the stack's metadata file", metadata);

export const TEMPLATE = { ...format('the template', anyObject), limit: 'template' } as const;

const fileSource = v.object({ packaging: v.optional(v.picklist(['file', 'zip']), 'file'), path: v.string() });
const commandSource = v.object({ executable: v.pipe(v.array(v.string()), v.nonEmpty()) });

export const ASSET_MANIFEST = format(
  'the asset manifest',
  v.object({
    files: v.optional(
      dictionary(
        v.object({
          displayName: text,
          source: v.lazy((source) => (v.is(anyObject, source) && source.executable ? commandSource : fileSource)),
          destinations: dictionary(v.object({ bucketName: v.string(), objectKey: v.string(), region: text })),
        }),
      ),
      {},
    ),
    dockerImages: v.optional(
      dictionary(
        v.object({
          displayName: text,
          source: anyObject,
          destinations: dictionary(v.object({ repositoryName: v.string(), imageTag: v.string(), region: text })),
        }),
      ),
      {},
    ),
  }),
);

const violation = v.object({
  ruleName: v.string(),
  description: v.string(),
  severity: text,
  suggestedFix: text,
  violatingConstructs: v.optional(v.array(v.object({ constructPath: v.optional(v.string(), '') })), []),
});

const pluginReport = v.object({
  pluginName: v.string(),
  conclusion: v.string(),
  metadata: v.optional(v.object({ error: text })),
  violations: v.array(violation),
  suppressedViolations: v.optional(v.array(v.object({ ...violation.entries, acknowledgedAt: text })), []),
});

export type PluginReport = v.InferOutput<typeof pluginReport>;

export const VALIDATION_REPORT = format('the validation report', v.object({ pluginReports: v.array(pluginReport) }));
