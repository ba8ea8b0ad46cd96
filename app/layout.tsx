import type { Metadata, Viewport } from 'next';
import { cookies } from 'next/headers';
import type { ReactNode } from 'react';
import { QueryProvider } from '@/components/live/query-provider';
import { parseTheme, THEME_COOKIE, type Theme } from '@/components/shell/theme';
import '@fontsource-variable/inter/wght.css';
import '@fontsource-variable/inter/wght-italic.css';
import '@fontsource-variable/jetbrains-mono/wght.css';
import './globals.css';

// Every page carries its request's script nonce, so none can be built ahead.
export const dynamic = 'force-dynamic';

export const metadata: Metadata = {
  title: { default: 'Waypost', template: '%s · Waypost' },
  robots: { index: false },
  manifest: '/manifest.webmanifest',
  icons: { icon: '/icon.svg', apple: '/apple-touch-icon.png' },
  appleWebApp: { title: 'Waypost', statusBarStyle: 'default' },
};

/** `--color-canvas`, which an installed app's own bars take on. */
const CANVAS = { light: '#fcfcfd', dark: '#111215' };

// A cookie rather than a script, so that the first paint already has the right colours.
const chosenTheme = async (): Promise<Theme> =>
  parseTheme((await cookies()).get(THEME_COOKIE)?.value);

export async function generateViewport(): Promise<Viewport> {
  const theme = await chosenTheme();
  const bySystem = Object.entries(CANVAS).map(([scheme, color]) => ({
    media: `(prefers-color-scheme: ${scheme})`,
    color,
  }));
  return { themeColor: theme === 'system' ? bySystem : CANVAS[theme] };
}

export default async function RootLayout({
  children,
}: {
  children: ReactNode;
}): Promise<ReactNode> {
  return (
    <html lang="en" data-theme={await chosenTheme()}>
      <body>
        <QueryProvider>{children}</QueryProvider>
      </body>
    </html>
  );
}
