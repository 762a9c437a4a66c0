import type {
  CreateDeliveryStreamInput,
  CreateDeliveryStreamOutput,
  DescribeDeliveryStreamInput,
  DescribeDeliveryStreamOutput,
  DirectPutSourceDescription,
} from '@aws-sdk/client-firehose';
import type { GapCall, Gaps } from '../gap.ts';

/** moto keeps no throughput hint, and gives no status to the encryption that a stream was created with. */
export const firehoseGaps: Gaps = () => {
  const hints = new Map<string | undefined, DirectPutSourceDescription | undefined>();
  return {
    async CreateDeliveryStream({ input, forward }: GapCall<CreateDeliveryStreamInput, CreateDeliveryStreamOutput>) {
      const output = await forward();
      hints.set(output.DeliveryStreamARN, input.DirectPutSourceConfiguration);
      return output;
    },
    async DescribeDeliveryStream({ forward }: GapCall<DescribeDeliveryStreamInput, DescribeDeliveryStreamOutput>) {
      const { DeliveryStreamDescription: stream } = await forward();
      const DirectPutSourceDescription = hints.get(stream?.DeliveryStreamARN);
      const encryption = stream?.DeliveryStreamEncryptionConfiguration;
      const Status = encryption?.Status ?? (encryption ? 'ENABLED' : 'DISABLED');
      return {
        DeliveryStreamDescription: {
          ...stream,
          ...(DirectPutSourceDescription && { Source: { DirectPutSourceDescription } }),
          DeliveryStreamEncryptionConfiguration: Status === 'DISABLED' ? { Status } : { ...encryption, Status },
        },
      };
    },
  };
};
