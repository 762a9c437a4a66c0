// The lists of keys and values that AWS calls attributes. Here that word is taken by what `Fn::GetAtt` reads.
import { unique } from '../../core/collections.ts';
import { own } from '../../core/json.ts';
import type { Facet } from '../define.ts';
import { type Tag as Setting, tagList, type TagMap, tagMap } from '../parts/tags.ts';
import type { Change, PropertyOf } from '../provider.ts';

interface SettingCalls<Properties> {
  /** What each key is on a new resource. No call removes a key, so one that is left out is set to this. */
  defaults(properties: Properties): Readonly<TagMap>;
  send(settings: Setting[], change: Change<Properties>): Promise<unknown>;
}

const MOST_IN_A_CALL = 20;

/** Keys with one prefix, such as `access_logs`, are checked against each other, so they travel together. */
const familyOf = (key: string) => key.split('.')[0];

export function settingsFacet<Properties>(
  property: PropertyOf<Properties>,
  calls: SettingCalls<Properties>,
): Facet<Properties> {
  return {
    properties: [property],
    async apply(change) {
      const defaults = calls.defaults(change.properties);
      const [had, wanted] = [tagMap(change.previous[property]), tagMap(change.properties[property])];
      for (const key of Object.keys(had).filter((name) => own(wanted, name) === undefined)) {
        const reset = own(defaults, key);
        if (reset !== undefined) wanted[key] = reset;
        else change.site.warn(`${key} keeps its value, since crowfly knows no default for it. Set it to change it.`);
      }
      // CDK spells out defaults, which need no call on a resource that has never had anything else.
      const before = change.previous[property] === undefined ? defaults : had;
      const settings = tagList(wanted);
      const edited = settings.filter(({ Key, Value }) => own(before, Key) !== Value);
      const families = unique(edited.map(({ Key }) => familyOf(Key))).map((family) =>
        settings.filter(({ Key }) => familyOf(Key) === family),
      );
      const batches = families.flat().length > MOST_IN_A_CALL ? families : [families.flat()];
      for (const batch of batches) if (batch.length > 0) await calls.send(batch, change);
    },
  };
}
