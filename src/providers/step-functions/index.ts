import { activity } from './activity.ts';
import { stateMachine } from './state-machine.ts';

export const providers = [stateMachine, activity];
