// What a Profile loads when it is first read.
import { SiteTable } from '../analysis/call-sites';
import { noticesOf } from '../analysis/notices';
import { overviewOf } from '../analysis/overview';
import { type SampleChoice, select, type Selection } from '../analysis/selection';
import type { Notice, ProfileData } from '../profile/model';

export { compareCalls } from '../analysis/calls/comparison';
export { callsOf } from '../analysis/calls/summary';
export { narrows } from '../analysis/filter';
export { findingsOf } from '../analysis/findings';
export { labelRowsOf } from '../analysis/labels';
export { neighboursOf } from '../analysis/neighbours';
export { randomSamplesOf } from '../analysis/random-samples';
export { stallsOf } from '../analysis/stalls/stalls';
export { treeOf } from '../analysis/trees';
export { viewOf } from '../analysis/views';
export { checkOptions, checkPattern } from './options';
export { engineOf } from '../analysis/overview';
export { KeptFiles } from '../formats/kept-files';
export { loadProfileData, profileDataOf } from '../formats/load';

export function siteTable(data: ProfileData, choice: SampleChoice): SiteTable {
  return new SiteTable(select(data, choice));
}

export function allNotices(selection: Selection): Notice[] {
  return [...noticesOf(overviewOf(selection), selection), ...selection.data.notices];
}
