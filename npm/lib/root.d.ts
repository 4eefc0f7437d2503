// What only the package's root exports.

export type * from './documents.js';
export type { AuditOptions, Bytes, DigestKit, ProofOptions, Reader } from './signatures.js';

/** Bad input. Each module throws its own subclass, and the message names the field at fault. */
export class AgentkitError extends Error {}

export interface RunOptions {
  /** What `-` reads. By default, nothing. */
  stdin?: string | Uint8Array;
  /** By default, this process's working directory. */
  cwd?: string;
  /** The whole environment. By default, this process's. */
  env?: Record<string, string | undefined>;
  /** Interrupts the command as Ctrl-C would: its running check is ended, and not recorded. */
  signal?: AbortSignal;
}

export interface RunResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** Runs `agentkit ...argv` in this process. A command that fails resolves too, with its exit code. Node only. */
export function run(argv: readonly string[], options?: RunOptions): Promise<RunResult>;
