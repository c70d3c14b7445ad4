// Runs one part, and saves its records as they come. The argument is its context, as JSON.
import { recorderOf, resultsFolder } from './results.mjs';

const context = JSON.parse(process.argv[2]);
const { measure } = await import(`./parts/${context.name}.mjs`);
const save = recorderOf(resultsFolder(context.isQuick), context.name);
for await (const record of measure(context)) save(record);
