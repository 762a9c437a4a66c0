import { ECR } from '@aws-sdk/client-ecr';
import { ACCOUNT, ifExists, policy, tags, uniqueName } from '../../support/aws.js';

async function observe(sandbox, { id: repositoryName }) {
  const ecr = sandbox.client(ECR);
  const [live] = (await ifExists(ecr.describeRepositories({ repositoryNames: [repositoryName] })))?.repositories ?? [];
  if (!live) return undefined;
  const expiry = (await ifExists(ecr.getLifecyclePolicy({ repositoryName })))?.lifecyclePolicyText;
  const access = (await ifExists(ecr.getRepositoryPolicy({ repositoryName })))?.policyText;
  return {
    scans: live.imageScanningConfiguration.scanOnPush,
    mutability: live.imageTagMutability,
    except: (live.imageTagMutabilityExclusionFilters ?? []).map(({ filter }) => filter),
    keeps: expiry ? JSON.parse(expiry).rules[0].selection.countNumber : null,
    allows: access ? JSON.parse(access).Statement[0].Action : null,
    tags: (await ecr.listTagsForResource({ resourceArn: live.repositoryArn })).tags,
  };
}

function configured({ scans, mutability, except, keeps, allows, tagged }) {
  const selection = { tagStatus: 'any', countType: 'imageCountMoreThan', countNumber: keeps };
  const rules = [{ rulePriority: 1, selection, action: { type: 'expire' } }];
  return {
    properties: {
      EmptyOnDelete: true,
      ImageScanningConfiguration: { ScanOnPush: scans },
      ImageTagMutability: mutability,
      ImageTagMutabilityExclusionFilters: [
        { ImageTagMutabilityExclusionFilterType: 'WILDCARD', ImageTagMutabilityExclusionFilterValue: except },
      ],
      LifecyclePolicy: { LifecyclePolicyText: JSON.stringify({ rules }), RegistryId: ACCOUNT },
      RepositoryPolicyText: policy({ Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` }, Action: allows }),
      Tags: tags(tagged),
    },
    live: { scans, mutability, except: [except], keeps, allows, tags: tags(tagged) },
  };
}

export const rows = [
  {
    type: 'AWS::ECR::Repository',
    observe,
    steps: () => [
      configured({
        scans: false,
        mutability: 'MUTABLE_WITH_EXCLUSION',
        except: 'v*',
        keeps: 10,
        allows: 'ecr:BatchGetImage',
        tagged: { team: 'red', stage: 'test' },
      }),
      configured({
        scans: true,
        mutability: 'IMMUTABLE_WITH_EXCLUSION',
        except: 'latest',
        keeps: 20,
        allows: 'ecr:ListImages',
        tagged: { team: 'blue' },
      }),
      {
        properties: {},
        live: { scans: false, mutability: 'MUTABLE', except: [], keeps: null, allows: null, tags: [] },
      },
    ],
    replacement: () => ({ RepositoryName: uniqueName('shop/web'), EncryptionConfiguration: { EncryptionType: 'KMS' } }),
  },
];
