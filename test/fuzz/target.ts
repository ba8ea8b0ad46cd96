import assert from 'node:assert';
import { isWaypostError } from '@/lib/domain/errors';
import type { Random } from '../support/random';

export interface Target<Input = any> {
  /** How many inputs take about a second. */
  perSecond: number;
  /** Plain JSON, so that a find can be stored and tried again. */
  generate(random: Random): Input;
  /** Throws if the product does anything but give a right result, or refuse clearly. */
  check(input: Input): unknown;
  /** Inputs that once found a fault, by what they are. Every run starts with them. */
  finds?: Record<string, () => Input>;
}

export const target = <Input>(definition: Target<Input>) => definition;

/** The result, or nothing after an error of ours. Any other would read "A fault in Waypost". */
export async function unlessRefused<T>(work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!isWaypostError(error)) throw error;
    assert.doesNotMatch(error.message, /Cannot read prop|is not a function|call stack/);
    return undefined;
  }
}
