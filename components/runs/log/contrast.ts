export type Rgb = readonly number[];

/** WCAG's least contrast for small text. */
const LEGIBLE = 4.5;
const BLACK = [0, 0, 0];
const WHITE = [255, 255, 255];

function luminance(colour: Rgb): number {
  const [red = 0, green = 0, blue = 0] = colour.map((level) =>
    level <= 10 ? level / 255 / 12.92 : ((level / 255 + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

export function contrast(one: Rgb, other: Rgb): number {
  const levels = [luminance(one) + 0.05, luminance(other) + 0.05];
  return Math.max(...levels) / Math.min(...levels);
}

/** The text's colour, moved towards white or black just until it can be read on the fill. */
export function legible(text: Rgb, fill: Rgb): Rgb {
  const goal = contrast(WHITE, fill) > contrast(BLACK, fill) ? WHITE : BLACK;
  for (let tenths = 0; tenths < 10; tenths += 1) {
    const mixed = text.map((level, at) =>
      Math.round(level + (((goal[at] ?? 0) - level) * tenths) / 10),
    );
    if (contrast(mixed, fill) >= LEGIBLE) return mixed;
  }
  return goal;
}
