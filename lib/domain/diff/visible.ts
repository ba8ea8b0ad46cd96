const nameOf = (character: string): string =>
  `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}⟩`;

/**
 * Spells out control characters, and those that reorder or hide text. Obeyed or dropped, they could
 * make code read as other code. Tabs and line feeds stay.
 */
export function spellOutHidden(text: string): string {
  return text.replace(
    /[^\P{Cc}\t\n]|[\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/gu,
    nameOf,
  );
}

/**
 * For a command, where a space that is none or a joiner changes what runs. Every odd part names one
 * character that cannot be seen. Plain spaces, tabs and line feeds stay.
 */
export function splitAtUnseen(text: string): string[] {
  return text
    .split(/(?![ \t\n])([\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u)
    .map((part, index) => (index % 2 === 0 ? part : nameOf(part)));
}
