export { HAS_GROUPS, killGroup } from '../core/process-tree.ts';
