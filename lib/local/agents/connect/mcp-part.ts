import { parse, TomlError } from 'smol-toml';
import { CLIENTS, type ClientName } from '@/lib/domain/clients';
import { withVariables } from './gemini-environment';
import { addAt, jsonProblem, removeAt, removeIfEmpty, valueAt } from './json-text';
import { EMPTY_JSON, isRecord, unlessEmpty, type Part } from './part';

const SERVER = ['mcpServers', 'waypost'];

const OWN_VARIABLES =
  '"WAYPOST_HOME", "WAYPOST_RUN_ID", "WAYPOST_STAGE", "WAYPOST_AGENT", "WAYPOST_URL", "WAYPOST_TOKEN", "WAYPOST_PROJECT", "XDG_DATA_HOME"';
const NETWORK_VARIABLES =
  '"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy", "NODE_EXTRA_CA_CERTS"';

/** Codex gives an MCP server only the variables that its entry names. */
const CODEX_TABLE = `[mcp_servers.waypost]
command = "waypost"
args = ["mcp"]
env_vars = [${OWN_VARIABLES}, ${NETWORK_VARIABLES}]
`;

/** An entry of that name which runs something else is the person's own. */
const isOurs = (entry: unknown): boolean => isRecord(entry) && entry.command === 'waypost';

function jsonPart(name: ClientName): Part {
  // Cursor may start a server outside the project.
  const where = name === 'cursor' ? ['--workspace', '${workspaceFolder}'] : [];
  const entry = { command: 'waypost', args: ['mcp', ...where] };
  const isIn = (text: string): boolean => valueAt(text, SERVER) !== undefined;
  const upgraded = (text: string): string => {
    const { command, args } = (valueAt(text, SERVER) ?? {}) as Record<string, unknown>;
    const runsWaypost = JSON.stringify([command, args]).includes('waypost');
    return name === 'gemini' && runsWaypost ? withVariables(text, SERVER) : text;
  };
  return {
    name: 'MCP server',
    file: CLIENTS[name].mcpFile,
    problem(text) {
      const servers = valueAt(text, ['mcpServers']);
      const odd = servers !== undefined && !isRecord(servers);
      return jsonProblem(text || EMPTY_JSON) ?? (odd ? '"mcpServers" is not an object' : undefined);
    },
    isIn,
    missedUntilUpgrade: (text) =>
      upgraded(text) === text ? [] : ['answers to approvals where the token is in WAYPOST_TOKEN'],
    add: (text) => upgraded(isIn(text) ? text : addAt(text || EMPTY_JSON, SERVER, entry)),
    remove: (text) =>
      isOurs(valueAt(text, SERVER))
        ? unlessEmpty(removeIfEmpty(removeAt(text, SERVER), ['mcpServers']))
        : text,
  };
}

function tomlProblem(text: string): string | undefined {
  try {
    parse(text);
    return undefined;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const reason = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    return `${reason} on line ${error.line}`;
  }
}

function tomlEntry(text: string): unknown {
  const servers = parse(text).mcp_servers;
  return isRecord(servers) ? servers.waypost : undefined;
}

function addTable(text: string): string {
  if (tomlEntry(text) !== undefined)
    return text.replace(`[${OWN_VARIABLES}]`, `[${OWN_VARIABLES}, ${NETWORK_VARIABLES}]`);
  const table = text === '' ? CODEX_TABLE : `${text.endsWith('\n') ? '' : '\n'}\n${CODEX_TABLE}`;
  return text + (text.includes('\r\n') ? table.replaceAll('\n', '\r\n') : table);
}

/** Removes the server's table and its subtables, with the blank line before each. Comments stay. */
function removeTable(text: string): string {
  if (!isOurs(tomlEntry(text))) return text;
  const kept: string[] = [];
  let inside = false;
  for (const line of text.split(/(?<=\n)/)) {
    if (/^\s*\[/.test(line)) {
      inside = /^\s*\[\s*mcp_servers\s*\.\s*["']?waypost["']?\s*[.\]]/.test(line);
      if (inside && kept.at(-1)?.trim() === '') kept.pop();
    }
    if (!inside || /^\s*(#|$)/.test(line)) kept.push(line);
  }
  return kept.join('');
}

const codexPart: Part = {
  name: 'MCP server',
  file: CLIENTS.codex.mcpFile,
  problem: (text) =>
    tomlProblem(text) ??
    (tomlProblem(addTable(text)) && '"mcp_servers" is written inline, so no table can follow it'),
  isIn: (text) => tomlEntry(text) !== undefined,
  add: addTable,
  remove: removeTable,
};

export function mcpPart(name: ClientName): Part {
  return name === 'codex' ? codexPart : jsonPart(name);
}
