// Every command that a line could run, however a shell would reach it. Nothing is run, so both
// sides of a condition count, and so does the body of a function that nobody calls.
import { forEachChild, parse } from 'unbash';
import type { Assignment, Command, Redirection, SyntaxNode } from 'unbash';
import { fieldsIn, GAP, UNKNOWN, valuesOf, valuesOfParts, type Knowledge } from './words';
import { programOf, wrapped } from './wrappers';

export interface Invocation {
  /** Its base name, in lower case. Absent if only running the line would tell. */
  program?: string;
  args: string[];
  /** What the line itself puts on its stdin. */
  input: string[];
}

export interface Reading {
  commands: Invocation[];
  /** The targets of its redirections that write. */
  written: string[];
  /** The line, and lines within it, that could not be read to their end. */
  unread: string[];
}

/** Bounds the work on a line that is made to be slow. */
const MOST_WORK = 2_000_000;
const MOST_DEPTH = 12;

const plain = (text: string): string => text.replaceAll(UNKNOWN, '');

/** The parser goes over what is in parentheses once for each pair around it. */
function costOfParsing(line: string): number {
  let [depth, cost] = [0, line.length];
  for (const character of line) {
    if (character === '(') depth += 1;
    else if (character === ')') depth = Math.max(0, depth - 1);
    cost += Math.min(depth, 256) / 4;
  }
  return cost;
}

class Reader implements Knowledge {
  readonly reading: Reading = { commands: [], written: [], unread: [] };
  readonly variables: Map<string, string[]>;
  private readonly functions = new Map<string, SyntaxNode>();
  private readonly aliases = new Map<string, string>();
  private readonly seen = new Set<string>();
  private readonly lines: string[] = [];
  private work = 0;
  private depth = 0;

  constructor(variables: Record<string, string>) {
    const given = Object.entries({ IFS: ' ', ...variables });
    this.variables = new Map(given.map(([name, value]) => [name, [value]]));
  }

  giveUp(): void {
    const line = this.lines.at(-1) ?? '';
    if (!this.reading.unread.includes(line)) this.reading.unread.push(line);
  }

  private spend(work: number): void {
    if ((this.work += work) > MOST_WORK) throw new RangeError('The line is too involved.');
  }

  private within(work: () => void): void {
    if (this.depth >= MOST_DEPTH) return this.giveUp();
    this.depth += 1;
    work();
    this.depth -= 1;
  }

  read(line: string, input: string[] = []): void {
    this.spend(costOfParsing(line));
    this.lines.push(line);
    this.visit(parse(line.replaceAll(UNKNOWN, '${_unknown}')), input);
    this.lines.pop();
  }

  private set(name: string, values: string[]): void {
    this.variables.set(name, [...new Set([...values, ...(this.variables.get(name) ?? [])])]);
  }

  private assigned({ name, value, append }: Assignment): string[] {
    const isList = value.type === 'ArrayValue';
    const values = isList
      ? [value.elements.flatMap((word) => valuesOf(word, this)).join(GAP)]
      : valuesOf(value, this, true);
    const [before = ''] = append ? (this.variables.get(name) ?? []) : [];
    return values.map((end) => before + (isList && before ? GAP : '') + end);
  }

  private argsOf({ args }: Command): string[] {
    return args.flatMap((arg) =>
      arg.type === 'Word'
        ? valuesOf(arg, this).flatMap(fieldsIn)
        : this.assigned(arg).map((value) => `${arg.name}=${value}`),
    );
  }

  private inputOf(redirects: readonly Redirection[]): string[] {
    return redirects.flatMap((redirect) => {
      if (redirect.type === 'HereDoc') {
        const { parts, text } = redirect.body;
        return parts ? valuesOfParts(parts, this, true) : text;
      }
      if (!redirect.target) return [];
      if (redirect.type === 'HereString') return valuesOf(redirect.target, this, true);
      return redirect.operator === '<' ? this.substituted(redirect.target) : [];
    });
  }

  /** What `<(…)` in a word would give to read. */
  private substituted(node: SyntaxNode): string[] {
    const parts = node.type === 'Word' ? (node.parts ?? []) : [];
    return parts.flatMap((part) =>
      part.type === 'ProcessSubstitution' ? this.outputOf(part.script) : [],
    );
  }

  /** What a command prints, where it only repeats the line's own text. */
  outputOf(node: SyntaxNode | undefined): string {
    if (!node) return UNKNOWN;
    this.spend(10);
    if (node.type !== 'Command') {
      const outputs: string[] = [];
      forEachChild(node, (child) => void outputs.push(this.outputOf(child)));
      return outputs.join('\n');
    }
    const program = programOf(node.name?.value ?? '') ?? '';
    const args = this.argsOf(node).filter((arg, at) => at > 0 || !/^-[-neEvp]+$/.test(arg));
    if (program === 'cat' && args.length === 0) return this.inputOf(node.redirects).join('\n');
    if (/^(which|command|type)$/.test(program)) return args.at(-1) ?? UNKNOWN;
    if (program !== 'echo' && program !== 'printf') return UNKNOWN;
    const text = args.join(' ').replaceAll('\\n', '\n');
    return program === 'printf' ? text.replace(/%[sb]/g, '') : text;
  }

  private invoke([first = '', ...args]: string[], input: string[]): void {
    const key = JSON.stringify([first, args, input]);
    this.spend(key.length);
    if (this.seen.has(key)) return;
    this.seen.add(key);
    const program = programOf(first);
    this.reading.commands.push({ program, args: args.map(plain), input: input.map(plain) });

    const [body, alias] = [this.functions.get(first), this.aliases.get(first)];
    if (body || program === 'set') this.set('@', [args.filter((arg) => arg !== '--').join(GAP)]);
    if (body) this.within(() => this.visit(body, input));
    if (alias) this.within(() => this.read(`${alias} ${args.join(' ')}`));
    for (const arg of program === 'alias' || program === 'env' ? args : []) {
      const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(arg) ?? [];
      if (name && program === 'alias') this.aliases.set(name, value);
      else if (name) this.set(name, [value]);
    }
    if (program === 'read' && input.length > 0) {
      const values = [...input.flatMap((text) => text.split('\n')).filter(Boolean), UNKNOWN];
      for (const name of args.filter((arg) => /^\w+$/.test(arg))) this.set(name, values);
    }
    for (const inner of wrapped(program, args, input)) {
      if ('words' in inner) this.within(() => this.invoke(inner.words, input));
      // A script on stdin is not also the input of its own commands.
      else this.within(() => this.read(inner.line, input.includes(inner.line) ? [] : input));
    }
  }

  private visit(node: SyntaxNode, input: string[]): void {
    this.spend(5);
    if (node.type === 'Script' && 'errors' in node && node.errors?.length) this.giveUp();
    if (node.type === 'Function') this.functions.set(node.name.value, node.body);
    if (node.type === 'Assignment') this.set(node.name, this.assigned(node));
    if (node.type === 'For' || node.type === 'Select') {
      const listed = node.wordlist?.flatMap((word) => valuesOf(word, this).flatMap(fieldsIn));
      this.set(node.name.value, listed ?? [UNKNOWN]);
    }
    if (node.type === 'Redirect' && node.target && node.operator.includes('>'))
      this.reading.written.push(...valuesOf(node.target, this).map(plain));

    const piped = 'redirects' in node ? [...input, ...this.inputOf(node.redirects)] : [...input];
    forEachChild(node, (child) => {
      this.visit(child, node.type === 'Command' ? input : piped);
      // What stands between may pass its input on.
      if (node.type === 'Pipeline') piped.push(...[this.outputOf(child)].filter(plain));
    });
    if (node.type !== 'Command' || !node.name) return;
    const args = this.argsOf(node);
    piped.push(...node.args.flatMap((arg) => this.substituted(arg)));
    for (const name of valuesOf(node.name, this)) {
      this.invoke([...fieldsIn(name).filter(Boolean), ...args], piped);
    }
  }
}

/** `variables` are those whose values the line may be assumed to find. */
export function readLine(line: string, variables: Record<string, string> = {}): Reading {
  const reader = new Reader(variables);
  try {
    reader.read(line);
  } catch {
    // Too deep or too long for the parser or for us.
    reader.reading.unread.push(line);
  }
  return reader.reading;
}
