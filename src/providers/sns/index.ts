import { subscription } from './subscription.ts';
import { topicPolicy } from './topic-policy.ts';
import { topic } from './topic.ts';

export const providers = [topic, subscription, topicPolicy];
