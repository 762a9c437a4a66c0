import { SageMaker } from '@aws-sdk/client-sagemaker';
import { ACCOUNT, tags, uniqueName } from '../../support/aws.js';

const variant = (VariantName) => ({
  VariantName,
  ModelName: 'model',
  InstanceType: 'ml.m5.large',
  InitialInstanceCount: 1,
});

const SETTINGS = {
  ProductionVariants: [variant('main')],
  ShadowProductionVariants: [variant('shadow')],
  AsyncInferenceConfig: { OutputConfig: { S3OutputPath: 's3://results/out' } },
  DataCaptureConfig: {
    CaptureOptions: [{ CaptureMode: 'Input' }],
    DestinationS3Uri: 's3://results/in',
    InitialSamplingPercentage: 5,
  },
  ExplainerConfig: { ClarifyExplainerConfig: { ShapConfig: { ShapBaselineConfig: { ShapBaseline: '1,2' } } } },
  EnableNetworkIsolation: true,
  ExecutionRoleArn: `arn:aws:iam::${ACCOUNT}:role/serve`,
  KmsKeyId: 'alias/models',
  MetricsConfig: { EnableEnhancedMetrics: true },
  VpcConfig: { Subnets: ['subnet-1'], SecurityGroupIds: ['sg-1'] },
};

export const rows = [
  {
    type: 'AWS::SageMaker::EndpointConfig',
    async observe(sandbox, { id, attributes: { EndpointConfigName } }) {
      const client = sandbox.client(SageMaker);
      const { EndpointConfigs } = await client.listEndpointConfigs({ NameContains: EndpointConfigName });
      if (EndpointConfigs.length === 0) return undefined;
      const { Tags } = await client.listTags({ ResourceArn: id });
      return { ...(await client.describeEndpointConfig({ EndpointConfigName })), Tags };
    },
    steps: () =>
      [tags({ a: '1', b: '2' }), tags({ a: '3' }), undefined].map((Tags) => ({
        properties: { ...SETTINGS, ...(Tags && { Tags }) },
        live: { ...SETTINGS, Tags: Tags ?? [] },
      })),
    replacement: () => ({
      EndpointConfigName: uniqueName('Named'),
      ProductionVariants: [
        { VariantName: 'main', ModelName: 'model', ServerlessConfig: { MaxConcurrency: 1, MemorySizeInMB: 1024 } },
      ],
      CrossRegionTrafficConfig: { MaxCrossRegionPercentPerEndpoint: 10, MaxInvocationsPerSecondPerInstance: 5 },
    }),
  },
];
