// What the commands print, made in this process.
import type { ProfileData } from '../../src/profile/model';
import type { ReportOptions } from '../../src/query/report';
import { printed } from '../../src/report/printers';
import { Terminal } from '../../src/report/terminal';

function report(
  data: ProfileData,
  options: ReportOptions,
  context: Omit<Parameters<typeof printed>[3], 'files'>,
): string {
  return [...printed(data, 'report', options, { ...context, files: [] })].join('');
}

export const jsonReport = (data: ProfileData, options: ReportOptions) =>
  report(data, options, { json: true, terminal: new Terminal({}) });
export const textReport = (data: ProfileData, options: ReportOptions, terminal: Terminal) =>
  report(data, options, { terminal });
export const markdownReport = (data: ProfileData, options: ReportOptions, terminal: Terminal) =>
  report(data, options, { markdown: true, terminal });
