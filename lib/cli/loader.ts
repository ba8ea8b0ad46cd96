// The CLI's entry file. A quick command is spread over dozens of small chunks, and `require` spends
// longer on finding and compiling each than the command spends on its work. This reads them
// directly, with the bytecode that the build left for this version of Node. It writes nothing.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

const requireOutside = createRequire(__filename);
const bytecodeFolder = join(__dirname, `bytecode-${process.version}-${process.arch}`);
const modules = new Map<string, { exports: unknown }>();

function evaluate(name: string, module: { exports: unknown }): void {
  const [filename, bytecode] = [join(__dirname, name), join(bytecodeFolder, name)];
  // V8 compiles the source as usual if it has no bytecode, or bytecode made under other flags.
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  script.runInThisContext()(module.exports, load, module, filename, __dirname);
}

function load(id: string): unknown {
  const known = modules.get(id);
  if (known) return known.exports;
  const isChunk = id.startsWith('./');
  const module = { exports: isChunk ? {} : (requireOutside(id) as unknown) };
  modules.set(id, module);
  try {
    if (isChunk) evaluate(id, module);
  } catch (error) {
    modules.delete(id);
    throw error;
  }
  return module.exports;
}

/** A version manager can pick any Node, so this file alone is built for old ones too. */
function refuseOldNode(): void {
  const problem = `Waypost needs Node.js 20.20 or later, and ${process.execPath} is ${process.version}.`;
  const hint = 'Choose a newer Node.js for this folder, or start Waypost with one.';
  if (process.argv[2] !== 'hook') {
    process.stderr.write(`error: ${problem}\n${hint}\n`);
    process.exitCode = 1;
    return;
  }
  const message = `${problem} Nothing is recorded, and guards may not hold. ${hint}`;
  // Once for each conversation, as it starts. Cursor has names of its own.
  process.stdin.once('data', (payload) => {
    const first = /"hook_event_name":\s*"([Ss])essionStart"/.exec(String(payload))?.[1];
    const key = first === 'S' ? 'systemMessage' : 'user_message';
    if (first) process.stdout.write(`${JSON.stringify({ [key]: message })}\n`);
    process.stdin.destroy();
  });
}

// A guard that may still work is better than none.
const isGuard = process.argv[2] === 'hook' && process.argv[3] === 'guard';
if (parseInt(process.versions.node) < 20 && !isGuard) refuseOldNode();
else load('./main.cjs');
