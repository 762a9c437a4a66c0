import { ServiceError } from '../gap.ts';

export const invalid = (message: string) => new ServiceError({ code: 'InvalidParameterException', message });
export const notFound = (message: string) => new ServiceError({ code: 'ResourceNotFoundException', message });
