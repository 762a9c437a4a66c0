export { parseTemplate } from '../../template/parse.ts';
