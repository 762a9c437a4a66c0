import { S3 } from '@aws-sdk/client-s3';
import { expect } from 'vitest';
import { ACCOUNT, ifExists, policy, tags, uniqueName } from '../../support/aws.js';

/** A row for the bucket. `look(s3, { Bucket })` reads only the settings that the row is about. */
const bucketRow = (title, look, steps, more) => ({
  type: 'AWS::S3::Bucket',
  title,
  steps,
  async observe(sandbox, { id: Bucket }) {
    const s3 = sandbox.client(S3);
    if (!(await ifExists(s3.headBucket({ Bucket })))) return undefined;
    const settings = Object.entries(look(s3, { Bucket })).map(async ([name, call]) => [
      name,
      (await ifExists(call)) ?? null,
    ]);
    return Object.fromEntries(await Promise.all(settings));
  },
  ...more,
});

const member = async (name, call) => (await call)[name];

async function givenBuckets(sandbox) {
  const s3 = sandbox.client(S3);
  const names = { first: uniqueName('first'), second: uniqueName('second') };
  for (const Bucket of Object.values(names)) {
    await s3.createBucket({ Bucket });
    await s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: 'Enabled' } });
  }
  return names;
}

const arn = (bucket) => `arn:aws:s3:::${bucket}`;
const [RED, TEST] = tags({ team: 'red', stage: 'test' });
const VERSIONED = { VersioningConfiguration: { Status: 'Enabled' } };
const AES = { SSEAlgorithm: 'AES256' };
const KMS = { SSEAlgorithm: 'aws:kms', KMSMasterKeyID: `arn:aws:kms:us-east-1:${ACCOUNT}:key/first` };

const storage = bucketRow(
  'encryption, versioning and tags',
  (s3, at) => ({
    encryption: member('ServerSideEncryptionConfiguration', s3.getBucketEncryption(at)),
    versioning: member('Status', s3.getBucketVersioning(at)),
    tags: member('TagSet', s3.getBucketTagging(at)),
  }),
  () => [
    ...[
      {
        byDefault: AES,
        more: { BlockedEncryptionTypes: { EncryptionType: ['SSE-C'] } },
        Status: 'Suspended',
        Tags: [RED, TEST],
      },
      { byDefault: KMS, more: { BucketKeyEnabled: true }, Status: 'Enabled', Tags: tags({ team: 'blue' }) },
    ].map(({ byDefault, more, Status, Tags }) => ({
      properties: {
        BucketEncryption: {
          ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: byDefault, ...more }],
        },
        VersioningConfiguration: { Status },
        Tags,
      },
      live: {
        encryption: { Rules: [{ ApplyServerSideEncryptionByDefault: byDefault, ...more }] },
        versioning: Status,
        tags: Tags,
      },
    })),
    {
      properties: {},
      live: {
        encryption: { Rules: [{ ApplyServerSideEncryptionByDefault: AES }] },
        versioning: 'Suspended',
        tags: null,
      },
      updateOnly: true,
    },
  ],
  {
    replacement: () => ({ BucketName: uniqueName('named') }),
    cannot: Object.fromEntries(
      ['change', 'remove'].map((move) => [
        `${move} DefaultStorageClass`,
        "it is newer than the sandbox's API model; s3.test.js covers it",
      ]),
    ),
  },
);

const owned = (ObjectOwnership) => ({ Rules: [{ ObjectOwnership }] });
const blocking = (on) => ({
  BlockPublicAcls: on,
  BlockPublicPolicy: on,
  IgnorePublicAcls: on,
  RestrictPublicBuckets: on,
});

const access = bucketRow(
  'access',
  (s3, at) => ({
    ownership: member('OwnershipControls', s3.getBucketOwnershipControls(at)),
    block: member('PublicAccessBlockConfiguration', s3.getPublicAccessBlock(at)),
    groups: s3
      .getBucketAcl(at)
      .then(({ Grants }) => Grants.flatMap(({ Grantee }) => Grantee.URI?.split('/').at(-1) ?? [])),
  }),
  () => {
    const step = (AccessControl, ownership, blocked, groups) => ({
      properties: {
        AccessControl,
        OwnershipControls: owned(ownership),
        PublicAccessBlockConfiguration: blocking(blocked),
      },
      live: { ownership: owned(ownership), block: blocking(blocked), groups },
    });
    return [
      step('Private', 'BucketOwnerEnforced', true, []),
      step('PublicRead', 'ObjectWriter', false, ['AllUsers']),
      step('Private', 'BucketOwnerEnforced', true, []),
      step('AuthenticatedRead', 'BucketOwnerPreferred', false, ['AuthenticatedUsers']),
      { properties: {}, live: { ownership: null, block: blocking(false), groups: [] }, updateOnly: true },
    ];
  },
);

const expiring = (conditions) => ({ Status: 'Enabled', ExpirationInDays: 30, ...conditions });
const FILTERS = [
  [{}, { Prefix: '' }],
  [{ Prefix: 'tmp/' }, { Prefix: 'tmp/' }],
  [{ TagFilters: [RED] }, { Tag: RED }],
  [{ TagFilters: [RED, TEST] }, { And: { Tags: [RED, TEST] } }],
  [{ ObjectSizeGreaterThan: 0 }, { ObjectSizeGreaterThan: 0 }],
  [{ ObjectSizeLessThan: 9 }, { ObjectSizeLessThan: 9 }],
  [{ ObjectSizeGreaterThan: 1, ObjectSizeLessThan: 9 }, { And: { ObjectSizeGreaterThan: 1, ObjectSizeLessThan: 9 } }],
  [
    { Prefix: 'tmp/', TagFilters: [RED], ObjectSizeLessThan: 9 },
    { And: { Prefix: 'tmp/', Tags: [RED], ObjectSizeLessThan: 9 } },
  ],
];

const lifecycle = bucketRow(
  'lifecycle',
  (s3, at) => ({
    lifecycle: s3.getBucketLifecycleConfiguration(at),
    // As text, so that a condition too many fails like one too few.
    filters: s3
      .getBucketLifecycleConfiguration(at)
      .then(({ Rules }) => Rules.map(({ Filter }) => JSON.stringify(Filter))),
  }),
  () => [
    {
      properties: { LifecycleConfiguration: { Rules: FILTERS.map(([conditions]) => expiring(conditions)) } },
      live: { filters: FILTERS.map(([, filter]) => JSON.stringify(filter)) },
    },
    {
      properties: {
        LifecycleConfiguration: {
          TransitionDefaultMinimumObjectSize: 'varies_by_storage_class',
          Rules: [
            {
              Id: 'dated',
              Status: 'Disabled',
              ExpirationDate: '2040-01-01T00:00:00Z',
              Transitions: [{ StorageClass: 'GLACIER', TransitionDate: '2035-01-01T00:00:00Z' }],
            },
            {
              Id: 'versions',
              Status: 'Enabled',
              ExpiredObjectDeleteMarker: true,
              AbortIncompleteMultipartUpload: { DaysAfterInitiation: 2 },
              Transitions: [{ StorageClass: 'INTELLIGENT_TIERING', TransitionInDays: 0 }],
              NoncurrentVersionExpiration: { NoncurrentDays: 90, NewerNoncurrentVersions: 3 },
              NoncurrentVersionTransitions: [
                { StorageClass: 'GLACIER', TransitionInDays: 7, NewerNoncurrentVersions: 1 },
              ],
            },
          ],
        },
      },
      live: {
        lifecycle: {
          TransitionDefaultMinimumObjectSize: 'varies_by_storage_class',
          Rules: [
            {
              ID: 'dated',
              Status: 'Disabled',
              Expiration: { Date: new Date(Date.UTC(2040, 0)) },
              Transitions: [{ StorageClass: 'GLACIER', Date: new Date(Date.UTC(2035, 0)) }],
            },
            {
              ID: 'versions',
              Expiration: { ExpiredObjectDeleteMarker: true },
              AbortIncompleteMultipartUpload: { DaysAfterInitiation: 2 },
              Transitions: [{ StorageClass: 'INTELLIGENT_TIERING', Days: 0 }],
              NoncurrentVersionExpiration: { NoncurrentDays: 90, NewerNoncurrentVersions: 3 },
              NoncurrentVersionTransitions: [
                { StorageClass: 'GLACIER', NoncurrentDays: 7, NewerNoncurrentVersions: 1 },
              ],
            },
          ],
        },
      },
    },
    {
      properties: {
        LifecycleConfiguration: {
          Rules: [
            expiring({
              Prefix: '',
              TagFilters: [RED],
              ExpiredObjectDeleteMarker: false,
              Transition: { StorageClass: 'GLACIER', TransitionInDays: 1 },
              NoncurrentVersionTransition: { StorageClass: 'GLACIER', TransitionInDays: 2 },
              NoncurrentVersionExpirationInDays: 3,
            }),
            { Status: 'Enabled', Prefix: 'old/', ExpirationDate: '2040-01-01T00:00:00' },
          ],
        },
      },
      // `read` gives these older spellings in today's form.
      unread: ['LifecycleConfiguration'],
      live: {
        lifecycle: {
          Rules: [
            {
              Filter: { Tag: RED },
              Expiration: { Days: 30 },
              Transitions: [{ Days: 1 }],
              NoncurrentVersionTransitions: [{ NoncurrentDays: 2 }],
              NoncurrentVersionExpiration: { NoncurrentDays: 3 },
            },
            { Expiration: { Date: new Date(Date.UTC(2040, 0)) } },
          ],
        },
      },
    },
    { properties: {}, live: { lifecycle: null } },
  ],
);

const GET_ANYWHERE = { AllowedMethods: ['GET'], AllowedOrigins: ['*'] };
const MOVED = { HostName: 'example.com', Protocol: 'https' };

const web = bucketRow(
  'website, CORS and acceleration',
  (s3, at) => ({
    website: s3.getBucketWebsite(at),
    cors: member('CORSRules', s3.getBucketCors(at)),
    accelerated: s3.getBucketAccelerateConfiguration(at).then(({ Status }) => Status === 'Enabled'),
  }),
  () => [
    {
      properties: {
        AccelerateConfiguration: { AccelerationStatus: 'Enabled' },
        CorsConfiguration: {
          CorsRules: [{ ...GET_ANYWHERE, Id: 'all', AllowedHeaders: ['a'], ExposedHeaders: ['b'], MaxAge: 60 }],
        },
        WebsiteConfiguration: {
          IndexDocument: 'index.html',
          ErrorDocument: 'error.html',
          RoutingRules: [{ RedirectRule: MOVED, RoutingRuleCondition: { KeyPrefixEquals: 'old/' } }],
        },
      },
      live: {
        accelerated: true,
        cors: [{ ...GET_ANYWHERE, ID: 'all', AllowedHeaders: ['a'], ExposeHeaders: ['b'], MaxAgeSeconds: 60 }],
        website: {
          IndexDocument: { Suffix: 'index.html' },
          ErrorDocument: { Key: 'error.html' },
          RoutingRules: [{ Redirect: MOVED, Condition: { KeyPrefixEquals: 'old/' } }],
        },
      },
    },
    {
      properties: {
        AccelerateConfiguration: { AccelerationStatus: 'Suspended' },
        CorsConfiguration: {
          CorsRules: [GET_ANYWHERE, { AllowedMethods: ['PUT'], AllowedOrigins: ['https://example.com'] }],
        },
        WebsiteConfiguration: { RedirectAllRequestsTo: MOVED },
      },
      live: {
        accelerated: false,
        cors: [GET_ANYWHERE, { AllowedMethods: ['PUT'] }],
        website: { RedirectAllRequestsTo: MOVED },
      },
      // moto ignores the suspension of what was never enabled.
      updateOnly: true,
    },
    {
      properties: { AccelerateConfiguration: { AccelerationStatus: 'Enabled' } },
      live: { accelerated: true, cors: null, website: null },
    },
    { properties: {}, live: { accelerated: false } },
  ],
);

const target = (service, name) => `arn:aws:${service}:us-east-1:${ACCOUNT}:${name}`;
const [CREATED, REMOVED] = ['s3:ObjectCreated:*', 's3:ObjectRemoved:*'];
const PICTURES = [
  { Name: 'prefix', Value: 'in/' },
  { Name: 'suffix', Value: '.png' },
];

const events = bucketRow(
  'notifications and logging',
  (s3, at) => ({
    logging: member('LoggingEnabled', s3.getBucketLogging(at)),
    notifications: s3.getBucketNotificationConfiguration(at).then((live) => ({
      eventBridge: live.EventBridgeConfiguration !== undefined,
      functions: live.LambdaFunctionConfigurations ?? [],
      queues: live.QueueConfigurations ?? [],
      topics: live.TopicConfigurations ?? [],
    })),
  }),
  ({ first }) => [
    {
      properties: {
        LoggingConfiguration: {
          DestinationBucketName: first,
          LogFilePrefix: 'logs/',
          TargetObjectKeyFormat: { PartitionedPrefix: { PartitionDateSource: 'EventTime' } },
        },
        NotificationConfiguration: {
          EventBridgeConfiguration: { EventBridgeEnabled: true },
          LambdaConfigurations: [
            { Event: CREATED, Function: target('lambda', 'function:resize'), Filter: { S3Key: { Rules: PICTURES } } },
          ],
          QueueConfigurations: [{ Event: REMOVED, Queue: target('sqs', 'removals') }],
        },
      },
      live: {
        logging: {
          TargetBucket: first,
          TargetPrefix: 'logs/',
          TargetObjectKeyFormat: { PartitionedPrefix: { PartitionDateSource: 'EventTime' } },
        },
        notifications: {
          eventBridge: true,
          functions: [
            {
              Events: [CREATED],
              LambdaFunctionArn: target('lambda', 'function:resize'),
              Filter: { Key: { FilterRules: PICTURES } },
            },
          ],
          queues: [{ Events: [REMOVED], QueueArn: target('sqs', 'removals') }],
        },
      },
    },
    {
      properties: {
        LoggingConfiguration: { TargetObjectKeyFormat: { SimplePrefix: {} } },
        NotificationConfiguration: {
          EventBridgeConfiguration: { EventBridgeEnabled: false },
          TopicConfigurations: [{ Event: CREATED, Topic: target('sns', 'news') }],
        },
      },
      live: {
        logging: {
          TargetBucket: expect.stringMatching(/^contract-subject-/),
          TargetPrefix: '',
          TargetObjectKeyFormat: { SimplePrefix: {} },
        },
        notifications: {
          eventBridge: false,
          functions: [],
          queues: [],
          topics: [{ Events: [CREATED], TopicArn: target('sns', 'news') }],
        },
      },
    },
    { properties: {}, live: { logging: null, notifications: { topics: [] } } },
  ],
  { given: givenBuckets },
);

const Role = `arn:aws:iam::${ACCOUNT}:role/replication`;
const replicating = (bucket, Priority, Filter) => ({
  Status: 'Enabled',
  Priority,
  Filter,
  DeleteMarkerReplication: { Status: 'Disabled' },
  Destination: { Bucket: arn(bucket), StorageClass: 'STANDARD_IA' },
});
const replicated = (Rules, liveRules, more) => ({
  properties: { ...VERSIONED, ReplicationConfiguration: { Role, Rules } },
  live: { replication: { Role, Rules: liveRules } },
  ...more,
});

const replication = bucketRow(
  'replication',
  (s3, at) => ({ replication: member('ReplicationConfiguration', s3.getBucketReplication(at)) }),
  ({ first, second }) => [
    replicated(
      [{ Id: 'all', Status: 'Enabled', Destination: { Bucket: arn(first) } }],
      [{ ID: 'all', Prefix: '', Destination: { Bucket: arn(first) } }],
    ),
    replicated(
      [replicating(first, 1, { TagFilter: RED }), replicating(second, 2, { And: { Prefix: 'a/', TagFilters: [RED] } })],
      [replicating(first, 1, { Tag: RED }), replicating(second, 2, { And: { Prefix: 'a/', Tags: [RED] } })],
    ),
    replicated(
      [replicating(first, 1, { And: { Prefix: '', TagFilters: [TEST] } }), replicating(second, 2, { Prefix: '' })],
      [replicating(first, 1, { Tag: TEST }), replicating(second, 2, { Prefix: '' })],
      { unread: ['ReplicationConfiguration'] },
    ),
    { properties: {}, live: { replication: null } },
  ],
  { given: givenBuckets },
);

const retaining = (DefaultRetention) => ({ ObjectLockEnabled: 'Enabled', Rule: { DefaultRetention } });

const objectLock = bucketRow(
  'Object Lock',
  (s3, at) => ({
    locked: s3
      .getObjectLockConfiguration(at)
      .then((live) => live.ObjectLockConfiguration.ObjectLockEnabled === 'Enabled' || null),
    retention: s3.getObjectLockConfiguration(at).then((live) => live.ObjectLockConfiguration.Rule?.DefaultRetention),
  }),
  () => [
    { properties: { ObjectLockEnabled: false }, live: { locked: null } },
    ...[
      { Mode: 'GOVERNANCE', Days: 3 },
      { Mode: 'COMPLIANCE', Years: 1 },
    ].map((retention) => ({
      properties: { ...VERSIONED, ObjectLockEnabled: true, ObjectLockConfiguration: retaining(retention) },
      live: { locked: true, retention },
    })),
    { properties: { ObjectLockEnabled: true }, live: { locked: true, retention: null } },
    { properties: {}, live: { locked: true }, updateOnly: true },
  ],
);

function reporting(bucket, Id, [conditions, Filter]) {
  const Destination = { BucketArn: arn(bucket), BucketAccountId: ACCOUNT, Format: 'CSV', Prefix: 'reports/' };
  const delivery = { Bucket: arn(bucket), Format: 'CSV', Prefix: 'reports/' };
  const tiering = { Id, Status: 'Enabled', Tierings: [{ AccessTier: 'ARCHIVE_ACCESS', Days: 90 }] };
  const listing = { Id, IncludedObjectVersions: 'All', OptionalFields: ['Size'] };
  const exported = (to) => ({ DataExport: { OutputSchemaVersion: 'V_1', Destination: to } });
  return {
    properties: {
      AnalyticsConfigurations: [{ Id, ...conditions, StorageClassAnalysis: exported(Destination) }],
      IntelligentTieringConfigurations: [{ ...tiering, ...conditions }],
      InventoryConfigurations: [
        { ...listing, Destination, Enabled: true, Prefix: conditions.Prefix, ScheduleFrequency: 'Daily' },
      ],
      MetricsConfigurations: [{ Id: 'everything' }, { Id, ...conditions }],
    },
    live: {
      analytics: [
        {
          Id,
          Filter,
          StorageClassAnalysis: exported({ S3BucketDestination: { ...delivery, BucketAccountId: ACCOUNT } }),
        },
      ],
      tiering: [{ ...tiering, Filter }],
      inventory: [
        {
          ...listing,
          Destination: { S3BucketDestination: { ...delivery, AccountId: ACCOUNT } },
          IsEnabled: true,
          Filter: { Prefix: conditions.Prefix },
          Schedule: { Frequency: 'Daily' },
        },
      ],
      metrics: [{ Id: 'everything' }, { Id, Filter }],
    },
  };
}

const reports = bucketRow(
  'configurations by id',
  (s3, at) => ({
    analytics: member('AnalyticsConfigurationList', s3.listBucketAnalyticsConfigurations(at)),
    tiering: member('IntelligentTieringConfigurationList', s3.listBucketIntelligentTieringConfigurations(at)),
    inventory: member('InventoryConfigurationList', s3.listBucketInventoryConfigurations(at)),
    metrics: member('MetricsConfigurationList', s3.listBucketMetricsConfigurations(at)),
  }),
  ({ first, second }) => [
    reporting(first, 'one', [{ Prefix: 'a/' }, { Prefix: 'a/' }]),
    reporting(second, 'one', [{ Prefix: 'b/', TagFilters: [RED] }, { And: { Prefix: 'b/', Tags: [RED] } }]),
    reporting(second, 'two', [{ Prefix: 'c/' }, { Prefix: 'c/' }]),
    { properties: {}, live: { analytics: null, tiering: null, inventory: null, metrics: null } },
  ],
  { given: givenBuckets },
);

const granting = (bucket, Action) =>
  policy({ Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` }, Action, Resource: `${arn(bucket)}/*` });

const bucketPolicy = {
  type: 'AWS::S3::BucketPolicy',
  given: givenBuckets,
  async observe(sandbox, { id: Bucket }) {
    const live = await ifExists(sandbox.client(S3).getBucketPolicy({ Bucket }));
    return live && JSON.parse(live.Policy);
  },
  steps: ({ first }) =>
    [granting(first, 's3:GetObject'), granting(first, 's3:PutObject')].map((PolicyDocument) => ({
      properties: { Bucket: first, PolicyDocument },
      live: PolicyDocument,
    })),
  replacement: ({ second }) => ({ Bucket: second, PolicyDocument: granting(second, 's3:GetObject') }),
};

export const rows = [storage, access, lifecycle, web, events, replication, objectLock, reports, bucketPolicy];
