import type * as Iam from '@aws-sdk/client-iam';
import type { GapCall, Gaps } from '../gap.ts';

type Addressed = Iam.GetOpenIDConnectProviderRequest;
type Provider = Iam.GetOpenIDConnectProviderResponse;

/** moto cannot change the client ids of an OpenID Connect provider. */
export const oidcGaps: Gaps = () => {
  const changed = new Map<string | undefined, string[]>();

  const editing =
    (edit: (others: string[], ClientID: string) => string[]) =>
    async ({ input, moto }: GapCall<Iam.AddClientIDToOpenIDConnectProviderRequest>) => {
      const { OpenIDConnectProviderArn, ClientID = '' } = input;
      const { ClientIDList = [] } = await moto<Provider>('GetOpenIDConnectProvider', { OpenIDConnectProviderArn });
      const others = (changed.get(OpenIDConnectProviderArn) ?? ClientIDList).filter((id) => id !== ClientID);
      changed.set(OpenIDConnectProviderArn, edit(others, ClientID));
      return {};
    };

  return {
    AddClientIDToOpenIDConnectProvider: editing((others, ClientID) => [...others, ClientID]),
    RemoveClientIDFromOpenIDConnectProvider: editing((others) => others),
    async GetOpenIDConnectProvider({ input, forward }: GapCall<Addressed, Provider>) {
      const provider = await forward();
      return { ...provider, ClientIDList: changed.get(input.OpenIDConnectProviderArn) ?? provider.ClientIDList };
    },
    DeleteOpenIDConnectProvider({ input, forward }: GapCall<Addressed>) {
      changed.delete(input.OpenIDConnectProviderArn);
      return forward();
    },
  };
};
