import * as cloudfront from 'aws-cdk-lib/aws-cloudfront';
import { S3BucketOrigin } from 'aws-cdk-lib/aws-cloudfront-origins';
import * as s3 from 'aws-cdk-lib/aws-s3';
import { BucketDeployment, Source } from 'aws-cdk-lib/aws-s3-deployment';
import { App, CfnOutput, RemovalPolicy, Stack } from 'aws-cdk-lib/core';

const stack = new Stack(new App(), 'StaticSite');

const files = new s3.Bucket(stack, 'Files', {
  enforceSSL: true,
  autoDeleteObjects: true,
  removalPolicy: RemovalPolicy.DESTROY,
});

const distribution = new cloudfront.Distribution(stack, 'Edge', {
  defaultRootObject: 'index.html',
  defaultBehavior: {
    origin: S3BucketOrigin.withOriginAccessControl(files),
    viewerProtocolPolicy: cloudfront.ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
  },
});

new BucketDeployment(stack, 'Content', { sources: [Source.asset('site')], destinationBucket: files });
new CfnOutput(stack, 'Address', { value: `https://${distribution.domainName}` });
