// The Markdown parser's time grows with the square of a paragraph's marks, and deep nesting
// overflows its stack. Either would take down a page that someone needs for a decision.

const LONGEST = 100_000;
/** About 1,400 marks in one paragraph, which takes a fifth of a second at worst. */
const MARK_BUDGET = 2_000_000;
/** Its time also grows quickly with the lines, cells and spans of a whole text. */
const MOST = { lines: 3000, signs: 10_000 };

const SIGN = /[|`<>&@\\*[]|[-+.)] /g;
const DEEPLY_NESTED = /^(?:[ \t]*(?:>|[-*+][ \t]|\d+[.)][ \t])){40}/m;
const BETWEEN_BLOCKS = /\n(?=[ \t]*\r?\n|[ \t]{0,3}[-*+] \S)/;
/** An underscore inside a word, as in `snake_case`, is no mark. */
const MARK = /[*[\]~]|<[!?]|(?<![a-z\d])_|_(?![a-z\d])/gi;

export function isCheapToParse(text: string): boolean {
  if (text.length > LONGEST || /[ \t]{500}/.test(text) || DEEPLY_NESTED.test(text)) return false;
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  if (count(/\r\n?|\n/g) > MOST.lines || count(SIGN) > MOST.signs) return false;
  const marks = text.split(BETWEEN_BLOCKS).map((block) => block.match(MARK)?.length ?? 0);
  return marks.reduce((cost, inBlock) => cost + inBlock ** 2, 0) <= MARK_BUDGET;
}
