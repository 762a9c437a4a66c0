import { testContract } from './contract.js';

testContract(1);
