import type { z } from 'zod';
import { WaypostError } from '@/lib/domain/errors';
import type { Plan } from '@/lib/domain/model';
import { oneLine } from '@/lib/domain/text';
import { sha256 } from '../../store/journal/blobs';
import {
  budgetKeys,
  isMap,
  profileKeys,
  profileSchema,
  providerKeys,
  stageKeys,
} from './profile-schema';
import { fold, nearest, resembles } from './spelling';
import { readYaml, type Path } from './yaml-document';

const MAX_PLAN_CHARS = 1024 * 1024;

/** The sets of keys within a profile, and what AutomatosX calls some of those keys. */
const NESTED: Record<string, z.ZodObject> = {
  stages: stageKeys,
  provider: providerKeys,
  fallback: providerKeys,
  budget: budgetKeys,
};
const ALIASES = new Map<z.ZodObject, Record<string, string>>([
  [stageKeys, { maxretries: 'retries' }],
  [
    profileKeys,
    { systemprompt: 'instructions', fallbackprovider: 'fallback', fallbacks: 'fallback' },
  ],
]);

/** For zod's own issues, which carry only a message. */
const HINTS = [
  ['must be text', 'Put quotes around the value.'],
  ['must list', 'Start each stage with "- name: …".'],
] as const;

function nameOf(key: string, keys: z.ZodObject): string | undefined {
  const spelling = fold(key);
  const aliases = new Map(Object.entries(ALIASES.get(keys) ?? {}));
  return Object.keys(keys.shape).find((name) => fold(name) === spelling) ?? aliases.get(spelling);
}

const label = (key: string | number): string => `"${oneLine(String(key), 60)}"`;

export function hashProfile(text: string): string {
  return sha256(text);
}

/** Errors and warnings start with `<file>:<line>`. */
export function parseProfile(text: string, file: string): { plan: Plan; warnings: string[] } {
  const { value: root, where } = readYaml(text, file);
  const warnings: string[] = [];
  /** For each path of proper names, the path as it is written. */
  const written = new Map<string, Path>([['', []]]);

  function fail(path: Path, cause: string, hint?: string): never {
    throw new WaypostError('invalid', `${where(path)}: ${cause}`, hint);
  }

  /** A warning scrolls by, and these slips would let work go ahead that nobody meant to. */
  function passOver(key: string, value: unknown, keys: z.ZodObject, path: Path): void {
    const unknown = `Unknown key ${label(key)}`;
    if (keys !== providerKeys && (/approv/i.test(key) || resembles(key, 'approval'))) {
      const hint = 'Write "approval: true" to hold the run for a person.';
      fail(path, `${unknown}. Did you mean "approval"?`, hint);
    }
    if (
      keys === profileKeys &&
      Array.isArray(value) &&
      resembles(key, 'stages') &&
      key !== 'tags'
    ) {
      fail(path, `${unknown}. Did you mean "stages"?`);
    }
    const meant = nearest(key, Object.keys(keys.shape));
    if (keys === budgetKeys) fail(path, `${unknown}. Did you mean "${meant}"?`);
    if (resembles(key, 'budget')) {
      const hint = 'A budget is for the whole run: put "budget:" at the top of the profile.';
      fail(path, `${unknown}${keys === profileKeys ? '. Did you mean "budget"?' : '.'}`, hint);
    }
    warnings.push(`${where(path)}: ${unknown} is ignored. Did you mean "${meant}"?`);
  }

  function withProperNames(
    value: unknown,
    keys: z.ZodObject | undefined,
    path: Path,
    proper: string,
  ): unknown {
    written.set(proper, path);
    // No list holds lists, and through an alias one can hold itself.
    if (Array.isArray(value) && typeof path.at(-1) === 'string') {
      return value.map((item, i) => withProperNames(item, keys, [...path, i], `${proper}/${i}`));
    }
    if (!keys || !isMap(value)) return value;
    const named: Record<string, unknown> = {};
    for (const [key, item] of Object.entries(value)) {
      const [name, at] = [nameOf(key, keys), [...path, key]];
      if (name && name in named) fail(at, `"${name}" is given twice.`, 'Remove one of the two.');
      if (name) named[name] = withProperNames(item, NESTED[name], at, `${proper}/${name}`);
      // As in Compose files, `x-` keys hold anchors and other tools' data.
      else if (!key.startsWith('x-')) passOver(key, item, keys, at);
    }
    return named;
  }

  function blame(issue: z.core.$ZodIssue): never {
    // A step that is not in the file is the index of a value that stands for a list of one.
    const proper = issue.path.reduce<string>((known, step) => {
      const next = `${known}/${String(step)}`;
      return written.has(next) ? next : known;
    }, '');
    const path = written.get(proper) ?? [];
    const key = path.findLast((step) => typeof step === 'string');
    const subject = /^[a-z]/.test(issue.message) ? `${key ? label(key) : 'The profile'} ` : '';
    const hint = HINTS.find(([cause]) => issue.message.startsWith(cause))?.[1];
    fail(path, subject + issue.message, issue.code === 'custom' ? issue.params?.hint : hint);
  }

  if (!root) fail([], 'The profile is empty.', 'Add "stages", or a "provider".');
  const profile = withProperNames(root, profileKeys, [], '');
  const parsed = profileSchema.safeParse(profile);
  if (!parsed.success) blame(parsed.error.issues[0] as z.core.$ZodIssue);
  const plan: Plan = { hash: hashProfile(text), ...parsed.data };
  // Measured here, since YAML aliases can make a small file a large plan.
  if (JSON.stringify(plan).length > MAX_PLAN_CHARS) {
    fail([], 'The profile is too large.', 'Move long prompts into files, and name the files.');
  }
  return { plan, warnings };
}
