import { counted } from '../../core/words.ts';
import { defineCommand, STACK_PATTERNS } from '../command.ts';
import { limitFlags } from '../flags/limits.ts';
import { appFlags, awsFlags, selectionFlags } from '../flags/shared.ts';

const { assetPublishConcurrency, imageBuildConcurrency } = limitFlags;

export const publishAssetsCommand = defineCommand({
  name: 'publish-assets',
  summary: "publish stacks' files and images without deploying",
  operands: STACK_PATTERNS,
  flags: { ...selectionFlags, assetPublishConcurrency, imageBuildConcurrency, ...appFlags, ...awsFlags },
  examples: { 'publish-assets --all': 'ahead of a `deploy --skip-assets`' },
  async run(values, { common, operands }) {
    const { publishAssets } = await import('../../actions/publish-assets.ts');
    const assets = await publishAssets({ ...values, ...common, stacks: operands });
    const count = (uploaded: boolean) =>
      new Set(assets.filter((asset) => asset.uploaded === uploaded).map(({ address }) => address)).size;
    return {
      data: { assets },
      summary: [[`Published ${counted(count(true), 'asset')}; ${count(false)} already there.`]],
    };
  },
});
