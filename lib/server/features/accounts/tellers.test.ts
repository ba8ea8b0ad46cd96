import { expect, test } from 'vitest';
import { onEachDatabase } from '@/test/support/database';
import { newPerson, newProject } from '@/test/support/team';
import { db } from '../../store/db';
import { OPERATOR } from '../audit/record';
import { removeMember } from './members';
import { listTellers, setTeller } from './tellers';

onEachDatabase(() => {
  test('a permission to message agents is for members, is audited once, and ends with the membership', async () => {
    const { id: projectId, slug, developer } = await newProject('http://localhost');
    const [ben, viewer] = [await newPerson(slug, 'member'), await newPerson(slug, 'viewer')];
    const seat = { projectId, userId: developer.id };
    const set = (tellerId: string, isAllowed = true) =>
      setTeller(seat, { tellerId, isAllowed }, OPERATOR);

    await expect(set(viewer.id)).rejects.toThrow('is a viewer');
    await expect(set('a-stranger')).rejects.toThrow('not a member');
    for (const isAllowed of [true, true, false, true]) await set(ben.id, isAllowed);
    expect(await listTellers(seat)).toEqual([ben.id]);
    const where = { projectId, action: { startsWith: 'teller.' } };
    expect(await db().auditEntry.count({ where })).toBe(3);

    await removeMember({ projectId, userId: ben.id }, OPERATOR);
    expect(await listTellers(seat)).toEqual([]);
  });
});
