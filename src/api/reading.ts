// What a Profile loads when it is first read.
export { engineOf } from '../analysis/views/overview';
export { loadProfileData } from '../formats/load';
export { profileDataOf } from '../formats/read/merger';
export { KeptFiles } from '../formats/read/kept-files';
export { briefReportJson } from '../json/brief-report';
export { callsJson, stallsJson } from '../json/documents';
export { bottleneckIn } from '../phrases/bottleneck';
export { FILTER_RULES, PATTERN, RANGE_RULES } from '../query/filters';
export { ask } from '../query/questions';
export { Reader } from '../query/reader';
