import { createHash } from 'node:crypto';
import { expect, test } from '@playwright/test';
import { freePorts } from '../scripts/services/process.mjs';
import {
  hasNginx,
  hasTinyproxy,
  startForwardProxy,
  startNginx,
} from '../test/support/real-proxies';
import { Sandbox } from '../test/support/sandbox';
import { startServer } from '../test/support/server';
import {
  createPostgresDatabase,
  createStorageUrl,
  hasPostgres,
  hasS3,
} from '../test/support/services';
import { approveInBrowser, enrol, PIPELINE } from './support/main-job';

test.skip(!hasPostgres || !hasS3, 'PostgreSQL and S3 are not running');
test.skip(!hasNginx || !hasTinyproxy, 'nginx and tinyproxy are not installed');
test.use({ ignoreHTTPSErrors: true });

test("an approval crosses two replicas on PostgreSQL and S3, behind the manual's nginx", async ({
  page,
}) => {
  const sandbox = new Sandbox({
    '.waypost/agents/ship.yaml': PIPELINE['.waypost/agents/ship.yaml'].replace(
      '[plan.md]',
      '[plan.md, large.txt]',
    ),
    // Over nginx's own limit for a body.
    'large.txt': 'A line of a large report\n'.repeat(60_000),
  });
  const [port] = await freePorts(1);
  const url = `https://localhost:${port}`;
  const database = await createPostgresDatabase();
  const env = {
    DATABASE_URL: database.url,
    WAYPOST_STORAGE_URL: createStorageUrl(),
    WAYPOST_PUBLIC_URL: url,
    WAYPOST_TRUSTED_PROXIES: '1',
    WAYPOST_METRICS_TOKEN: 'monitor',
  };
  const replicas = await Promise.all([startServer({ env }), startServer({ env })]);
  const nginx = await startNginx(port, [replicas[0].port, replicas[1].port]);
  const office = await startForwardProxy();
  try {
    const { signInUrl, link } = await enrol(replicas[0]);
    // The laptop is behind a forward proxy, which tunnels its TLS.
    Object.assign(sandbox.env, link, { WAYPOST_URL: url, HTTPS_PROXY: office.url });
    const untrusting = await sandbox.run(['sync']);
    expect(untrusting.output).toMatch(/through the proxy .*certificate.*NODE_EXTRA_CA_CERTS/s);
    sandbox.env.NODE_EXTRA_CA_CERTS = nginx.cert;

    const run = sandbox.start(['run', 'ship', 'Add a discount']);
    await approveInBrowser(page, signInUrl);
    expect(await run.done).toMatchObject({ code: 0 });
    expect(sandbox.exists('shipped.txt')).toBe(true);
    expect(office.log()).toContain(`CONNECT localhost:${port}`);

    expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);
    const anonymous = await page.request.get(`${url}/api/metrics`);
    expect(anonymous.status()).toBe(401);
    expect(anonymous.headers()).toHaveProperty('strict-transport-security');
    for (const replica of replicas) {
      const headers = { authorization: 'Bearer monitor' };
      const monitor = await fetch(`${replica.url}/api/metrics`, { headers });
      expect(await monitor.text()).toMatch(/route="\/api\/[^"]*project[^"]*",status="200"/);
    }

    // With one replica gone, nginx sends everything to the other.
    await replicas[0].kill();
    await sandbox.ok(['task', 'add', 'After the failure']);
    await sandbox.ok(['sync'], { env: { https_proxy: await office.overTls(nginx) } });
    const blob = createHash('sha256').update(sandbox.read('large.txt')).digest('hex');
    const large = await page.request.get(`${url}/api/v1/projects/shop/blobs/${blob}`);
    expect((await large.body()).length).toBe(sandbox.read('large.txt').length);
    await page.goto(`${url}/shop/tasks`);
    await expect(page.getByRole('link', { name: 'After the failure' })).toBeVisible();
  } finally {
    await page.close();
    await Promise.all([
      sandbox.remove(),
      ...[nginx, office, ...replicas].map((each) => each.stop()),
    ]);
    await database.drop();
  }
});
