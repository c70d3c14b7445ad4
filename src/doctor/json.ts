// What `profiler doctor --json` prints.
import { firstRows } from '../base/cut-lists';
import { type Bounded, bounded, firstBy } from '../json/bounded';
import { pick } from '../json/brief-parts';
import { fitted } from '../json/fitting';
import { type Check, type Diagnosis, STATUSES } from './check';

interface VersionedDiagnosis extends Diagnosis {
  /** Of this package. */
  readonly version: string;
}

interface BriefDiagnosis extends Omit<VersionedDiagnosis, 'checks'> {
  /** Those that are not `ok`, worst first. */
  readonly checks: readonly Omit<Check, 'sites'>[];
}

/** What `profiler doctor --json` prints. */
export type DoctorJson = Bounded<VersionedDiagnosis>;
/** What `profiler doctor --json --brief` prints. */
export type BriefDoctorJson = Bounded<BriefDiagnosis>;

const worstFirst = ({ status }: Check) => -STATUSES.indexOf(status);

export function doctorJson(diagnosis: Diagnosis, version: string, top?: number): DoctorJson {
  const checks = firstBy(diagnosis.checks, top ?? Infinity, diagnosis.checks.map(worstFirst));
  return bounded<VersionedDiagnosis>({ version, ...diagnosis, checks }, top);
}

export function briefDoctorJson(diagnosis: Diagnosis, version: string, top?: number): BriefDoctorJson {
  const sorted = diagnosis.checks.toSorted((a, b) => worstFirst(a) - worstFirst(b));
  const faults = sorted.filter(({ status }) => status !== 'ok').length;
  const checks = firstRows(sorted, faults, (check) =>
    pick(check, 'name', 'status', 'code', 'message', 'fix'),
  );
  return fitted<BriefDiagnosis>({ version, ...diagnosis, checks }, top);
}
