/** The tag by which a resource whose id AWS assigns is found again after a lost reply. */
export const OWNER_TAG_KEY = 'crowfly:owner';

const LONGEST_VALUE = 256;

/** The types whose create sets the tag. On any other, it is a copy that AWS passed on. */
export const MARKED_TYPES: readonly string[] = [
  'AWS::ApiGateway::ApiKey',
  'AWS::ApiGateway::RestApi',
  'AWS::ApiGateway::UsagePlan',
  'AWS::ApiGatewayV2::Api',
  'AWS::ApiGatewayV2::VpcLink',
  'AWS::AppSync::GraphQLApi',
  'AWS::CertificateManager::Certificate',
  'AWS::Cognito::IdentityPool',
  'AWS::Cognito::UserPool',
  'AWS::DirectoryService::MicrosoftAD',
  'AWS::EC2::ClientVpnEndpoint',
  'AWS::EC2::EIP',
  'AWS::EC2::FlowLog',
  'AWS::EC2::Instance',
  'AWS::EC2::InternetGateway',
  'AWS::EC2::LaunchTemplate',
  'AWS::EC2::NatGateway',
  'AWS::EC2::NetworkAcl',
  'AWS::EC2::RouteTable',
  'AWS::EC2::SecurityGroup',
  'AWS::EC2::Subnet',
  'AWS::EC2::VPC',
  'AWS::EC2::VPCEndpoint',
  'AWS::ECS::TaskDefinition',
  'AWS::FSx::FileSystem',
  'AWS::KMS::Key',
];

export function ownerTag(stateLocation: string, token: string) {
  const location = stateLocation.replace(/[^\w.:/=+@-]/g, '_').slice(-(LONGEST_VALUE - token.length - 1));
  return { key: OWNER_TAG_KEY, value: `${location}@${token}` };
}

/** The token of the create that set a tag with this value. */
export const tokenOfMark = (value: string) => value.slice(value.lastIndexOf('@') + 1);
