import { streamConsumer } from './stream-consumer.ts';
import { stream } from './stream.ts';

export const providers = [stream, streamConsumer];
