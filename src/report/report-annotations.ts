// What `report --format locations` says, and at which sites.
import { isAbsolute, join } from 'node:path';
import type { CallComparison } from '../analysis/calls/comparison';
import type { Finding } from '../analysis/findings/findings';
import type { Leak } from '../analysis/memory/leaks';
import type { RowSubject } from '../analysis/shares/grouping';
import type { Share } from '../analysis/shares/share';
import type { Overview } from '../analysis/views/overview';
import type { Tests } from '../analysis/views/tests';
import { percent, span } from '../base/numbers';
import { optionError } from '../base/options';
import { withoutRepeats } from '../phrases/bottleneck';
import { WORTH_SAYING } from '../phrases/calls';
import { leakRatePhrase, memorySiteName } from '../phrases/memory';
import { isPoolFirst, notablePoolSites, poolSiteName } from '../phrases/pool';
import { bytesPhrase, gainPhrase, hasBytes, nameOf, sharePhrase, siteTags, textOf } from '../phrases/sites';
import { ask } from '../query/questions';
import type { Reader } from '../query/reader';
import type { ReportOptions, Section } from '../query/report';
import type { NeighbourView, Views } from '../query/views';
import { type Annotated, type Annotation, warningsIn } from './location-lines';
import { nameOfSite } from './waiting-blocks';

const VIEWS_WITH_FILES = ['tests', 'causes', 'table', 'callers', 'callees', 'tree'];

const amountOf = (share: Share) => (hasBytes(share) ? bytesPhrase(share) : sharePhrase(share));

function ofLeak(leak: Leak): Annotation {
  const { site, holder } = leak;
  return {
    site: { ...site, line: site.line ?? site.functionLine },
    message: `Leaks ${leakRatePhrase(leak)}: ${memorySiteName(site)}${holder === null ? '' : `, held by ${holder}`}`,
  };
}

function ofFinding({ site, path, why = [] }: Finding, { metric, clock, speedupOf }: Overview): Annotation {
  const whole = metric ? `the bytes ${metric}` : `${clock === 'cpu' ? 'CPU' : 'busy'} time`;
  const gain = `${gainPhrase(site, speedupOf)}${metric ? '' : ' without it'}`;
  const marks = [...siteTags(site), ...why.map(({ title }) => title)].map((mark) => ` [${mark}]`).join('');
  const name = nameOfSite({ ...site, text: textOf(site) });
  return {
    site,
    otherwise: path.toReversed(),
    message: `${sharePhrase(site)} of ${whole}, ${gain}: ${name}${marks}`,
  };
}

/** For calls that were slow because they waited: where they waited, and what had the thread meanwhile. */
function ofWaits({ chosen: { waiting }, mostlyWaited }: CallComparison): Annotation[][] {
  if (!waiting || !mostlyWaited) return [];
  const awaits = waiting.awaits.flatMap(({ site, callers, fraction, ms }) =>
    site && fraction >= WORTH_SAYING
      ? {
          site,
          otherwise: callers.toReversed(),
          message: `Waits ${span(ms / waiting.calls)} a call: ${nameOfSite(site)}`,
        }
      : [],
  );
  const holders = (waiting.heldUp?.sites ?? []).map((site) => ({
    site,
    message: `${percent(site.fraction)} of the work that held the calls up: ${nameOfSite(site)}`,
  }));
  return [awaits, holders];
}

function ofPool(section: Section): Annotation[] {
  return notablePoolSites(section).flatMap((one) =>
    one.site
      ? { site: one.site, message: `Ran for ${span(one.runningMs)} on the thread pool: ${poolSiteName(one)}` }
      : [],
  );
}

function listsOfFindings(section: Section, { metric }: ReportOptions): Annotation[][] {
  const { overview, memory, comparison, findings, worthShowing } = section;
  return [
    metric === 'time' ? [] : (memory?.leaks ?? []).map(ofLeak),
    ...(comparison ? ofWaits(comparison) : []),
    isPoolFirst(section) || worthShowing === 0 ? ofPool(section) : [],
    findings.slice(0, worthShowing).map((finding) => ofFinding(finding, overview)),
  ];
}

function ofRow(row: RowSubject, figures: string): Annotation {
  return { site: row, message: [figures, nameOf(row)].filter(Boolean).join(': ') };
}

function ofNeighbours(view: NeighbourView | undefined, relation: string): Annotation[] {
  return (
    view?.neighbours.rows.map((row) =>
      ofRow(row, `${amountOf(row.total)} as a ${relation} of ${view.pattern}`),
    ) ?? []
  );
}

/** A test's line is not recorded, and its file is named from the folder that the runner ran in. */
function ofTests({ tests }: Tests, folder = ''): Annotation[] {
  return tests.map(({ file, name, ms }) => ({
    site: { file: isAbsolute(file) ? file : join(folder, file), line: null, column: null },
    message: `Takes ${span(ms)}: ${name}`,
  }));
}

function listsOfViews(
  { tests, causes, table, callers, callees, tree }: Views,
  folder?: string,
): Annotation[][] {
  return [
    tests ? ofTests(tests, folder) : [],
    ...(causes?.rows ?? []).map(({ title, sites }) =>
      sites.map((site) => ofRow(site, `${amountOf(site.total)}, ${title}`)),
    ),
    table?.rows.map((row) => ofRow(row, `${amountOf(row.self)} self, ${amountOf(row.total)} total`)) ?? [],
    ofNeighbours(callers, 'caller'),
    ofNeighbours(callees, 'callee'),
    tree?.rows.map((row) => ofRow(row, `Depth ${row.depth}, ${amountOf(row.total)}`)) ?? [],
  ];
}

/** The rows of the chosen view, or else the leaks and the findings. */
export function reportAnnotations(reader: Reader, options: ReportOptions): Annotated {
  const report = ask(reader, 'report', options);
  const { views, notices, inputNotices, memory } = report;
  const chosen = Object.keys(views);
  if (options.by === 'package' || chosen.some((view) => !VIEWS_WITH_FILES.includes(view)))
    throw optionError(
      'The rows of that view have no file, so --format locations cannot list them. Try --by site.',
    );
  const lists =
    chosen.length > 0
      ? listsOfViews(views, reader.data.streams.at(0)?.cwd)
      : listsOfFindings(report, options);
  const annotations = lists.flatMap((list) => list.slice(0, options.top));
  return {
    annotations,
    notes: [
      ...warningsIn([...withoutRepeats(notices, report), ...(memory?.notices ?? []), ...inputNotices]),
      ...(annotations.length === 0 ? ['No call site stands out.'] : []),
    ],
  };
}
