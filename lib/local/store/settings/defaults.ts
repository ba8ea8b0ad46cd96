import type { Guard, Price } from '@/lib/domain/model';

export const DEFAULT_SETTINGS = {
  /** Only an offer, which `join` shows. Empty means none. */
  server: { url: '', project: '' },
  execution: {
    stages: {
      enabled: true,
      defaultTimeout: 1_800_000,
      checkpointPath: '.waypost/checkpoints',
      autoSaveCheckpoint: true,
      cleanupAfterDays: 7,
      retry: { defaultMaxRetries: 1, defaultRetryDelay: 2000 },
      prompts: { timeout: 600_000, autoConfirm: false, locale: 'en' },
      progress: { updateInterval: 2000, syntheticProgress: true },
    },
  },
  checkpoints: {
    /** Empty means under WAYPOST_HOME. */
    storageDir: '',
    maxFileSize: 1024 ** 3,
    maxFiles: 200_000,
    maxTotalSize: 20 * 1024 ** 3,
  },
  handoffs: {
    folder: 'quality_reports/checkpoints',
    plans: 'quality_reports/plans',
    workLogs: 'quality_reports/session_logs',
  },
  lessons: { file: 'MEMORY.md', personalFile: '.waypost/personal/MEMORY.md' },
  conversations: { keepWords: false, keepCommands: true },
  guards: [] as Guard[],
  prices: {} as Record<string, Omit<Price, 'model'>>,
  brief: { maxChars: 8000 },
};

export type Settings = typeof DEFAULT_SETTINGS;
