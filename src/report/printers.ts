import { briefCallsJson, briefSamplesJson, briefStallsJson } from '../json/brief-answers';
import { briefReportJson } from '../json/brief-report';
import { callsJson, reportJson, samplesJson, stallsJson } from '../json/documents';
import type { ProfileData } from '../profile/model';
import { withDefaultMetric } from '../query/filters';
import { ask, type OptionsOf, type QuestionName } from '../query/questions';
import { Reader } from '../query/reader';
import { callsText } from './calls';
import { jsonLine, jsonLines } from './json';
import type { Layout } from './layout';
import type { Annotated } from './location-lines';
import { MarkdownLayout } from './markdown-layout';
import { samplesText } from './raw-samples';
import { reportAnnotations } from './report-annotations';
import { stallAnnotations } from './stall-annotations';
import { stallsReport } from './stalls';
import type { Terminal } from './terminal';
import { TerminalLayout } from './terminal-layout';
import { reportText } from './text';

// How each command's answer is printed.

/** The flags that say how to print an answer, and are no part of the question. */
export interface Format {
  readonly json?: boolean;
  /** With `json`: only the conclusion. */
  readonly brief?: boolean;
  readonly markdown?: boolean;
  readonly format?: 'locations';
  /** For raw samples, which always hold Node's own frames: whether to print those. */
  readonly printsNodeFrames?: boolean;
  /** For the JSON of raw samples, whose question has no `top`: the most entries of a list. */
  readonly top?: number;
}

interface Context extends Format {
  readonly terminal: Terminal;
  readonly layout: Layout;
  /** What was read, for the commands that a report suggests. */
  readonly files: readonly string[];
}

interface Printer<Name extends QuestionName> {
  json(reader: Reader, options: OptionsOf<Name>, format: Format): object;
  brief(reader: Reader, options: OptionsOf<Name>, format: Format): object;
  text(reader: Reader, options: OptionsOf<Name>, context: Context): Iterable<string>;
  annotations?(reader: Reader, options: OptionsOf<Name>): Annotated;
}

export type Printable = 'report' | 'calls' | 'stalls' | 'randomSamples';

const STALLS_TO_LIST = 10;

const PRINTERS: { readonly [Name in Printable]: Printer<Name> } = {
  report: {
    json: reportJson,
    brief: briefReportJson,
    annotations: reportAnnotations,
    text: (reader, options, { layout }) => [reportText(reader, options, layout)],
  },
  calls: {
    json: callsJson,
    brief: briefCallsJson,
    text: (reader, options, { layout, files }) => [callsText(reader, options, layout, files)],
  },
  stalls: {
    json: stallsJson,
    brief: briefStallsJson,
    annotations: stallAnnotations,
    text: (reader, options, { layout }) => [
      stallsReport(ask(reader, 'stalls', { top: STALLS_TO_LIST, ...options }), layout),
    ],
  },
  randomSamples: {
    json: (reader, options, { top }) => samplesJson(reader, options, top),
    brief: (reader, options, { top }) => briefSamplesJson(reader, options, top),
    text: (reader, options, { terminal, printsNodeFrames }) =>
      samplesText(reader, options, terminal, printsNodeFrames),
  },
};

/** The answer to a question, as pieces of text. */
export function printed<Name extends Printable>(
  data: ProfileData,
  name: Name,
  asked: OptionsOf<Name>,
  context: Omit<Context, 'layout'>,
): Iterable<string> {
  const [printer, reader] = [PRINTERS[name], new Reader(data)];
  const options = withDefaultMetric(data, asked);
  if (context.brief) return [jsonLine(printer.brief(reader, options, context))];
  if (context.json) return jsonLines(printer.json(reader, options, context));
  const { terminal, markdown } = context;
  if (markdown) return printer.text(reader, options, { ...context, layout: new MarkdownLayout(terminal) });
  const pieces = printer.text(reader, options, { ...context, layout: new TerminalLayout(terminal) });
  return terminal.withLinks(pieces, data.streams);
}

/** The answer to a question, for --format locations. Undefined if the question has no such form. */
export function annotated<Name extends Printable>(
  data: ProfileData,
  name: Name,
  asked: OptionsOf<Name>,
): Annotated | undefined {
  return PRINTERS[name].annotations?.(new Reader(data), withDefaultMetric(data, asked));
}
