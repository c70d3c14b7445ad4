#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { ProfilerError } from '../base/errors';
import { printable } from '../base/printable';
import { addAttachCommand } from './attach';
import { addCallsCommand } from './calls';
import { addCompareCommand } from './compare';
import { addDiffCommand } from './diff';
import { addDoctorCommand } from './doctor';
import { addExportCommand } from './export';
import { addHtmlCommand } from './html';
import { warnOfUnknownEditor } from './locations';
import { addMcpCommand } from './mcp';
import { endProgress } from './progress-line';
import { addPushCommand } from './push';
import { addReportCommand } from './report';
import { addRunCommand } from './run';
import { addSamplesCommand } from './samples';
import { addStallsCommand } from './stalls';
import { addTopCommand } from './top';

const manifest = readFileSync(join(__dirname, '..', '..', 'package.json'), 'utf8');
const { description, version } = JSON.parse(manifest) as { description: string; version: string };

const program = new Command('profiler').description(description).version(version).enablePositionalOptions();
program.hook('preAction', warnOfUnknownEditor);
addRunCommand(program);
addAttachCommand(program);
addTopCommand(program);
addReportCommand(program);
addHtmlCommand(program);
addCallsCommand(program);
addStallsCommand(program);
addSamplesCommand(program);
addExportCommand(program);
addPushCommand(program);
addDiffCommand(program);
addCompareCommand(program);
addMcpCommand(program, version);
addDoctorCommand(program);

program
  .parseAsync()
  .finally(endProgress)
  .catch((error: unknown) => {
    if (!(error instanceof ProfilerError)) throw error;
    process.stderr.write(`profiler: ${printable(error.message)}\n`);
    process.exitCode = 1;
  });
