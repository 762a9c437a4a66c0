import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as ecs from 'aws-cdk-lib/aws-ecs';
import { ApplicationLoadBalancedFargateService } from 'aws-cdk-lib/aws-ecs-patterns';
import * as logs from 'aws-cdk-lib/aws-logs';
import * as rds from 'aws-cdk-lib/aws-rds';
import { App, RemovalPolicy, Stack } from 'aws-cdk-lib/core';

const stack = new Stack(new App(), 'FargateService');
const vpc = new ec2.Vpc(stack, 'Vpc', { maxAzs: 2, natGateways: 1 });

const credentials = new rds.DatabaseSecret(stack, 'Credentials', { username: 'shop' });
const database = new rds.DatabaseInstance(stack, 'Database', {
  vpc,
  engine: rds.DatabaseInstanceEngine.postgres({ version: rds.PostgresEngineVersion.VER_17 }),
  instanceType: ec2.InstanceType.of(ec2.InstanceClass.T4G, ec2.InstanceSize.MICRO),
  allocatedStorage: 20,
  storageEncrypted: true,
  credentials: rds.Credentials.fromSecret(credentials),
});

const logGroup = new logs.LogGroup(stack, 'Logs', { removalPolicy: RemovalPolicy.DESTROY });
const { service } = new ApplicationLoadBalancedFargateService(stack, 'Web', {
  cluster: new ecs.Cluster(stack, 'Cluster', { vpc }),
  desiredCount: 2,
  minHealthyPercent: 100,
  circuitBreaker: { rollback: true },
  taskImageOptions: {
    image: ecs.ContainerImage.fromRegistry('nginx:stable'),
    environment: { PGHOST: database.dbInstanceEndpointAddress, PGUSER: 'shop' },
    secrets: { PGPASSWORD: ecs.Secret.fromSecretsManager(credentials, 'password') },
    logDriver: ecs.LogDrivers.awsLogs({ logGroup, streamPrefix: 'web' }),
  },
});

database.connections.allowDefaultPortFrom(service);
service
  .autoScaleTaskCount({ minCapacity: 2, maxCapacity: 6 })
  .scaleOnCpuUtilization('Cpu', { targetUtilizationPercent: 60 });
