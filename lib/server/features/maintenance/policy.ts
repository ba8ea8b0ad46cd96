// How long a project keeps finished work, and how much it may store.
import { z } from 'zod';
import { changesOf } from '@/lib/domain/form-changes';
import { formatBytes } from '@/lib/domain/format';
import { plural } from '@/lib/domain/text';
import { db, lockProject, transaction, type Tx } from '../../store/db';
import { audit, OPERATOR, type Author } from '../audit/record';

export const policySchema = z.object({
  /** Null keeps everything. */
  retentionDays: z.int().min(1).max(36_500).nullable(),
  /** For artifacts and shared files. Null sets no limit. */
  quotaBytes: z.int().positive().nullable(),
});
export type Policy = z.infer<typeof policySchema>;

const GIB = 1024 ** 3;

/** The policy in the units of its form. */
export const typedPolicySchema = z.object({
  retentionDays: policySchema.shape.retentionDays,
  quotaGb: z
    .number()
    .positive('A quota is more than 0 GB.')
    .max(1_000_000, 'A quota is at most 1,000,000 GB. For no limit, leave it empty.')
    .nullable(),
});
export type TypedPolicy = z.infer<typeof typedPolicySchema>;

export function typedPolicy({ retentionDays, quotaBytes }: Policy): TypedPolicy {
  return { retentionDays, quotaGb: quotaBytes && Number((quotaBytes / GIB).toPrecision(6)) };
}

export interface Usage {
  bytes: number;
  blobs: number;
  runs: number;
}

export async function readPolicy(projectId: string, tx: Tx = db()): Promise<Policy> {
  const row = await tx.projectStorage.findUnique({ where: { projectId } });
  return { retentionDays: row?.retentionDays ?? null, quotaBytes: row?.quotaBytes ?? null };
}

async function store(tx: Tx, projectId: string, policy: Policy, by: Author): Promise<void> {
  const values = policySchema.parse(policy);
  const kept = values.retentionDays ? `for ${plural(values.retentionDays, 'day')}` : 'forever';
  const quota = values.quotaBytes ? `a quota of ${formatBytes(values.quotaBytes)}` : 'no quota';
  await tx.projectStorage.upsert({
    where: { projectId },
    create: { projectId, ...values },
    update: values,
  });
  await audit(tx, projectId, by, 'project.changed', `Keeps finished work ${kept}, with ${quota}`);
}

export function savePolicy(
  projectId: string,
  policy: Policy,
  by: Author = OPERATOR,
): Promise<void> {
  return transaction((tx) => store(tx, projectId, policy, by));
}

export function editPolicy(
  projectId: string,
  { seen, ...wanted }: TypedPolicy & { seen: TypedPolicy },
  by: Author,
): Promise<void> {
  return transaction(async (tx) => {
    await lockProject(tx, projectId);
    const policy = await readPolicy(projectId, tx);
    const changes = changesOf(typedPolicy(policy), wanted, seen);
    if (Object.keys(changes).length === 0) return;
    const { quotaGb, ...days } = changes;
    const quotaBytes =
      quotaGb === undefined ? policy.quotaBytes : quotaGb && Math.ceil(quotaGb * GIB);
    await store(tx, projectId, { ...policy, ...days, quotaBytes }, by);
  });
}

export async function readUsage(projectId: string): Promise<Usage> {
  const [storage, blobs, runs] = await Promise.all([
    db().projectStorage.findUnique({ where: { projectId } }),
    db().blob.count({ where: { projectId, key: { not: null } } }),
    db().run.count({ where: { projectId } }),
  ]);
  return { bytes: storage?.usedBytes ?? 0, blobs, runs };
}
