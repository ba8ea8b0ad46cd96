import Anser from 'anser';
import type { CSSProperties } from 'react';
import { plainText } from '@/lib/domain/text';
import { legible, type Rgb } from './contrast';
import { patternFor, STYLE_SEQUENCE } from './log-buffer';

export interface Span {
  text: string;
  style: CSSProperties;
  marked: boolean;
}

/** A log is dark in both themes, since programs choose their colours for a dark terminal. */
const NAMED: Record<string, [text: string, fill: string]> = {
  black: ['#9498a6', '#000000'],
  red: ['#ff8b8b', '#8f1d26'],
  green: ['#6fd99a', '#14572f'],
  yellow: ['#ecc66b', '#614a0b'],
  blue: ['#8db4ff', '#1f428f'],
  magenta: ['#dba2f7', '#6b2a8a'],
  cyan: ['#6fd5e0', '#0f535c'],
  white: ['#ececf0', '#4a4d58'],
};

/** Those of `terminal` in globals.css. */
const PLAIN = { text: '#dcdde3', fill: '#0e0f12' };

const fromHex = (hex: string): Rgb => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

/** One of xterm's colours from 16 to 255: a 6×6×6 cube, then greys. */
function paletteColour(index: number): Rgb {
  if (index >= 232) return Array<number>(3).fill(8 + (index - 232) * 10);
  return [36, 6, 1].map((step) => {
    const value = Math.floor((index - 16) / step) % 6;
    return value === 0 ? 0 : 55 + value * 40;
  });
}

function colour(name: string | null, trueColour: string | null, use: 0 | 1): Rgb | undefined {
  if (!name) return undefined;
  if (name === 'ansi-truecolor') return trueColour?.split(',').map(Number);
  const last = name.slice(name.lastIndexOf('-') + 1);
  if (name.startsWith('ansi-palette')) return paletteColour(Number(last));
  const named = NAMED[last]?.[use];
  return named ? fromHex(named) : undefined;
}

function styleOf(entry: Anser.AnserJsonEntry): CSSProperties {
  const has = (decoration: Anser.DecorationName): boolean => entry.decorations.includes(decoration);
  const css = (rgb: Rgb | undefined): string | undefined => rgb && `rgb(${rgb.join(',')})`;
  const fill = colour(entry.bg, entry.bg_truecolor, 1);
  const text =
    colour(entry.fg ?? (has('dim') ? 'ansi-black' : null), entry.fg_truecolor, 0) ??
    (fill && fromHex(PLAIN.text));
  return {
    color: css(text && legible(text, fill ?? fromHex(PLAIN.fill))),
    backgroundColor: css(fill),
    fontWeight: has('bold') ? 600 : undefined,
    fontStyle: has('italic') ? 'italic' : undefined,
    textDecoration: has('underline') ? 'underline' : undefined,
  };
}

/** Each change of style is an element to draw, so the rest of a line keeps the last of these. */
const MOST_STYLES = 500;

function keepOnlyStyles(text: string): string {
  const parts = text.split(new RegExp(`(${STYLE_SEQUENCE.source})`));
  return parts
    .map((part, index) => (index % 2 && index < 2 * MOST_STYLES ? part : plainText(part)))
    .join('');
}

/** A line as styled pieces of text. Where `words` occur they are marked, across colours too. */
export function spansOf(styled: string, words = ''): Span[] {
  const entries = Anser.ansiToJson(keepOnlyStyles(styled), {
    use_classes: true,
    remove_empty: true,
  });
  const plain = entries.map(({ content }) => content).join('');
  const marked = new Uint8Array(plain.length);
  for (const match of words ? plain.matchAll(patternFor(words)) : []) {
    marked.fill(1, match.index, match.index + match[0].length);
  }

  const spans: Span[] = [];
  let start = 0;
  for (const entry of entries) {
    const style = styleOf(entry);
    const end = start + entry.content.length;
    for (let at = start + 1; at <= end; at += 1) {
      if (at < end && marked[at] === marked[start]) continue;
      spans.push({ text: plain.slice(start, at), style, marked: marked[start] === 1 });
      start = at;
    }
  }
  return spans;
}
