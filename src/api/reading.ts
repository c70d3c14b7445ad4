// What a Profile loads when it is first read.
import { SiteTable } from '../analysis/shares/call-sites';
import { type SampleChoice, select, type Selection } from '../analysis/shares/selection';
import { noticesOf } from '../analysis/views/notices';
import { overviewOf } from '../analysis/views/overview';
import type { Notice, ProfileData } from '../profile/model';

export { compareCalls } from '../analysis/calls/comparison';
export { callsOf } from '../analysis/calls/summary';
export { narrows } from '../analysis/select/filter';
export { findingsOf } from '../analysis/findings/findings';
export { labelRowsOf } from '../analysis/views/labels';
export { neighboursOf } from '../analysis/views/neighbours';
export { randomSamplesOf } from '../analysis/views/random-samples';
export { stallsOf } from '../analysis/stalls/stalls';
export { treeOf } from '../analysis/views/trees';
export { viewOf } from '../analysis/views/views';
export { checkOptions, checkPattern } from './options';
export { engineOf } from '../analysis/views/overview';
export { KeptFiles } from '../formats/read/kept-files';
export { loadProfileData, profileDataOf } from '../formats/load';

export function siteTable(data: ProfileData, choice: SampleChoice): SiteTable {
  return new SiteTable(select(data, choice));
}

export function allNotices(selection: Selection): Notice[] {
  return [...noticesOf(overviewOf(selection), selection), ...selection.data.notices];
}
