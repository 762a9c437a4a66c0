// Checks again, for whoever gives vitest this configuration by hand.
import { chosenAccount } from './opt-in.js';

await chosenAccount();
if (!process.env.CROWFLY_TEST_PREFIX) throw new Error('Start these tests with `npm run test:aws`, which cleans up.');
