// What the doctor finds. docs/reference/cli.md describes it, as it is also the JSON.
import { capitalized } from '../base/capitalized';
import type { JudgedSite } from './verdict';

/** Best first. `limited` is for what is approximate or missing, and `failed` for what is broken. */
export const STATUSES = ['ok', 'limited', 'failed'] as const;
export type Status = (typeof STATUSES)[number];

export interface Check {
  readonly name:
    | 'node'
    | 'variables'
    | 'engine'
    | 'timing'
    | 'recording'
    | 'known-answer'
    | 'memory'
    | 'continuous'
    | 'attach';
  readonly status: Status;
  /** Stable, unlike the texts. Absent if all is well. */
  readonly code?: string;
  readonly message: string;
  readonly fix?: string;
  /** For `known-answer`. */
  readonly sites?: readonly JudgedSite[];
}

export interface Diagnosis {
  /** The worst of the checks. */
  readonly status: Status;
  readonly node: string;
  readonly platform: string;
  readonly arch: string;
  /** Null if none ran. */
  readonly engine: string | null;
  readonly checks: readonly Check[];
}

export function sentence(clause: string): string {
  return `${capitalized(clause).replace(/\.$/, '')}.`;
}
