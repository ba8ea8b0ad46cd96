import { join } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { RunningServer } from '@/lib/server/http/serve';
import { DEFAULT_PORT } from '@/lib/server/port';
import { action, colours } from '../terminal';

interface Options {
  port: number;
  host: string;
  data?: string;
  dev?: boolean;
}

function parsePort(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= 65_535) return Number(value);
  throw new InvalidArgumentError('It must be a whole number from 0 to 65535.');
}

function announcement({ url, listening, dataDir, setupUrl }: RunningServer): string {
  const { bold, dim } = colours();
  return [
    `Waypost is ready at ${bold(url)}`,
    dim(`Listening on ${listening}, with its data in ${dataDir}`),
    ...(setupUrl
      ? ['', "Create the first owner's account with this one-time link:", `  ${setupUrl}`]
      : []),
  ].join('\n');
}

function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    let askedAt: number | undefined;
    const onSignal = (): void => {
      // A second Ctrl-C does not wait. Under npm, the first one arrives twice.
      if (askedAt !== undefined && Date.now() - askedAt > 500) process.exit(1);
      askedAt ??= Date.now();
      resolve();
    };
    process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  });
}

export function register(program: Command): void {
  program
    .command('serve')
    .description("start the team's dashboard")
    .addOption(
      new Option('--port <number>', 'the port; 0 takes any free one')
        .env('PORT')
        .default(DEFAULT_PORT)
        .argParser(parsePort),
    )
    .addOption(
      new Option('--host <address>', 'the address to listen on; 0.0.0.0 for all')
        .env('WAYPOST_HOST')
        .default('127.0.0.1'),
    )
    .option('--data <dir>', 'the folder for the database and files (or WAYPOST_DATA)')
    // For `npm run dev`.
    .addOption(new Option('--dev').hideHelp())
    .examples(
      'waypost serve',
      'WAYPOST_PUBLIC_URL=https://waypost.example.com waypost serve --data /var/lib/waypost',
    )
    .action(
      action(async (context, { port, host, data, dev }: Options) => {
        const { serve } = await import('@/lib/server/http/serve');
        const webDir = join(import.meta.dirname, dev ? '../..' : '../web');
        const threadFile = join(import.meta.dirname, 'entry/thread.js');
        // An empty host would mean every address.
        const server = await serve({
          port,
          host: host || '127.0.0.1',
          dataDir: data,
          webDir,
          threadFile,
          dev,
        });
        const stopped = stopSignal();
        const { url, dataDir, setupUrl } = server;
        context.result({ url, port: server.port, dataDir, setupUrl }, announcement(server));
        for (const warning of server.warnings) context.warn(warning);
        await stopped;
        await server.stop();
        // Next leaves timers behind.
        process.exit(0);
      }),
    );
}
