import {
  DeleteLayerVersionCommand,
  GetLayerVersionCommand,
  type LayerVersionsListItem,
  ListLayersCommand,
  ListLayerVersionsCommand,
  PublishLayerVersionCommand,
} from '@aws-sdk/client-lambda';
import type { Aws } from '../../aws/aws.ts';
import { present } from '../../aws/present.ts';
import { lambda } from '../../aws/services/lambda.ts';
import { allFinished } from '../../core/collections.ts';
import type { LayerVersion, LayerVersionAttribute } from '../../schema/generated/aws-lambda.ts';
import { defineProvider } from '../define.ts';
import { loosely, pick } from '../parts/shapes.ts';
import type { Physical } from '../provider.ts';

const SETTINGS = ['CompatibleArchitectures', 'CompatibleRuntimes', 'Description', 'LicenseInfo'] as const;

function identify({ LayerVersionArn }: LayerVersionsListItem): Physical<LayerVersionAttribute> {
  const arn = present(LayerVersionArn, "the layer version's ARN");
  return { id: arn, ref: arn, attributes: { LayerVersionArn: arn } };
}

/** `layer` is a name or an ARN. */
const nameOf = (layer: string) => layer.slice(layer.lastIndexOf(':') + 1);

function locate(arn: string) {
  const colon = arn.lastIndexOf(':');
  return { LayerName: arn.slice(0, colon), VersionNumber: Number(arn.slice(colon + 1)) };
}

function versionsOf(aws: Aws, layer: string): Promise<LayerVersionsListItem[]> {
  return aws.all(
    lambda,
    (Marker) => new ListLayerVersionsCommand({ LayerName: nameOf(layer), Marker }),
    (page) => [page.LayerVersions, page.NextMarker],
  );
}

export const layerVersion = defineProvider<LayerVersion, LayerVersionAttribute>({
  type: 'AWS::Lambda::LayerVersion',
  identity: { by: 'assignment', property: 'LayerName', generated: { maxLength: 64 } },
  ref: 'accepted',
  attributes: { LayerVersionArn: { from: 'accepted' } },
  createdWith: ['LayerName', 'Content', ...SETTINGS],
  facets: [],

  async create({ aws, name, properties }) {
    const input = { ...properties, LayerName: name };
    return { ...identify(await aws.send(lambda, new PublishLayerVersionCommand(loosely(input)))), ready: true };
  },

  async read({ aws, id, properties }) {
    const target = locate(id);
    const live = await aws.sendIfExists(lambda, new GetLayerVersionCommand(target));
    const LayerName = properties.LayerName === target.LayerName ? target.LayerName : nameOf(target.LayerName);
    return live && { ...identify(live), properties: { ...pick(live, SETTINGS), LayerName } };
  },

  async find({ aws, name, properties, since, heldByAnother }) {
    // A generated name is proof whatever the clocks say. Under a given one, others may publish too.
    const mayBeOurs = ({ CreatedDate = '', Description = '' }: LayerVersionsListItem) =>
      properties.LayerName === undefined ||
      (Date.parse(CreatedDate) >= since && Description === (properties.Description ?? ''));
    const candidates = (await versionsOf(aws, name)).filter(mayBeOurs).map(identify);
    return candidates.find(({ id }) => !heldByAnother(id));
  },

  async list({ aws }) {
    const layers = await aws.all(
      lambda,
      (Marker) => new ListLayersCommand({ Marker }),
      (page) => [page.Layers, page.NextMarker],
    );
    const versions = await allFinished(
      layers.flatMap(({ LayerName }) => (LayerName ? versionsOf(aws, LayerName) : [])),
    );
    return versions.flat().map((live) => identify(live).id);
  },

  async delete({ aws, id }) {
    await aws.sendIfExists(lambda, new DeleteLayerVersionCommand(locate(id)));
  },
});
