// A browser's text field knows one kind of line end and no byte order mark. The file keeps its own.
import { diffLines } from './lines';

const BOM = '\uFEFF';
const END = /\r\n|\r|\n/g;

const linesOf = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];

export function forEditing(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(END, '\n');
}

/** Lines that were left alone keep their bytes. The others end as most of the file's lines do. */
export function afterEditing(original: string, typed: string): string {
  const mark = original.startsWith(BOM) ? BOM : '';
  const before = linesOf(original.slice(mark.length));
  const ends = original.match(END) ?? [];
  const count = (end: string): number => ends.filter((each) => each === end).length;
  const usual = ['\n', '\r\n', '\r'].reduce((best, end) => (count(end) > count(best) ? end : best));
  const after = linesOf(forEditing(typed));
  let [text, at] = [mark, 0];
  for (const edit of diffLines(
    before.map((line) => line.replace(END, '\n')),
    after,
  )) {
    text += before.slice(at, edit.oldStart).join('');
    text += after.slice(edit.newStart, edit.newEnd).join('').replaceAll('\n', usual);
    at = edit.oldEnd;
  }
  return text + before.slice(at).join('');
}
