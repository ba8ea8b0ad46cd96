// `JSON.parse` takes its time by the values and by their depth, which bytes alone do not bound.
const [QUOTE, BACKSLASH, COMMA, SPACE] = [0x22, 0x5c, 0x2c, 0x20];
const OPENS = [0x5b, 0x7b];
const CLOSES = [0x5d, 0x7d];

function endOfString(json: Uint8Array, start: number): number {
  let at = start + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}

/**
 * Empties, in place, each list or object that is deeper than `levels`, so that it is quick to parse
 * and still too deep. Returns about how many values are left.
 */
export function flatten(json: Uint8Array, levels: number): number {
  let [depth, values, emptyFrom] = [0, 1, 0];
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = endOfString(json, at);
    else if (byte === COMMA) values += depth > levels ? 0 : 1;
    else if (byte === OPENS[0] || byte === OPENS[1]) {
      if (++depth <= levels) values += 1;
      else if (depth === levels + 1) emptyFrom = at + 1;
    } else if ((byte === CLOSES[0] || byte === CLOSES[1]) && depth-- === levels + 1) {
      json.fill(SPACE, emptyFrom, at);
    }
  }
  if (depth > levels) json.fill(SPACE, emptyFrom);
  return values;
}
