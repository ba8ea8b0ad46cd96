// Guards to start from. One that is added is a copy, so an upgrade never changes what a project guards.
import type { Guard } from '../model';

export interface ReadySet {
  title: string;
  guard: Guard;
}

/** Every program with every ending. */
const each = (programs: string, ...endings: string[]): string[] =>
  programs.split(' ').flatMap((program) => endings.map((ending) => `${program} ${ending}`));

export const READY_SETS: ReadySet[] = [
  {
    title: 'History rewrites',
    guard: {
      name: 'history',
      command: [
        ...each('git', 'push --force*', 'push -f', 'push +*', 'push --mirror', 'push --prune'),
        ...each('git', 'push --delete', 'push -d', 'push :*', 'reset --hard', 'clean -f'),
        ...each('git', 'clean --force', 'branch -D', 'branch --delete --force', 'branch -df'),
        ...each(
          'git',
          'update-ref -d',
          'filter-branch',
          'filter-repo',
          'reflog expire',
          'stash clear',
        ),
        'git-filter-repo',
      ],
    },
  },
  {
    title: 'Publishing and deploying',
    guard: {
      name: 'publish',
      command: [
        ...each('npm pnpm yarn bun cargo poetry uv mvn gradle* wrangler', 'publish'),
        ...each('npm pnpm yarn bun make mvn', 'deploy'),
        ...['npm unpublish', 'twine upload', 'gem push', 'dotnet nuget push'],
        ...['docker push', 'docker --push', 'podman push', 'gh release create', 'gh pr merge'],
        ...each('vercel netlify', '--prod'),
        ...each('vercel netlify fly flyctl wrangler firebase gcloud serverless cdk sam', 'deploy'),
        ...each('terraform tofu kubectl', 'apply'),
        ...['pulumi up', 'helm install', 'helm upgrade'],
      ],
    },
  },
  {
    title: 'Destructive database and cloud commands',
    guard: {
      name: 'destructive',
      command: [
        ...each('psql mysql mariadb sqlite3', '"*drop *"', '"*truncate *"', '"*delete from*"'),
        ...['dropdb', 'mysqladmin drop', 'pg_restore --clean', 'redis-cli flush*'],
        ...each('mongo*', '*.drop*', '*.deleteMany*'),
        ...['prisma migrate reset', 'prisma --force-reset', 'prisma --accept-data-loss'],
        ...each('rails rake', 'db:drop*', 'db:reset*'),
        ...['supabase db reset', 'heroku pg:reset', 'heroku *:destroy'],
        ...each('terraform tofu pulumi cdk fly flyctl', 'destroy'),
        ...each('terraform tofu', 'apply -destroy'),
        ...each('aws', 'delete-*', 'terminate-*', 's3 rm', 's3 rb', 's3 sync --delete'),
        ...each('kubectl gcloud az', 'delete'),
        ...['gsutil rm', 'gcloud storage rm', 'helm uninstall', 'gh repo delete'],
        ...each('docker', 'volume rm', 'volume prune', 'system prune'),
      ],
    },
  },
];
