// Reading another tool's JSON and YAML, as its program wrote it or as a person left it.
import { getNodeValue } from 'jsonc-parser';
import { LineCounter } from 'yaml';
import { messageOf } from '@/lib/domain/errors';
import { LIMITS } from '@/lib/domain/model/limits';
import { cutAt } from '@/lib/domain/text';
import { foldKey } from '@/lib/local/store/settings/parse';
import { parseJsonTree } from '@/lib/local/system/json';
import { readTextFile } from '@/lib/local/system/text';
import { parseYamlDocument } from '@/lib/local/system/yaml';
import { DamagedRecord } from './job';

export type Plain = Record<string, unknown>;

export function isPlain(value: unknown): value is Plain {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** An object whose keys match in any letter case. It remembers which were asked for. */
export class Fields {
  readonly raw: Plain;
  private readonly keys: Map<string, string>;
  private readonly used = new Set<string>();

  constructor(value: unknown) {
    this.raw = isPlain(value) ? value : {};
    this.keys = new Map(Object.keys(this.raw).map((key) => [foldKey(key), key]));
  }

  value(name: string): unknown {
    const key = this.keys.get(foldKey(name));
    if (key !== undefined) this.used.add(key);
    return key === undefined ? undefined : (this.raw[key] ?? undefined);
  }

  /** A number counts as text, since labels such as `7.3` get saved without quotes. */
  text(name: string): string | undefined {
    return (
      this.take(name, (value) =>
        typeof value === 'string' || typeof value === 'number' ? String(value) : undefined,
      ) || undefined
    );
  }

  /** Trimmed, and short enough for a field that holds a name. */
  name(name: string): string | undefined {
    return cutAt(this.text(name)?.trim() ?? '', LIMITS.nameChars) || undefined;
  }

  /** In lower case with underscores, so that `In Progress` and `in-progress` are one word. */
  word(name: string): string | undefined {
    return this.text(name)
      ?.trim()
      .toLowerCase()
      .replace(/[\s-]+/g, '_');
  }

  count(name: string): number | undefined {
    return this.take(name, (value) =>
      /^\d{1,15}(\.\d+)?$/.test(String(value).trim()) ? Math.round(Number(value)) : undefined,
    );
  }

  flag(name: string): boolean | undefined {
    return this.take(name, (value) =>
      /^(true|yes|on)$/i.test(String(value))
        ? true
        : /^(false|no|off)$/i.test(String(value))
          ? false
          : undefined,
    );
  }

  /** A single value counts as a list of one, which is how PowerShell saves such a list. */
  list(name: string): unknown[] {
    return [this.value(name) ?? []].flat();
  }

  group(name: string): Fields {
    return new Fields(this.value(name));
  }

  /** What nobody asked for, or could not be read as asked, so that it can be kept. */
  rest(): Plain {
    return Object.fromEntries(
      Object.entries(this.raw).filter(([key, value]) => !this.used.has(key) && value !== null),
    );
  }

  private take<T>(name: string, convert: (value: unknown) => T | undefined): T | undefined {
    const value = this.value(name);
    const converted = value === undefined ? undefined : convert(value);
    if (converted === undefined) this.used.delete(this.keys.get(foldKey(name)) ?? '');
    return converted;
  }
}

export function unlessEmpty(values: Plain): Plain | undefined {
  const set = Object.entries(values).filter(([, value]) => value !== undefined);
  return set.length > 0 ? Object.fromEntries(set) : undefined;
}

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The slower parser takes comments and trailing commas, and knows the line of a fault.
  }
  try {
    const tree = parseJsonTree(text, '');
    return tree && getNodeValue(tree);
  } catch (error) {
    const [, line, cause = messageOf(error)] = /^:(\d+): (.*)/.exec(messageOf(error)) ?? [];
    throw new DamagedRecord(file, Number(line) || undefined, `It is ${cause}`);
  }
}

function parseYaml(text: string, file: string): unknown {
  const lineCounter = new LineCounter();
  const document = parseYamlDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const [error] = document.errors;
  if (error)
    throw new DamagedRecord(
      file,
      lineCounter.linePos(error.pos[0]).line,
      `It is not valid YAML: ${error.message}.`,
    );
  return document.toJS();
}

/** A JSON or YAML file, by its ending, that holds one object. */
export function readFields(file: string): Fields {
  const value = (/\.ya?ml$/i.test(file) ? parseYaml : parseJson)(readTextFile(file) ?? '', file);
  if (isPlain(value)) return new Fields(value);
  throw new DamagedRecord(
    file,
    1,
    value === undefined || value === null ? 'It is empty.' : 'It does not hold a set of keys.',
  );
}
