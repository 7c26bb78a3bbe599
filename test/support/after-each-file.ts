import { afterAll, vi } from 'vitest';

// Test files share a process, so each leaves it as it found it.
afterAll(() => void vi.useRealTimers().unstubAllEnvs().unstubAllGlobals().restoreAllMocks());
