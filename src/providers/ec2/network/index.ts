import { eip } from './eip.ts';
import { gatewayAttachment } from './gateway-attachment.ts';
import { internetGateway } from './internet-gateway.ts';
import { natGateway } from './nat-gateway.ts';
import { routeTableAssociation } from './route-table-association.ts';
import { routeTable } from './route-table.ts';
import { route } from './route.ts';
import { subnet } from './subnet.ts';
import { vpc } from './vpc.ts';

export const networkProviders = [
  vpc,
  subnet,
  internetGateway,
  gatewayAttachment,
  eip,
  natGateway,
  routeTable,
  route,
  routeTableAssociation,
];
