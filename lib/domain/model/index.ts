// The model's types. Importing them from here never loads zod.
export type * from './asks';
export type * from './commands';
export type * from './events';
export type * from './evidence';
export type * from './git';
export type * from './ledger';
export type * from './prices';
export type * from './records';
export type * from './surroundings';
export type * from './turns';
export type * from './values';
