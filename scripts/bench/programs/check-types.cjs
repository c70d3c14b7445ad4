// Has the TypeScript compiler check this project over and over, for the seconds given.
const { join } = require('node:path');
const ts = require('typescript');

const root = join(__dirname, '../../..');
const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
while (process.uptime() < Number(process.argv[2]))
  ts.getPreEmitDiagnostics(ts.createProgram(fileNames, options));
