// What a report says first under --duration or --call, and of a conditional capture.
import type { CallComparison, ComparedSite } from '../analysis/calls/comparison';
import type { Waiting } from '../analysis/calls/waiting';
import { percent, span } from '../base/numbers';
import { clip } from '../base/printable';
import {
  comparisonSentences,
  comparisonTitle,
  isMostlyHeldUp,
  labelOfChosen,
  onlyWaitedSentence,
} from '../phrases/calls';
import { sharePhrase } from '../phrases/sites';
import type { Layout } from './layout';
import { heldUpBlocks, nameOfSite, siteRow, rowsBelow, waitingBlocks } from './waiting-blocks';

const LONGEST_CODE = 60;
const MUCH_OF_RUNNING = 1 / 3;

function verdict(site: ComparedSite, label: string, isOneCall: boolean): string {
  const { chosen, typical, text } = site;
  const where = `${text === null ? '' : 'at '}${clip(nameOfSite(site), LONGEST_CODE)}`;
  const spend = isOneCall
    ? `The ${label} call spends ${percent(chosen.fraction)} of its running time ${where}`
    : `The ${label} calls spend ${percent(chosen.fraction)} of their running time ${where}`;
  if (!typical) return `${spend}.`;
  return `${spend}, the others ${percent(typical.fraction)}${site.differs ? '' : ', which the samples cannot tell apart'}.`;
}

function siteBlocks(comparison: CallComparison, layout: Layout): string[][] {
  const { sites, chosen, typical } = comparison;
  if (sites.length === 0) return [];
  const label = labelOfChosen(comparison);
  const isCompared = sites[0].typical !== null;
  const isTimed = sites[0].chosen.msPerCall !== null;
  const headers = [label, ...(isCompared ? ['typical'] : [])];
  if (isTimed) headers.push(...(isCompared ? [`a ${label} call`, 'a typical one'] : ['a call']));
  const rows = sites.flatMap((site) => {
    const shares = [site.chosen, ...(site.typical ? [site.typical] : [])];
    const times = isTimed ? shares.map(({ msPerCall }) => span(msPerCall ?? 0)) : [];
    const below = site.below.map((step) => ({ ...step, fraction: step.hits / chosen.samples }));
    return [
      siteRow(site, [...shares.map(sharePhrase), ...times], layout),
      ...rowsBelow(below, site.chosen.fraction, headers.length, layout),
    ];
  });
  const reading = [
    verdict(sites[0], label, chosen.calls === 1),
    'A share is of the time that these calls ran, with its 95% interval.',
    ...(typical && !isCompared
      ? ['No sample fell in a typical call: record for longer, or raise the rate.']
      : []),
    ...(comparison.mostlyWaited
      ? ['The calls that only waited are not to blame, so their sites are left out.']
      : []),
    ...(rows.length > sites.length ? ['› marks where the samples end.'] : []),
  ];
  return [
    layout.heading(isCompared ? 'What sets them apart' : 'Where they ran', reading.join(' ')),
    layout.table({ headers, subject: 'site', rows }),
  ];
}

/** Among calls that mostly waited, a site still comes first if it is much of what they ran, or held them up. */
function isACause({ chosen, file, line, column }: ComparedSite, { heldUp }: Waiting): boolean {
  const isHolder = heldUp?.sites.some(
    (one) => one.file === file && one.line === line && one.column === column,
  );
  return chosen.fraction >= MUCH_OF_RUNNING || isHolder === true;
}

/** Whether the sites at which the calls ran come before their waits. */
export function isRunningFirst({ chosen: { waiting }, mostlyWaited, sites }: CallComparison): boolean {
  return !waiting || !mostlyWaited || (sites.length > 0 && isACause(sites[0], waiting));
}

export function comparisonBlocks(comparison: CallComparison, layout: Layout): string[][] {
  const { chosen, typical } = comparison;
  const { waiting } = chosen;
  const waits = waitingBlocks(waiting, typical?.waiting ?? null, layout);
  const held = heldUpBlocks(waiting?.heldUp, layout);
  const isMostlyHeld = waiting && isMostlyHeldUp(waiting);
  const opening = layout.heading(comparisonTitle(comparison), comparisonSentences(comparison).join(' '));
  const [running, waited] = [
    siteBlocks(comparison, layout),
    isMostlyHeld ? [...held, ...waits] : [...waits, ...held],
  ];
  if (!waiting || isRunningFirst(comparison)) return [opening, ...running, ...waited];
  return [opening, layout.sentences([onlyWaitedSentence(waiting)]), ...waited, ...running];
}
