// How a bucket answers browsers and distant clients.
import {
  DeleteBucketCorsCommand,
  DeleteBucketWebsiteCommand,
  GetBucketAccelerateConfigurationCommand,
  GetBucketCorsCommand,
  GetBucketWebsiteCommand,
  PutBucketAccelerateConfigurationCommand,
  PutBucketCorsCommand,
  PutBucketWebsiteCommand,
} from '@aws-sdk/client-s3';
import { s3 } from '../../../aws/services/s3.ts';
import type { Bucket_CorsConfiguration, Bucket_WebsiteConfiguration } from '../../../schema/generated/aws-s3.ts';
import { loosely, unlessEmpty } from '../../parts/shapes.ts';
import type { BucketAddress } from '../buckets.ts';
import { answered, whereOffered } from './answers.ts';
import { setting } from './setting.ts';

export const cors = setting('CorsConfiguration', {
  put(bucket, { CorsRules }) {
    const CORSRules = CorsRules.map(({ Id, ExposedHeaders, MaxAge, ...same }) => ({
      ...same,
      ID: Id,
      ExposeHeaders: ExposedHeaders,
      MaxAgeSeconds: MaxAge,
    }));
    return new PutBucketCorsCommand({ ...bucket, CORSConfiguration: { CORSRules } });
  },
  remove: (bucket) => new DeleteBucketCorsCommand(bucket),
  async get(aws, bucket) {
    const live = await aws.sendIfExists(s3, new GetBucketCorsCommand(bucket));
    const CorsRules = live?.CORSRules?.map(({ ID, ExposeHeaders, MaxAgeSeconds, ...same }) => ({
      ...same,
      Id: ID,
      ExposedHeaders: ExposeHeaders,
      MaxAge: MaxAgeSeconds,
    }));
    return CorsRules && answered<Bucket_CorsConfiguration>({ CorsRules });
  },
});

export const website = setting('WebsiteConfiguration', {
  put: (bucket, { IndexDocument, ErrorDocument, RoutingRules, ...same }) =>
    new PutBucketWebsiteCommand({
      ...bucket,
      WebsiteConfiguration: loosely({
        ...same,
        IndexDocument: IndexDocument === undefined ? undefined : { Suffix: IndexDocument },
        ErrorDocument: ErrorDocument === undefined ? undefined : { Key: ErrorDocument },
        RoutingRules: unlessEmpty(RoutingRules)?.map(({ RedirectRule, RoutingRuleCondition }) => ({
          Redirect: RedirectRule,
          Condition: RoutingRuleCondition,
        })),
      }),
    }),
  remove: (bucket) => new DeleteBucketWebsiteCommand(bucket),
  async get(aws, bucket) {
    const live = await aws.sendIfExists(s3, new GetBucketWebsiteCommand(bucket));
    if (!live) return undefined;
    return answered<Bucket_WebsiteConfiguration>({
      IndexDocument: live.IndexDocument?.Suffix,
      ErrorDocument: live.ErrorDocument?.Key,
      RedirectAllRequestsTo: live.RedirectAllRequestsTo,
      RoutingRules: live.RoutingRules?.map(({ Redirect, Condition }) => ({
        RedirectRule: Redirect,
        RoutingRuleCondition: Condition,
      })),
    });
  },
});

const accelerate = (bucket: BucketAddress, Status: string) =>
  new PutBucketAccelerateConfigurationCommand({ ...bucket, AccelerateConfiguration: loosely({ Status }) });

export const acceleration = setting('AccelerateConfiguration', {
  put: (bucket, { AccelerationStatus }) => accelerate(bucket, AccelerationStatus),
  remove: (bucket) => accelerate(bucket, 'Suspended'),
  async get(aws, bucket) {
    const live = await whereOffered(aws.send(s3, new GetBucketAccelerateConfigurationCommand(bucket)));
    return live?.Status && { AccelerationStatus: live.Status };
  },
});
