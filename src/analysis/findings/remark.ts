import type { Notice } from '../../profile/model';

export interface Remark extends Notice {
  /** The share of samples that it is about. */
  readonly fraction: number;
}
