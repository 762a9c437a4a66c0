import { deliveryStream } from './delivery-stream.ts';

export const providers = [deliveryStream];
