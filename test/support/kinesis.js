import { Kinesis } from '@aws-sdk/client-kinesis';
import { NodeHttpHandler } from '@smithy/node-http-handler';

/** This client speaks HTTP/2 unless told otherwise, and the sandbox does not. */
export const kinesisOf = (sandbox, options) =>
  sandbox.client(Kinesis, undefined, { requestHandler: new NodeHttpHandler(), ...options });
