// A user's password for the console.
import {
  CreateLoginProfileCommand,
  DeleteLoginProfileCommand,
  GetLoginProfileCommand,
  UpdateLoginProfileCommand,
} from '@aws-sdk/client-iam';
import type { Aws } from '../../aws/aws.ts';
import { iam } from '../../aws/services/iam.ts';
import type { User } from '../../schema/generated/aws-iam.ts';
import { facetsOf } from '../parts/facets.ts';

export const getLoginProfile = async (aws: Aws, UserName: string) =>
  (await aws.sendIfExists(iam, new GetLoginProfileCommand({ UserName })))?.LoginProfile;

export const removeLoginProfile = (aws: Aws, UserName: string) =>
  aws.sendIfExists(iam, new DeleteLoginProfileCommand({ UserName }));

export const loginProfile = facetsOf<User>().putOrRemove('LoginProfile', {
  async put({ Password, PasswordResetRequired = false }, { aws, id: UserName, previous }) {
    if (!(await getLoginProfile(aws, UserName))) {
      return aws.send(iam, new CreateLoginProfileCommand({ UserName, Password, PasswordResetRequired }));
    }
    // Sending the same password again would overwrite one that its owner has chosen since.
    const password = previous.LoginProfile?.Password === Password ? {} : { Password };
    return aws.send(iam, new UpdateLoginProfileCommand({ UserName, ...password, PasswordResetRequired }));
  },
  remove: ({ aws, id }) => removeLoginProfile(aws, id),
});
